/* Oclgrind as a second OpenCL driver, with a plugin that traces each launch. The plugin is embedded in the
 * program if Oclgrind's headers were there when it was built. */
#pragma once

#include "host/base/error.h"
#include "host/kernel/trace.h"
#include "host/report/report.h"

/* Returns why no launch can be traced on this machine, or NULL. It loads nothing. */
const char *oclgrind_missing(void);
/* Makes Oclgrind this process's only driver, with the limits of `device`. It then runs only the first and the
 * last work-group of a launch, unoptimised. Call it before the first OpenCL call. */
bool oclgrind_select(Arena *arena, const Device *device, const TraceReceiver *receiver, Error *error);
