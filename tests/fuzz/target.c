#include "tests/fuzz/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_new();
    Error error = {""};
    char *file = ARENA_ARRAY(arena, char, size + 1);
    memcpy(file, bytes, size);
    char *text = decode_text(arena, FILE_NAME, file, size, &error);
    assert(!text || !strchr(text, '\r'));
    bool is_utf16 = text_starts_with(file, "\xFF\xFE") || text_starts_with(file, "\xFE\xFF");
    assert(!text || !find_stray_byte(text) || (!is_utf16 && find_stray_byte(file)));
    bool accepted = text && fuzz_text(arena, text, &error);
    assert(accepted || text_starts_with(error.message, FILE_NAME ":"));
    arena_free(arena);
    return 0;
}
