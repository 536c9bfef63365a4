/* A child is this program started again, as `PROGRAM --worker CHANNEL`. It gets one line of text, its job,
 * and answers with messages on a channel of its own. Its standard output, where drivers print, goes to
 * standard error. */
#pragma once

#include "host/base/error.h"

#define CHILD_OPTION "--worker"

/* ---- In the parent ---- */

typedef struct {
    const char *job; /* It holds no line break. */
    /* Called for each message. It returns true for the last one. */
    bool (*receive)(void *context, char tag, const char *text);
    void (*tick)(void *context); /* If set, it is called several times a second. */
    void *context;
    double deadline_seconds, silence_seconds; /* Limits in all and between messages; NAN for none. */
} Child;

/* Runs a child, and returns when it and all that it started are gone; they also die with the parent. Returns
 * false unless the last message came. The error is then ERROR_TIMED_OUT, ERROR_INTERRUPTED or, for a death,
 * ERROR_OTHER, and its message lacks a subject, as in "was killed by signal 11 (Segmentation fault)". */
bool child_supervise(const Child *child, Error *error);

/* ---- In the child ---- */

typedef struct Channel Channel;

/* Opens the channel that the command line names, and reads the job from it. Returns NULL on failure. */
const Channel *child_start(Arena *arena, const char *channel_name, const char **job, Error *error);
/* Sends the first line of `text`. It ends the process if the parent is gone. */
void channel_send(const Channel *channel, char tag, const char *text);
/* Ends the process without running exit handlers, because those of drivers are known to crash and hang. */
_Noreturn void child_exit(void);
