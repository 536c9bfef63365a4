/* UTF-16, as PowerShell and spreadsheets save it. */
#pragma once

#include "host/base/error.h"

/* Converts UTF-16 that starts with a byte-order mark to UTF-8. `*size` is the count of bytes before and
 * after. The caller frees the result, which has a NUL after it; it is NULL on failure. */
char *utf16_to_utf8(const char *bytes, size_t *size, Error *error);
