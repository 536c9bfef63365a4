#include "host/base/error.h"

#include <stdio.h>

bool set_error(Error *error, const char *format, ...) {
    Error composed;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(composed.message, sizeof composed.message, format, arguments);
    va_end(arguments);
    *error = composed;
    return false;
}
