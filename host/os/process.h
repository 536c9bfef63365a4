/* Every process, signal and clock call of the product. With files.h, this is what a port replaces. */
#pragma once

#include "host/base/error.h"

double monotonic_ns(void);
/* The present time in UTC, by a strftime format. */
const char *time_stamp(Arena *arena, const char *format);
const char *host_name(Arena *arena);

void environment_set(const char *name, const char *value);
/* Loads a shared library into this process, which runs its code. */
bool library_loads(const char *name, Error *error);

/* From now on SIGINT, SIGTERM and SIGHUP only make interrupted() true, and end any supervised child. */
void catch_interrupts(void);
bool interrupted(void);

/* A child's own line to its parent, apart from standard output, where drivers chatter. */
typedef struct {
    int descriptor;
} Channel;

/* `text` holds no line break. */
void channel_send(Channel channel, char tag, const char *text);

typedef struct {
    void (*body)(void *context, Channel channel); /* Runs in the child. */
    /* Runs in the parent for each message, and returns true for the last. */
    bool (*receive)(void *context, char tag, const char *text);
    void (*tick)(void *context); /* Optional: called several times a second. */
    void *context;
    double deadline_seconds, silence_seconds; /* In all, and between messages; NAN for no limit. */
} Child;

typedef enum { CHILD_FINISHED, CHILD_DIED, CHILD_TIMED_OUT, CHILD_INTERRUPTED } ChildEnd;

/* Forks, and returns when the child and all that it started are gone; they also die with the parent. Unless
 * it finished, `error` says what happened, as in "was killed by signal 11 (Segmentation fault)". */
ChildEnd child_supervise(const Child *child, Error *error);
