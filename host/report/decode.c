#include "host/report/decode.h"

#include "host/base/text.h"
#include "host/os/files.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static char *put_utf8(char *out, uint32_t code) {
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[following] | code >> 6 * following);
    while (following-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3F));
    return out;
}

static uint32_t utf16_unit(const unsigned char *bytes, bool big_endian) {
    return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static size_t convert_utf16(const unsigned char *bytes, size_t size, bool big_endian, char *text) {
    char *out = text;
    for (size_t at = 0; at + 2 <= size; at += 2) {
        uint32_t code = utf16_unit(bytes + at, big_endian);
        uint32_t next = at + 4 <= size ? utf16_unit(bytes + at + 2, big_endian) : 0;
        if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        out = put_utf8(out, (code & 0xFFFFF800) == 0xD800 ? 0xFFFD : code);
    }
    return (size_t)(out - text);
}

/* A byte that is not part of a UTF-8 character is taken as Latin-1, as older Windows programs save it. */
static size_t convert_bytes(const char *bytes, size_t size, char *text) {
    char *out = text;
    for (size_t at = 0; at < size;) {
        if ((unsigned char)bytes[at] < 0x80) {
            *out++ = bytes[at++];
            continue;
        }
        char character[5] = "";
        memcpy(character, bytes + at, size - at < 4 ? size - at : 4);
        size_t length = utf8_length(character);
        if (length == 0)
            out = put_utf8(out, (unsigned char)bytes[at++]);
        for (; length > 0; length--)
            *out++ = bytes[at++];
    }
    return (size_t)(out - text);
}

/* Makes every line end in "\n", and drops byte-order marks (joined files have several) and DOS's end mark. */
static void normalise(char *text) {
    char *out = text;
    for (const char *at = text; *at; at++) {
        if (*at == '\xEF' && text_starts_with(at, "\xEF\xBB\xBF")) {
            at += 2;
        } else if (*at == '\r') {
            /* Text mode on Windows can double the return. */
            at += at[1] == '\r' && at[2] == '\n' ? 2 : at[1] == '\n';
            *out++ = '\n';
        } else if (*at != '\x1A' || at[1]) {
            *out++ = *at;
        }
    }
    *out = '\0';
}

/* What to tell the owner of a well-known kind of file that is not text, or NULL. */
static const char *foreign_format(const char *bytes, size_t size) {
    static const struct {
        const char *magic;
        size_t length;
        const char *advice;
    } formats[] = {
        {"PK\3\4", 4, "a spreadsheet or a zip archive; export it as CSV, or unpack it"},
        {"\xD0\xCF\x11\xE0", 4, "a spreadsheet; export it as CSV"},
        {"\x1F\x8B", 2, "compressed with gzip; unpack it"},
        {"\xFF\xFE\0\0", 4, "UTF-32; save it as UTF-8"},
        {"\0\0\xFE\xFF", 4, "UTF-32; save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (size >= formats[i].length && memcmp(bytes, formats[i].magic, formats[i].length) == 0)
            return formats[i].advice;
    return NULL;
}

char *decode_text(const char *name, const char *bytes, size_t size, Error *error) {
    const unsigned char *raw = (const unsigned char *)bytes;
    /* Without a mark, UTF-16 shows by the zero half of its first character. */
    bool little = size >= 2 && ((raw[0] == 0xFF && raw[1] == 0xFE) || (raw[0] && !raw[1]));
    bool big = size >= 2 && ((raw[0] == 0xFE && raw[1] == 0xFF) || (!raw[0] && raw[1]));
    const char *foreign = foreign_format(bytes, size);
    if (!foreign && (little || big) && size % 2 != 0)
        foreign = "UTF-16 that ends in half a character, so it seems truncated";
    if (foreign) {
        set_error(error, "%s: the file is %s", name, foreign);
        return NULL;
    }
    char *text = must_allocate(malloc(2 * size + 1));
    size = little || big ? convert_utf16(raw, size, big, text) : convert_bytes(bytes, size, text);
    text[size] = '\0';
    if (strlen(text) != size) {
        size_t line = 1;
        for (const char *at = text; *at; at++)
            line += *at == '\n';
        set_error(error, "%s:%zu: not a text file (it holds a NUL character)", name, line);
        free(text);
        return NULL;
    }
    normalise(text);
    return text;
}

char *read_text_file(const char *path, size_t limit, Error *error) {
    size_t size = 0;
    char *bytes = file_read(path, limit, &size, error);
    char *text = bytes ? decode_text(path, bytes, size, error) : NULL;
    free(bytes);
    return text;
}
