/* Text files as editors and shells save them. */
#pragma once

#include "host/base/error.h"

/* Returns a file's text with "\n" line ends and no byte-order mark, or NULL if it is not text. UTF-16 with a
 * byte-order mark becomes UTF-8. The bytes of any other file stay as they are, so the result need not be
 * valid UTF-8. `name` is for messages, and `bytes` has a NUL after it. */
char *decode_text(Arena *arena, const char *name, const char *bytes, size_t size, Error *error);

/* Reads a file of at most `limit` bytes ("-" is standard input), and decodes it. */
char *read_text_file(Arena *arena, const char *path, size_t limit, Error *error);

/* Returns the first byte that is not part of a UTF-8 character, or NULL. */
char *find_stray_byte(const char *text);
