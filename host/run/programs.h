/* The program cache. It builds each program and kernel once per probe, and remembers failed builds too. */
#pragma once

#include "host/run/probe_run.h"

typedef struct {
    const char *name;
    Kernel *kernel;
    KernelInfo info;
} BuiltKernel;

typedef struct {
    ProbeRun *run;
    LIST_OF(struct BuiltProgram) programs;
} ProgramCache;

/* Returns a kernel of kernels/FILE.cl. `options` may be NULL. */
const BuiltKernel *find_kernel(ProgramCache *cache, const char *file, const char *name, const char *options);

/* A source of the user's. Only `options` goes into the record, because `own_options` may hold a path. */
typedef struct {
    const char *path, *name, *text;
    const char *options, *own_options;
} UserProgram;

/* After a failed build the record has the compiler's log, and the error quotes its first error. */
const BuiltKernel *find_user_kernel(ProgramCache *cache, const UserProgram *program, const char *name);

/* What to do when not even the harness's own kernels can be built. */
const char *cure_for_failed_build(Arena *arena, const Device *device);
