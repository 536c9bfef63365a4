/* The reference kernel is a fixed chain of multiply-adds. The harness runs it to see that the device works,
 * to warm the device up, to compare the clocks, and to notice throttling. */
#pragma once

#include "host/run/launch.h"

typedef struct {
    ProbeRun *run;
    Launcher *launcher;
    Measurement *measurement; /* NULL until reference_start has built the kernel. */
    bool device_lost;         /* Whether reference_responds has failed. */
} ReferenceKernel;

/* These two end the probe and return false if the kernel fails. The first builds it and launches it once. */
bool reference_start(ReferenceKernel *reference);
bool reference_launch(ReferenceKernel *reference, uint32_t iterations, Timing *timing);
/* Whether the device still runs the kernel. A failure does not end the probe. */
bool reference_responds(ReferenceKernel *reference);

/* Doubles the kernel's iterations until it is long enough to compare clocks by, and repeats it until the
 * effort's warm-up time has passed. */
void reference_warm_up(ReferenceKernel *reference, double round_trip_ns);
/* The multiply-adds per second that the kernel reaches now; NAN on a simulator or on failure. */
double reference_throughput(ReferenceKernel *reference, double round_trip_ns);
