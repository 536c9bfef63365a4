/* A worker is this program started again for one job, so that whatever the driver does costs only that job.
 * No other process calls OpenCL. */
#pragma once

#include "host/run/job.h"

/* Does the job and ends the process. It returns, with `error` set, only for an invalid job or channel. */
void worker_main(Arena *arena, ProbeSuite suite, const char *channel_name, const char *job_text,
                 Error *error);
