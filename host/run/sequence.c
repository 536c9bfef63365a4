#include "host/run/sequence.h"

#include "host/os/process.h"
#include "host/report/units.h"
#include "host/run/sentinels.h"

#include <math.h>

/* A credible timeline covers this share of the wall time. The rest is submission and waking the host. */
static const double MIN_COVERED = 0.6;

typedef struct {
    Measurement measurement;
    ProbeRun *run;
    BufferPool *pool;
    Sequence sequence;
    Operation *operations; /* One per command. */
    Sentinels *sentinels;
    bool has_new_kernel; /* Several drivers finish compiling in a kernel's first launch. */
    bool wants_timeline;
    double timeline_wall_ns; /* Of the sample that the timeline shows. */
} SequenceMeasurement;

/* ---- The timeline ---- */

static double earliest_start(const SequenceMeasurement *self) {
    double start_ns = INFINITY;
    for (size_t i = 0; i < self->sequence.count; i++)
        start_ns = fmin(start_ns, self->operations[i].start_ns);
    return start_ns;
}

static bool timeline_is_credible(const SequenceMeasurement *self, double wall_ns) {
    double end_ns = -INFINITY;
    for (size_t i = 0; i < self->sequence.count; i++) {
        const Operation *operation = &self->operations[i];
        if (!(operation->end_ns > operation->start_ns) ||
            (operation->after && operation->start_ns + TICK_NS < operation->after->end_ns))
            return false;
        end_ns = fmax(end_ns, operation->end_ns);
    }
    double covered_ns = end_ns - earliest_start(self);
    return covered_ns >= MIN_COVERED * wall_ns && covered_ns <= CLOCK_DRIFT * wall_ns + TICK_NS;
}

/* Keeps the timeline of the quickest credible sample, which is the least disturbed. */
static void update_timeline(SequenceMeasurement *self, double wall_ns) {
    Point *point = self->measurement.point;
    if (self->run->record->timer == TIMER_HOST || wall_ns >= self->timeline_wall_ns ||
        !timeline_is_credible(self, wall_ns))
        return;
    self->timeline_wall_ns = wall_ns;
    double origin_ns = earliest_start(self);
    for (size_t i = 0; i < self->sequence.count; i++) {
        const Operation *operation = &self->operations[i];
        if (i == point->timeline.count)
            LIST_ADD(self->run->arena, point->timeline, ARENA_NEW(self->run->arena, Span));
        *point->timeline.items[i] = (Span){.stage = self->sequence.commands[i].stage,
                                           .queue = operation->queue,
                                           .start_ns = operation->start_ns - origin_ns,
                                           .end_ns = operation->end_ns - origin_ns};
    }
}

/* ---- Running ---- */

/* Pages that were never written all share one frame, and would be copied from the cache. */
static bool fill_buffers(const SequenceMeasurement *self, Error *error) {
    for (size_t i = 0; i < self->sequence.count; i++) {
        const QueuedCommand *command = &self->sequence.commands[i];
        TransferBuffer *const ends[] = {command->from.transfer, command->to.transfer};
        for (size_t end = 0; end < COUNT_OF(ends); end++)
            if (!ends[end]->filled && !transfer_fill(self->pool, ends[end], error))
                return false;
    }
    return true;
}

static bool submit(SequenceMeasurement *self, Timing *timing, Error *error) {
    ProbeRun *run = self->run;
    const Sequence *sequence = &self->sequence;
    double start_ns = monotonic_ns();
    timing->event_ns = NAN;
    bool ok = run->driver->submit(run->session,
                                  transfer_queues(sequence->commands->from.transfer, sequence->profiled),
                                  self->operations, sequence->count, &timing->host_ns, error);
    add_time_spent(run, self->has_new_kernel ? COMPILING : SAMPLING, start_ns);
    self->has_new_kernel = false;
    return ok;
}

static bool run_sequence(Measurement *measurement, uint32_t iterations, Timing *timing, Error *error) {
    (void)iterations;
    SequenceMeasurement *self = (SequenceMeasurement *)measurement;
    send_heartbeat(self->run);
    if (!fill_buffers(self, error))
        return false;
    double start_ns = monotonic_ns();
    if (!sentinels_place(self->sentinels, error))
        return false;
    add_time_spent(self->run, VERIFYING, start_ns);
    if (!submit(self, timing, error))
        return false;
    start_ns = monotonic_ns();
    bool right = sentinels_check(self->sentinels, error);
    add_time_spent(self->run, VERIFYING, start_ns);
    if (right && self->wants_timeline)
        update_timeline(self, timing->host_ns);
    return right;
}

/* ---- From commands to operations ---- */

static bool fits(Arena *arena, BufferOffset at, size_t bytes, Error *error) {
    const Buffer *buffer = &at.transfer->buffer;
    if (!buffer_exists(buffer, error))
        return false;
    return at.offset + bytes <= buffer->bytes ||
           set_error(error, "the limits on memory and on one batch's time allow only %s",
                     format_quantity(arena, (double)buffer->bytes, "B"));
}

static Operation copying(const QueuedCommand *command) {
    BufferOffset from = command->from, to = command->to;
    if (transfer_on_host(from.transfer))
        return (Operation){.kind = OPERATION_WRITE,
                           .memory = to.transfer->buffer.memory,
                           .offset = to.offset,
                           .host = (char *)from.transfer->host + from.offset};
    Operation operation = {.memory = from.transfer->buffer.memory, .offset = from.offset};
    if (transfer_on_host(to.transfer)) {
        operation.kind = OPERATION_READ;
        operation.host = (char *)to.transfer->host + to.offset;
    } else {
        operation.kind = OPERATION_COPY;
        operation.target = to.transfer->buffer.memory;
        operation.target_offset = to.offset;
    }
    return operation;
}

static const Dispatch *dispatching(ProgramCache *programs, const QueuedCommand *command, Error *error) {
    const Addition *kernel = &command->kernel;
    KernelInfo info;
    Dispatch dispatch = {
        .kernel = find_kernel(programs, programs->run->record->id, kernel->name, NULL, &info, error),
        .args = {arg_buffer(&command->to.transfer->buffer), arg_uint(kernel->iterations),
                 arg_buffer(&command->from.transfer->buffer), arg_uint(1)},
        .group_size = kernel->group_size};
    if (!dispatch.kernel)
        return NULL;
    size_t items = command->bytes / kernel->item_bytes;
    while (dispatch.group_size > info.max_group_size || items % dispatch.group_size != 0)
        dispatch.group_size /= 2;
    dispatch.groups = items / dispatch.group_size;
    return arena_copy(programs->run->arena, &dispatch, 1, sizeof dispatch);
}

static bool translate(ProgramCache *programs, SequenceMeasurement *self, size_t index, Error *error) {
    const QueuedCommand *command = &self->sequence.commands[index];
    Operation *operation = &self->operations[index];
    if (!fits(self->run->arena, command->from, command->bytes, error) ||
        !fits(self->run->arena, command->to, command->bytes, error))
        return false;
    if (command->kind == COMMAND_COPY)
        *operation = copying(command);
    else if (command->kind == COMMAND_KERNEL)
        *operation = (Operation){.kind = OPERATION_KERNEL, .dispatch = dispatching(programs, command, error)};
    else
        *operation =
            (Operation){.kind = command->kind == COMMAND_MAP ? OPERATION_MAP_TO_READ : OPERATION_UNMAP,
                        .memory = command->from.transfer->buffer.memory,
                        .offset = command->from.offset};
    operation->bytes = command->bytes;
    operation->queue = command->queue;
    operation->awaited = command->awaited;
    operation->background = command->background;
    size_t before = command_before(&self->sequence, index);
    if (self->operations[before].queue != operation->queue)
        operation->after = &self->operations[before];
    return command->kind != COMMAND_KERNEL || operation->dispatch;
}

Measurement *sequence_measurement(BufferPool *pool, ProgramCache *programs, Sequence sequence, Error *error) {
    Arena *arena = pool->run->arena;
    SequenceMeasurement *self = ARENA_NEW(arena, SequenceMeasurement);
    QueuedCommand *commands = arena_copy(arena, sequence.commands, sequence.count, sizeof *commands);
    self->run = pool->run;
    self->pool = pool;
    self->sequence = sequence;
    self->sequence.commands = commands;
    self->operations = ARENA_ARRAY(arena, Operation, sequence.count);
    self->wants_timeline = sequence.profiled;
    self->timeline_wall_ns = INFINITY;
    for (size_t i = 0; i < sequence.count; i++) {
        if (!commands[i].to.transfer)
            commands[i].to = commands[i].from;
        self->has_new_kernel |= commands[i].kind == COMMAND_KERNEL;
        self->wants_timeline &= commands[i].stage != NULL;
        if (!translate(programs, self, i, error))
            return NULL;
    }
    self->sentinels = sentinels_plan(pool, &self->sequence, self->operations);
    self->measurement = (Measurement){.run = run_sequence,
                                      .sequence = &self->sequence,
                                      .work = sequence.work,
                                      .iterations = 1,
                                      .min_iterations = 1,
                                      .max_iterations = 1,
                                      .wall_time = true};
    return &self->measurement;
}
