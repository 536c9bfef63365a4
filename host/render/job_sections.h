/* The parts of a document that show a kernel job: its variants, their limits, and the simulated counts. */
#pragma once

#include "host/render/section.h"

/* Returns a section for each device that ran a job, or none if `part` is not about jobs. A summary shows only
 * the first and the fastest variants, `max_variants` in all, and only the lines that waste something. Pass
 * SIZE_MAX for everything. */
Sections job_sections(const ReportSet *set, Part part, size_t max_variants);
/* Gives a variant's name, status and reason as a sentence, or NULL if it worked. */
const char *variant_trouble(Arena *arena, const VariantRecord *variant);
