/* What the files behind sequence.h share: reaching into stores, and the stamps that verify a sequence. */
#pragma once

#include "host/run/harness.h"

/* stores.c */
bool store_on_host(const TransferBuffer *store);
/* The queues that can reach a store, and the one among them that it belongs to. */
QueueSet store_queues(const TransferBuffer *store, bool profiled);
unsigned store_home_queue(const TransferBuffer *store);
/* Writes random bits over all of it. */
bool store_fill(Bench *bench, TransferBuffer *store, Error *error);

/* stamps.c */
typedef struct Sentinels Sentinels;

/* The index of the command that this one depends on; its own if there is none. */
size_t command_before(const Sequence *sequence, size_t index);
/* The sequence and its operations, one per command, must outlive the result. */
Sentinels *sentinels_plan(Bench *bench, const Sequence *sequence, Operation *operations);
/* Before the sequence. It also maps what the sequence will unmap. */
bool sentinels_place(Bench *bench, Sentinels *sentinels, Error *error);
/* After it. It also unmaps what the sequence has mapped. */
RunOutcome sentinels_check(Bench *bench, Sentinels *sentinels, Error *error);
