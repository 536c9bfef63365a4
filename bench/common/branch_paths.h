/* What the probes of branching share: plans that give each item its path, and the model of lanes in lock
 * step. */
#pragma once

#include "host/probe/probe.h"

enum {
    ARM_STEPS = 16, /* In each pass of kernels/common.cl's ARM. */
    /* From 256 steps on, a mispredicted branch is lost in the arm, so a CPU cannot pass for a warp. */
    LONG_ARM_PASSES = 16,
};

/* A number for each item, repeating after `count`. */
typedef struct {
    uint32_t *values;
    size_t count; /* A power of two. */
} PathAssignment;

PathAssignment *plan_new(Bench *bench, size_t count); /* All zero. */
uint32_t planned(const Launch *launch, size_t item);

/* A launch that fills the device, of a kernel whose next arguments are (plan, plan_mask, one). Its context is
 * the plan, and its work is ARM_STEPS. It expects what EIGHT_ARMS makes of a value that starts at the item's
 * low three bits. */
Launch planned_launch(Bench *bench, const char *kernel, const PathAssignment *plan);
