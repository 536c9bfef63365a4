#include "host/base/error.h"

#include <stdio.h>

bool set_typed_error(Error *error, ErrorKind kind, int status, const char *format, ...) {
    Error composed = {.kind = kind, .status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(composed.message, sizeof composed.message, format, arguments);
    va_end(arguments);
    *error = composed;
    return false;
}
