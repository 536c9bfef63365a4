/* The program cache. It builds each program and kernel once per probe, and remembers failed builds too. */
#pragma once

#include "host/run/probe_run.h"

typedef struct BuiltProgram BuiltProgram;

typedef struct {
    ProbeRun *run;
    LIST_OF(BuiltProgram) programs;
} ProgramCache;

/* Returns a kernel of kernels/FILE.cl, or NULL. `options` may be NULL, and `info` is set even on failure. */
Kernel *find_kernel(ProgramCache *cache, const char *file, const char *name, const char *options,
                    KernelInfo *info, Error *error);
