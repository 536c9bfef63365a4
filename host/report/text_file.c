#include "host/report/text_file.h"

#include "host/base/text.h"
#include "host/os/files.h"

#include <stdlib.h>
#include <string.h>

/* Makes every line end in "\n", and drops byte-order marks (joined files have several) and DOS's end mark.
 * Stops at the first NUL, and returns the number of the line that holds it. */
static size_t normalise(char *text) {
    size_t line = 1;
    char *out = text;
    for (const char *at = text; *at; at++) {
        if (*at == '\xEF' && text_starts_with(at, "\xEF\xBB\xBF")) {
            at += 2;
        } else if (*at == '\r' || *at == '\n') {
            /* Text mode on Windows can double the carriage return. */
            if (*at == '\r')
                at += at[1] == '\r' && at[2] == '\n' ? 2 : at[1] == '\n';
            *out++ = '\n';
            line++;
        } else if (*at != '\x1A' || at[1]) {
            *out++ = *at;
        }
    }
    *out = '\0';
    return line;
}

char *decode_text(Arena *arena, const char *name, const char *bytes, size_t size, Error *error) {
    bool is_utf16 = text_starts_with(bytes, "\xFF\xFE") || text_starts_with(bytes, "\xFE\xFF");
    char *converted = is_utf16 ? utf16_to_utf8(bytes, &size, error) : NULL;
    char *text = arena_text(arena, is_utf16 ? converted : bytes);
    free(converted);
    if (!text) {
        set_error(error, "%s: %s", name, error->message);
        return NULL;
    }
    bool holds_nul = strlen(text) != size;
    size_t line = normalise(text);
    if (!holds_nul)
        return text;
    set_error(error,
              "%s:%zu: not a text file (it holds a NUL character). If it is UTF-16 without a byte-order "
              "mark, or UTF-32, save it as UTF-8; if it is a spreadsheet, export it as CSV; if it is "
              "compressed, unpack it",
              name, line);
    return NULL;
}

char *read_text_file(Arena *arena, const char *path, size_t limit, Error *error) {
    size_t size = 0;
    char *bytes = file_read(path, limit, &size, error);
    char *text = bytes ? decode_text(arena, path, bytes, size, error) : NULL;
    free(bytes);
    return text;
}

char *find_stray_byte(const char *text) {
    for (size_t length = 0; *text; text += length) {
        length = utf8_length(text);
        if (length == 0)
            return (char *)text;
    }
    return NULL;
}
