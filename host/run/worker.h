/* Runs one probe in a fresh process, so that whatever the driver does costs only that probe. */
#pragma once

#include "host/run/inventory.h"
#include "host/run/progress.h"
#include "host/run/settings.h"

typedef struct {
    const Driver *driver;
    const ListedDevice *device;
    const Settings *settings;
} Job;

/* Always gives a record: after a crash or a time-out it holds what the worker had sent; after an interrupt it
 * is PROBE_NOT_RUN. With no probe this is the canary, which is ok if the device can run a kernel. */
ProbeRecord *run_in_worker(Arena *arena, const Job *job, const Probe *probe, Progress *progress);
