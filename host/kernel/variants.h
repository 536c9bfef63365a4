/* Reads a job's variants, and expands their sweeps. A mistake in a variant costs only that variant. */
#pragma once

#include "host/kernel/job_reader.h"

/* `root` has the defaults that variants may replace. */
bool read_variants(const JobReader *reader, const cJSON *root);
