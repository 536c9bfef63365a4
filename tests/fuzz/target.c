#include "tests/fuzz/target.h"

static bool is_plain_utf8(const char *text) {
    for (; *text; text += utf8_length(text))
        if (utf8_length(text) == 0 || *text == '\r')
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_new();
    Error error = {""};
    char *text = decode_text(FILE_NAME, (const char *)bytes, size, &error);
    assert(!text || is_plain_utf8(text));
    bool accepted = text && fuzz_text(arena, text, &error);
    assert(accepted || text_starts_with(error.message, FILE_NAME ":"));
    free(text);
    arena_free(arena);
    return 0;
}
