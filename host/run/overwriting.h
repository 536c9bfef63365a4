/* Restoring a buffer changes what the caches hold, and so the time of the next launch. An output that a
 * kernel only overwrites needs none. */
#pragma once

#include "host/run/variant_launch.h"

/* Launches a variant that has passed with other contents in its outputs. If that never changes a result, it
 * marks them as overwritten. A launch that fails leaves them unmarked. */
void find_overwritten_outputs(VariantLaunch *launch);
