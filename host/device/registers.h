/* A kernel's register use, read from what a vendor's compiler leaves behind. OpenCL has no query for it. */
#pragma once

#include <stddef.h>

/* Both are per work-item. What the text or the binary does not say is NAN, never 0. */
typedef struct {
    double registers, spill_bytes;
} RegisterUse;

/* Reads ptxas's report in a build log. `log` may be NULL. */
RegisterUse registers_from_nvidia_log(const char *log, const char *kernel);

/* Reads the vector registers from the metadata of an AMDGPU code object. Any other bytes are safe to pass. */
RegisterUse registers_from_amd_binary(const unsigned char *binary, size_t size, const char *kernel);
