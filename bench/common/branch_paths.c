#include "bench/common/branch_paths.h"

/* Twice the widest warp that the probes look for. */
enum { GROUP_SIZE = 256 };
/* Enough to outweigh a cache miss on the plan. */
enum { SUFFICIENT_PASSES = 10 };

PathAssignment *plan_new(Bench *bench, size_t count) {
    PathAssignment *plan = ARENA_NEW(bench_arena(bench), PathAssignment);
    *plan = (PathAssignment){ARENA_ARRAY(bench_arena(bench), uint32_t, count), count};
    return plan;
}

uint32_t planned(const Launch *launch, size_t item) {
    const PathAssignment *plan = launch->context;
    return plan->values[item % plan->count];
}

static uint32_t expect_path(const Launch *launch, size_t item, uint32_t iterations) {
    return (uint32_t)(item & 7) + iterations * ARM_STEPS * (planned(launch, item) + 1);
}

Launch planned_launch(Bench *bench, const char *kernel, const PathAssignment *plan) {
    size_t group_size = bench_group_size(bench, GROUP_SIZE);
    return (Launch){
        .kernel = kernel,
        .args = {arg_buffer(bench_buffer(bench, plan->values, plan->count * sizeof *plan->values)),
                 arg_uint(plan->count - 1), arg_float(1)},
        .groups = bench_work(bench, 1, bench_groups(bench, group_size)),
        .group_size = group_size,
        .work = ARM_STEPS,
        .min_iterations = LONG_ARM_PASSES,
        .sufficient_iterations = SUFFICIENT_PASSES,
        .expect = expect_path,
        .context = (void *)plan,
    };
}
