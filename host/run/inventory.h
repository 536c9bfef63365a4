/* The machine's devices, listed in a child process, because a broken driver can crash whoever asks. */
#pragma once

#include "host/device/vendors.h"

typedef struct {
    DeviceAddress address;
    Device device;
    const Vendor *vendor; /* If set, the address holds only once this driver is selected. */
} ListedDevice;

typedef struct {
    LIST_OF(ListedDevice) devices;
    LIST_OF(const char) troubles; /* What is wrong with the set-up. */
    LIST_OF(const char)
    faults; /* Those of the troubles that can hide a device; an empty platform is common. */
} Inventory;

/* A driver that is silent for `deadline_seconds` is given up; NAN leaves that to a default. */
Inventory take_inventory(Arena *arena, const Driver *driver, double deadline_seconds);

/* What to install or change when there is no device. */
const char *explain_no_device(Arena *arena, const Inventory *inventory);

/* `wanted` is an index, "gpu", "cpu" or part of a name; NULL takes the first GPU, or else the first device.
 */
const ListedDevice *choose_device(Arena *arena, const Inventory *inventory, const char *wanted, Error *error);
