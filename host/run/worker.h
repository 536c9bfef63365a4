/* A worker is this program started again for one job, so that whatever the driver does costs only that job.
 * No other process calls OpenCL. */
#pragma once

#include "host/run/job.h"

/* Does the job that arrives on the channel with this name, and ends the process. It returns, with `error`
 * set, only if there is no such channel or no valid job. */
void worker_main(Arena *arena, const char *channel_name, ProbeSuite suite, const Driver *driver,
                 Error *error);
