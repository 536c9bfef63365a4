/* Some drivers advertise a limit and then refuse it. A probe that loses most of its points that way is run
 * again with the limit halved, so that it fits itself to the device as it would to an honest limit. */
#pragma once

#include "host/run/buffers.h"

/* Returns whether the run that used `buffers` should be repeated, with the limits that `device` then holds.
 */
bool lower_limits(const BufferPool *buffers, Device *device);
/* Lower limits may leave a probe nothing to measure, and an earlier run then says more. */
bool is_improvement(const ProbeRecord *retry, const ProbeRecord *best);
