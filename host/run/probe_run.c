#include "host/run/probe_run.h"

#include "host/os/process.h"
#include "host/run/protocol.h"

static const double HEARTBEAT_INTERVAL_NS = 200e6;

bool fail_probe(ProbeRun *run, const Error *error) {
    if (bench_ok(run->bench))
        run->failure = *error;
    bench_fail(run->bench, error->kind == ERROR_WRONG_OUTPUT ? PROBE_WRONG_OUTPUT : PROBE_ERROR, "%s",
               error->message);
    return false;
}

bool still_running(const ProbeRun *run, Error *error) {
    return bench_ok(run->bench) || set_error(error, "the probe had ended");
}

void lose_point(ProbeRun *run, Point *point, const Error *error) {
    point->reason = text_cleaned(run->arena, error->message);
    LIST_ADD(run->arena, run->lost_points,
             arena_copy(run->arena, &(LostPoint){point, *error}, 1, sizeof(LostPoint)));
}

void send_heartbeat(ProbeRun *run) {
    if (!run->send || monotonic_ns() - run->heartbeat_ns < HEARTBEAT_INTERVAL_NS)
        return;
    run->heartbeat_ns = monotonic_ns();
    run->send(MESSAGE_PROGRESS, arena_format(run->arena, "%.3f", run->progress));
}

void add_time_spent(ProbeRun *run, Activity activity, double start_ns) {
    run->spent_ns[activity] += monotonic_ns() - start_ns;
}
