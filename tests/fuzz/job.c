/* The reader of kernel jobs. Their sources are read from the current folder. */
#include "host/kernel/job_file.h"
#include "tests/fuzz/target.h"

bool fuzz_text(Arena *arena, const char *text, Error *error) {
    const KernelJob *job = job_parse(arena, FILE_NAME, text, error);
    for (size_t i = 0; job && i < job->variants.count; i++) {
        const JobVariant *variant = job->variants.items[i];
        assert(variant->record->status == PROBE_NOT_RUN ? variant->source && variant->record->global.count
                                                        : variant->record->reason != NULL);
    }
    return job != NULL;
}
