/* What one worker is asked to do. */
#pragma once

#include "host/device/vendors.h"
#include "host/run/settings.h"

typedef enum { TASK_MEASURE, TASK_LIST_DEVICES, TASK_FIND_UNREGISTERED_DRIVER } Task;

typedef struct {
    DeviceAddress address;
    Device device;
    const Vendor *vendor; /* If set, the worker hides all other drivers, and the address relies on that. */
} ListedDevice;

/* The tasks other than TASK_MEASURE use only `target.vendor`. */
typedef struct {
    Task task;
    ListedDevice target;
    Settings settings;
    const Probe *probe; /* NULL for a health check, which only runs the reference kernel. */
} Job;

/* The harness's own kernel file, and the id of a health check's record. */
#define HARNESS_ID "harness"
