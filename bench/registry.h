/* The suite that warpgauge ships. */
#pragma once

#include "host/probe/suite.h"

extern const ProbeSuite all_probes;
