/* What the probes of the host link share: how much to copy, and whether there is a link at all. */
#pragma once

#include "host/probe/probe.h"
#include "host/probe/sequence.h"

/* No store is made smaller than this. */
enum { MIN_TRANSFER_BUFFER_BYTES = 4096 };

/* `wanted`, halved until `stores` of that size fit the memory limit and a first, small copy suggests that one
 * takes at most `longest_ns`. */
size_t link_bytes(Bench *bench, size_t wanted, double stores, double longest_ns);

/* Adds the points that link_kind reads: a map of `device` against a copy from it to `host`. */
void measure_link_kind(Bench *bench, TransferBuffer *device, TransferBuffer *host, bool profiled);

/* Whether a map moves the data, from its time, that of a one-word map and that of a real copy. */
Detection map_copies(Estimate map_ns, Estimate word_map_ns, Estimate copy_ns);

typedef enum { SEPARATE_MEMORY, SHARED_MEMORY, UNKNOWN_MEMORY } LinkKind;

LinkKind link_kind(const Analysis *analysis);
/* `reason`, which may be NULL, with a warning if memory is shared. */
const char *link_reason(const Analysis *analysis, const char *reason);
/* Tells the reader if memory is shared, once per report. */
void notice_shared_memory(const Analysis *analysis);
/* `judgement` if there is a link to judge. */
Judgement judge_link(const Analysis *analysis, Judgement judgement);
