/* A driver that accepts everything and does nothing, so that a probe can be planned without a device. */
#pragma once

#include "host/device/driver.h"

extern const Driver null_driver;

/* If set, it may change what the driver tells about each kernel. */
extern void (*null_driver_describe_kernel)(const char *name, const char *options, KernelInfo *info);
