/* Runs a kernel job. Each variant is first tried in a worker of its own, so that a crash, an endless loop or
 * a stray write costs only that variant. One worker then times those that passed, interleaved. */
#pragma once

#include "host/kernel/job.h"
#include "host/run/job.h"

typedef struct {
    Texts skipped;         /* Variants, by their whole name or by that of their sweep. */
    double budget_seconds; /* NAN for no limit. */
    bool counts_lines, quiet;
} JobSupervision;

bool variant_is_skipped(const JobVariant *variant, Texts skipped);

/* Adds the variants and the job's probe to the report, whose `job` may already hold limits, and analyses it.
 * Returns the record of a health check that failed and ended the run, or NULL. */
const ProbeRecord *supervise_kernel_job(const KernelJob *kernel_job, const Job *job, Report *report,
                                        const JobSupervision *how);
