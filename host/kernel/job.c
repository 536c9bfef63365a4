#include "host/kernel/job.h"

#include <math.h>

bool buffers_contain(JobBuffers buffers, const JobBuffer *buffer) {
    FOR_EACH (JobBuffer, each, buffers)
        if (each == buffer)
            return true;
    return false;
}

bool job_mentions(const KernelJob *job, const char *word) {
    FOR_EACH (JobSource, source, job->sources)
        if (text_mentions(source->text, word))
            return true;
    return false;
}

ProbeStatus status_if_unfit(const JobVariant *variant) {
    return text_equal(variant->written_name, variant->record->name) ? PROBE_ERROR : PROBE_SKIPPED;
}

double variant_group_size(const VariantRecord *variant) {
    double size = variant->local.count ? 1 : NAN;
    for (size_t i = 0; i < variant->local.count; i++)
        size *= variant->local.values[i];
    return size;
}
