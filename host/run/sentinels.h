/* Verifies a sequence without reading all its data: a few fresh words, the sentinels, must arrive. */
#pragma once

#include "host/run/buffers.h"

typedef struct Sentinels Sentinels;

/* Returns the index of the command that this one depends on, or its own if it depends on none. */
size_t command_before(const Sequence *sequence, size_t index);

/* The sequence and its operations, one per command, must outlive the result. */
Sentinels *sentinels_plan(BufferPool *pool, const Sequence *sequence, Operation *operations);
/* Writes new sentinels before the sequence runs. It also maps what the sequence will unmap. */
bool sentinels_place(Sentinels *sentinels);
/* Fails with ERROR_WRONG_OUTPUT unless they have all arrived. It also unmaps what the sequence has mapped. */
bool sentinels_check(Sentinels *sentinels);
