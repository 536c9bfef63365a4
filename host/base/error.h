/* An error has a message for people, and a kind and a status for code. Code never examines the message. */
#pragma once

#include "host/base/arena.h"

#include <stdbool.h>

typedef enum {
    ERROR_OTHER,
    ERROR_BUILD,        /* The driver could not build a program. */
    ERROR_ALLOCATION,   /* The driver could not create a buffer. */
    ERROR_DRIVER,       /* Another call of the driver failed. */
    ERROR_WRONG_OUTPUT, /* Work was reported as done, but its result is wrong. */
    ERROR_TIMED_OUT,
    ERROR_INTERRUPTED,
} ErrorKind;

typedef struct {
    char message[1024];
    ErrorKind kind;
    int status; /* The driver's error code, or 0 if no call of the driver failed. */
} Error;

/* Fills `error` and returns false, for `return set_error(...)`. An argument may be the present message. */
bool set_typed_error(Error *error, ErrorKind kind, int status, const char *format, ...) PRINTF_LIKE(4);
#define set_error(error, ...) set_typed_error(error, ERROR_OTHER, 0, __VA_ARGS__)
/* Replaces the message of an error that is already set, and keeps its kind and status. */
#define reword_error(error, ...) set_typed_error(error, (error)->kind, (error)->status, __VA_ARGS__)
