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

/* These two return a sentence about a fault, or NULL. They load libraries, so only a worker may call them. */
/* Checks that the entry's library can be loaded. */
const char *diagnose_vendor(Arena *arena, const Vendor *vendor);
/* Looks for NVIDIA's library being installed but not registered, as it is in many containers. */
const char *diagnose_unregistered(Arena *arena);
