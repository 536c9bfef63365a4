/* A buffer that no cache can hold, and whether a probe really had one. */
#pragma once

#include "host/probe/probe.h"

/* Random bits; the size is a power of two, smaller than wanted where memory is short. Once per probe. */
Buffer *main_memory_buffer(Bench *bench);

/* Why that buffer may have been served by a cache, as a sentence; NULL if it was large enough. */
const char *main_memory_doubt(const Analysis *analysis);

/* `found`, for a figure taken from that buffer. With a doubt it stays undetermined, and the reason has it. */
void found_in_main_memory(const Analysis *analysis, const char *id, Estimate estimate, const char *reason);
