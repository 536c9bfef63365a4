/* A sequence of commands as a measurement: translated for the driver, run, verified and put on a timeline. */
#pragma once

#include "host/run/buffers.h"
#include "host/run/measurement.h"

/* Copies the sequence. Returns NULL if one of its buffers or kernels is missing. */
Measurement *sequence_measurement(BufferPool *pool, ProgramCache *programs, Sequence sequence, Error *error);
