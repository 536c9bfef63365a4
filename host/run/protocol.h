/* What passes between the supervisor and a worker: a job one way, and tagged messages the other. */
#pragma once

#include "host/os/child.h"
#include "host/run/job.h"

typedef enum {
    /* From a worker that measures. */
    MESSAGE_PROGRESS = 'P', /* The share of the probe that is done. */
    MESSAGE_SNAPSHOT = 'S', /* The probe's record so far. */
    MESSAGE_CAUSE = 'C',    /* The ErrorKind that ended the probe, as a number. */
    MESSAGE_RESULT = 'R',   /* The finished record. It is the last message. */
    /* From a worker that lists devices. */
    MESSAGE_DEVICE = 'D',
    MESSAGE_TROUBLE = 'T', /* A sentence for Inventory.troubles. */
    MESSAGE_FAULT = 'F',   /* A sentence for Inventory.faults. */
    MESSAGE_END = 'E',
} MessageTag;

/* Each encoding is one line of JSON in `arena`. Decoding gives NULL or false for any other text. */
const char *encode_job(Arena *arena, const Job *job);
bool decode_job(Arena *arena, ProbeSuite suite, const char *text, Job *job, Error *error);
const char *encode_device(Arena *arena, const ListedDevice *listed);
ListedDevice *decode_device(Arena *arena, const char *text);
const char *encode_record(Arena *arena, const ProbeRecord *record);
ProbeRecord *decode_record(Arena *arena, const char *text);
