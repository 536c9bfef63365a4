/* Some drivers advertise a limit and then refuse it. A probe that loses most of its points that way is run
 * again with the limit halved, so that it fits itself to the device as it would to an honest limit. */
#pragma once

#include "host/run/probe_run.h"

size_t measured_points(const ProbeRecord *record);
/* Returns whether to run the probe again, with the limits that `device` then holds. `largest_request` is the
 * most bytes that the finished run asked the driver for. */
bool lower_limits(const ProbeRun *run, size_t largest_request, Device *device);
