#include "host/run/worker.h"

#include "host/os/contention.h"
#include "host/run/harness.h"
#include "host/run/messages.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Longer than any one compilation or launch. A simulator, which may call itself a GPU, gets no limit. */
static const double SILENCE_SECONDS = 60;
static const double HEARTBEAT_NS = 200e6;

enum { PROGRESS = 'P', SNAPSHOT = 'S', RESULT = 'R' };

typedef struct {
    Arena *arena;
    const Job *job;
    const Probe *probe;
    /* In the worker. */
    Channel channel;
    double last_heartbeat_ns;
    /* In the supervisor. */
    Progress *progress;
    ProbeRecord *record;
} Worker;

static void send_progress(void *context, double fraction) {
    Worker *worker = context;
    if (monotonic_ns() - worker->last_heartbeat_ns < HEARTBEAT_NS)
        return;
    worker->last_heartbeat_ns = monotonic_ns();
    char text[16];
    snprintf(text, sizeof text, "%.3f", fraction);
    channel_send(worker->channel, PROGRESS, text);
}

static void send_snapshot(void *context, const ProbeRecord *record) {
    send_object(((Worker *)context)->channel, SNAPSHOT, &probe_layout, record);
}

/* The result goes before the session is closed, so that a driver that dies in its clean-up costs nothing. */
static void send_result(void *context, const ProbeRecord *record) {
    send_object(((Worker *)context)->channel, RESULT, &probe_layout, record);
}

/* Between short launches Linux often wakes two of PoCL's threads on one core, which halves every rate,
 * steadily enough to look exact. PoCL pins thread n to core n, so this is only for a process that has them
 * all. */
static void pin_runtime_threads(void) {
    if (!getenv("POCL_AFFINITY") && may_use_every_core())
        environment_set("POCL_AFFINITY", "1");
}

static void work(void *context, Channel channel) {
    Worker *worker = context;
    const Job *job = worker->job;
    worker->channel = channel;
    if (job->device->vendor)
        select_vendor(job->device->vendor);
    pin_runtime_threads();
    BenchSetup setup = {.driver = job->driver,
                        .address = job->device->address,
                        .device = job->device->device,
                        .settings = job->settings,
                        .sample = sample_measurements,
                        .progress = send_progress,
                        .snapshot = send_snapshot,
                        .finish = send_result,
                        .context = worker};
    bench_run(worker->arena, &setup, worker->probe);
}

static bool receive(void *context, char tag, const char *text) {
    Worker *worker = context;
    if (tag == PROGRESS) {
        worker->progress->fraction = strtod(text, NULL);
        return false;
    }
    ProbeRecord *record = receive_object(worker->arena, &probe_layout, text);
    if (record)
        worker->record = record;
    return record && tag == RESULT;
}

static void redraw(void *context) {
    progress_draw(((Worker *)context)->progress);
}

ProbeRecord *run_in_worker(Arena *arena, const Job *job, const Probe *probe, Progress *progress) {
    const char *id = probe ? probe->id : "harness";
    Worker worker = {.arena = arena,
                     .job = job,
                     .probe = probe,
                     .progress = progress,
                     .record = probe_record_new(arena, id)};
    double deadline_seconds = sampling_rule(job->settings).deadline_seconds;
    bool may_be_simulated = job->settings->effort == EFFORT_TINY && job->device->device.class != CLASS_CPU;
    Child child = {work,    receive,          redraw,
                   &worker, deadline_seconds, may_be_simulated ? NAN : SILENCE_SECONDS};
    Error error;
    ChildEnd end = child_supervise(&child, &error);
    if (end == CHILD_INTERRUPTED)
        return probe_record_new(arena, id);
    if (end != CHILD_FINISHED) {
        worker.record->status = end == CHILD_TIMED_OUT ? PROBE_TIMED_OUT : PROBE_CRASHED;
        worker.record->reason = arena_format(arena, "its worker %s", error.message);
    }
    return worker.record;
}
