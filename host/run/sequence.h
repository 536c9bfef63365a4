/* A sequence of commands as a measurement: translated for the driver, run, verified and put on a timeline. */
#pragma once

#include "host/run/buffers.h"
#include "host/run/measurement.h"

/* Copies the sequence. It fails if one of its buffers or kernels is missing. */
Measurement *sequence_measurement(BufferPool *pool, Sequence sequence);
