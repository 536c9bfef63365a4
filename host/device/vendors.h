/* The drivers that are registered with the ICD loader, found as the loader finds them. */
#pragma once

#include "host/device/driver.h"

typedef struct {
    const char *entry;   /* Its .icd file, or the library itself where the user has named that. */
    const char *library; /* Empty if the file names none. */
} Vendor;
typedef LIST_OF(Vendor) Vendors;

Vendors find_vendors(Arena *arena);
/* Hides the other drivers from this process. Call it before the first OpenCL call. */
void select_vendor(const Vendor *vendor);

/* These load libraries, so they belong in a child process. */
/* Reports an entry whose library cannot be loaded. */
void diagnose_vendor(Arena *arena, const Vendor *vendor, const DeviceSink *sink);
/* Reports NVIDIA's library if it is there but not registered, as in many containers. */
void diagnose_unregistered(Arena *arena, Vendors vendors, const DeviceSink *sink);
