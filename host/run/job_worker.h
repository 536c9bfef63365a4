/* A worker's side of a kernel job. */
#pragma once

#include "host/run/job.h"

/* Does TASK_TRY_VARIANTS, TASK_TIME_VARIANTS or TASK_COUNT_LINES, and sends the result. */
void serve_kernel_job(Arena *arena, const Driver *driver, const Job *job);
