/* A probe is one experiment: bench/ID.c, kernels/ID.cl and a line in registry.c.
 * It makes no OpenCL call and prints nothing. docs/architecture.md works through an example. */
#pragma once

#include "host/probe/analysis.h"
#include "host/probe/descriptor.h"
#include "host/probe/series.h"
