#include "host/run/overwriting.h"

#include <string.h>

/* A small change in a few places comes first, so that a counter or a hash table shows itself before it can
 * send the kernel astray. The extremes reveal a minimum or a maximum that is taken in place. */
static const struct {
    size_t spacing; /* One in so many elements gets the value. */
    enum { ONE_MORE, HIGHEST, LOWEST } value;
} plantings[] = {{64, ONE_MORE}, {1, ONE_MORE}, {1, HIGHEST}, {1, LOWEST}};

/* A buffer that the job fills with data is meant to be read. Work-items that signal to one another, as with a
 * ticket or a flag, could hang or fault the device at any planted value. */
static bool is_candidate(const KernelJob *job, const JobBuffer *spec) {
    return job->marks_outputs && spec->output && (spec->fill == FILL_ZERO || spec->fill == FILL_CONSTANT) &&
           !job_mentions(job, "atom") && !job_mentions(job, "volatile");
}

/* Only elements that the kernel changes get a planted value, because the others rightly keep theirs. */
static bool plant(JobMemory *memory, LiveBuffer *buffer, const char *result, size_t round) {
    const JobBuffer *spec = buffer->spec;
    size_t size = spec->type->size, changed = 0;
    const double values[] = {
        [ONE_MORE] = spec->constant + 1, element_max(spec->type), -element_max(spec->type)};
    memcpy(buffer->copy, buffer->initial, buffer->bytes);
    for (size_t i = 0; i < spec->count; i++)
        if (memcmp(result + i * size, buffer->initial + i * size, size) != 0 &&
            changed++ % plantings[round].spacing == 0)
            element_set(spec->type, buffer->copy, i, values[plantings[round].value]);
    buffer->dirty = false; /* The launch must not restore it. */
    return memory->run->driver->write(memory->run->session, buffer->device->memory, 0, buffer->copy,
                                      buffer->bytes);
}

/* `results` has a place for each of the job's buffers. The first call fills it, and later ones compare. */
static bool gives_same_results(VariantLaunch *launch, Arena *arena, const char **results) {
    Timing timing;
    if (!variant_launch(launch, &timing))
        return false;
    FOR_EACH (LiveBuffer, buffer, launch->written) {
        const char **result = &results[buffer->spec->index];
        if (!read_back(launch->memory, buffer) ||
            (*result && memcmp(*result, buffer->copy, buffer->bytes) != 0))
            return false;
        *result = *result ? *result : arena_copy(arena, buffer->copy, buffer->bytes, 1);
    }
    return true;
}

void find_overwritten_outputs(VariantLaunch *launch) {
    LiveBuffers candidates = {0};
    FOR_EACH (LiveBuffer, buffer, launch->written)
        if (is_candidate(launch->memory->job, buffer->spec))
            LIST_ADD(launch->memory->run->arena, candidates, buffer);
    Arena *arena = arena_new();
    const char **results = ARENA_ARRAY(arena, const char *, launch->memory->job->buffers.count);
    bool same = candidates.count > 0 && gives_same_results(launch, arena, results);
    for (size_t round = 0; same && round < COUNT_OF(plantings); round++) {
        FOR_EACH (LiveBuffer, buffer, candidates)
            same = same && plant(launch->memory, buffer, results[buffer->spec->index], round);
        same = same && gives_same_results(launch, arena, results);
    }
    FOR_EACH (LiveBuffer, buffer, candidates)
        buffer->dirty = true;
    launch->overwritten = same ? candidates : (LiveBuffers){0};
    launch->variant->record->overwrites_outputs = same;
    arena_free(arena);
}
