#include "host/run/worker.h"

#include "host/os/process.h"
#include "host/run/harness.h"
#include "host/run/protocol.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    const Channel *channel;
} Sender;

static void send_device(void *context, DeviceAddress address, const Device *device) {
    const Sender *sender = context;
    channel_send(sender->channel, MESSAGE_DEVICE,
                 encode_device(sender->arena, &(ListedDevice){address, *device}));
}

static void send_trouble(void *context, const char *message) {
    channel_send(((const Sender *)context)->channel, MESSAGE_TROUBLE, message);
}

static void send_fault(const Channel *channel, const char *fault) {
    if (fault)
        channel_send(channel, MESSAGE_FAULT, fault);
}

/* `only` is NULL to list the devices of all drivers. */
static void send_devices(Arena *arena, const Channel *channel, const Driver *driver, const Vendor *only) {
    driver->list(&(DeviceSink){send_device, send_trouble, &(Sender){arena, channel}});
    if (only)
        send_fault(channel, diagnose_vendor(arena, only));
    else
        FOR_EACH (Vendor, vendor, find_vendors(arena))
            send_fault(channel, diagnose_vendor(arena, vendor));
}

/* Between short launches Linux often wakes two of PoCL's threads on one core, which halves every rate so
 * steadily that it looks exact. PoCL pins thread n to core n, so pinning suits only a process that may use
 * every core. */
static void pin_runtime_threads(void) {
    if (!getenv("POCL_AFFINITY") && may_use_every_core())
        environment_set("POCL_AFFINITY", "1");
}

void worker_main(Arena *arena, const char *channel_name, ProbeSuite suite, const Driver *driver,
                 Error *error) {
    const char *text = NULL;
    const Channel *channel = child_start(arena, channel_name, &text, error);
    Job job;
    if (!channel || !decode_job(arena, suite, text, &job, error))
        return;
    if (job.target.vendor)
        select_vendor(job.target.vendor);
    if (job.task == TASK_MEASURE) {
        pin_runtime_threads();
        harness_run(arena, (HarnessSetup){driver, &harness_operations, channel}, &job);
        child_exit();
    }
    if (job.task == TASK_LIST_DEVICES)
        send_devices(arena, channel, driver, job.target.vendor);
    else
        send_fault(channel, diagnose_unregistered(arena));
    channel_send(channel, MESSAGE_END, "");
    child_exit();
}
