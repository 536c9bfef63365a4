/* Work on one thread of the host, as a measurement. */
#pragma once

#include "host/run/measurement.h"

Measurement *host_measurement(ProbeRun *run, HostWork work);
