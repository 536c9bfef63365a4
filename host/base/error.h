/* An error on its way to the user: one message that names the cause. */
#pragma once

#include "host/base/arena.h"

#include <stdbool.h>

typedef struct {
    char message[1024];
} Error;

/* Sets the message and returns false, for `return refuse(...)`. An argument may be the present message. */
bool set_error(Error *error, const char *format, ...) PRINTF_LIKE(2);
