/* Text files as editors and shells save them. */
#pragma once

#include "host/base/error.h"

/* Valid UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or Latin-1, to be freed; NULL if
 * the bytes are not text. `name` is the file's, for messages. */
char *decode_text(const char *name, const char *bytes, size_t size, Error *error);

/* file_read, then decode_text. */
char *read_text_file(const char *path, size_t limit, Error *error);
