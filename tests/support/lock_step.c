#include "tests/support/lock_step.h"

#include "bench/common/branch_paths.h"
#include "host/base/text.h"

#include <math.h>

enum { ITEMS = 1 << 14 };

/* In passes per iteration. `reform` first sorts each window by type. */
static double warp_passes(const Launch *launch, size_t first, size_t lanes) {
    const Arg *args = launch->args;
    uint64_t paths = 0;
    double longest = 0;
    for (size_t item = first; item < first + lanes; item++) {
        uint32_t path = assigned(launch, item);
        if (text_equal(launch->kernel, "reform")) {
            size_t window = args[3].number, start = item / window * window, zeros = 0;
            for (size_t i = start; i < start + window; i++)
                zeros += assigned(launch, i) == 0;
            path = item - start >= zeros;
        }
        paths |= (uint64_t)1 << path;
        longest = fmax(longest, path);
    }
    if (text_equal(launch->kernel, "uneven_loops"))
        return longest;
    if (text_equal(launch->kernel, "two_paths"))
        return args[3].number + (paths & 1 ? args[4].number : 0) + (paths & 2 ? args[5].number : 0);
    double arms = __builtin_popcountll(paths);
    return text_equal(launch->kernel, "reform") ? 2 + arms * args[4].number : arms;
}

double lock_step_cost(const Query *query) {
    const LockStep *device = query->context;
    const Launch *launch = query->launch;
    size_t lanes = device->lanes < launch->group_size ? device->lanes : launch->group_size;
    double passes = 0;
    for (size_t first = 0; first < ITEMS; first += lanes)
        passes += warp_passes(launch, first, lanes);
    double extra = ((const PathAssignment *)launch->context)->count > 1 ? device->branch_cost : 0;
    return passes * (double)lanes / ITEMS * PATH_STEPS / launch->work * (1 + extra);
}
