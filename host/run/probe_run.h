/* What every part of the harness needs while one probe runs: the open device, and the probe's outcome. */
#pragma once

#include "host/probe/bench_operations.h"
#include "host/run/job.h"

typedef enum { COMPILING, FILLING, VERIFYING, SAMPLING, ACTIVITY_COUNT } Activity;

typedef struct {
    const Point *point;
    Error error;
} LostPoint;

typedef struct {
    const Job *job;
    Bench *bench;
    Arena *arena;
    ProbeRecord *record;
    const Driver *driver;
    Session *session;
    SamplingRule rule;
    bool tiny;             /* Whether the effort is tiny. */
    bool simulated_events; /* Whether event times are the result, whatever the host's clock says. */
    /* The probe has another generator, because how much the harness draws depends on timing. */
    Random random;

    Error failure; /* What fail_probe ended the probe for. */
    LIST_OF(LostPoint) lost_points;
    double spent_ns[ACTIVITY_COUNT];

    void (*send)(char tag, const char *text); /* To the supervisor; NULL if there is none. */
    double progress, heartbeat_ns;
} ProbeRun;

/* Ends the probe for this error, unless it has ended already. Returns false. */
bool fail_probe(ProbeRun *run, const Error *error);
/* Returns false, and sets `error`, if the probe has ended. */
bool still_running(const ProbeRun *run, Error *error);

/* Gives the point a reason in place of samples. */
void lose_point(ProbeRun *run, Point *point, const Error *error);

/* Tells the supervisor the progress, and thereby that the driver has not hung. It precedes each slow call. */
void send_heartbeat(ProbeRun *run);
/* Adds the time since `start_ns` to an activity. */
void add_time_spent(ProbeRun *run, Activity activity, double start_ns);
