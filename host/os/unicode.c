#include "host/os/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>

char *utf16_to_utf8(const char *bytes, size_t *size, Error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        set_error(error, "the file is UTF-16, which this system's iconv cannot read; save it as UTF-8");
        return NULL;
    }
    size_t unread = *size, room = 2 * *size;
    char *text = must_allocate(calloc(room + 1, 1)), *in = (char *)bytes, *out = text;
    bool ok = iconv(converter, &in, &unread, &out, &room) != (size_t)-1 ||
              set_error(error, "the file is UTF-16 that is %s at byte %zu; save it again, as UTF-8",
                        errno == EINVAL ? "truncated" : "malformed", *size - unread);
    iconv_close(converter);
    *size = (size_t)(out - text);
    if (!ok)
        free(text);
    return ok ? text : NULL;
}
