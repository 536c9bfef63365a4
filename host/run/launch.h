/* Kernel launches, each fitted to the device's limits, then poisoned, run and verified. */
#pragma once

#include "host/run/buffers.h"
#include "host/run/measurement.h"

typedef struct {
    BufferPool *buffers;
    Buffer *out;                 /* All launches write to this one buffer. */
    uint32_t *out_copy, *poison; /* Both are on the host, and as large as `out`. */
} Launcher;

/* Copies a launch of a kernel in kernels/FILE.cl. It fails if the device cannot run it. */
Measurement *launch_measurement(Launcher *launcher, const char *file, const Launch *launch);
/* Runs and verifies the launch now, as bench_launch_once describes. */
void launch_untimed(Launcher *launcher, const Launch *launch);
