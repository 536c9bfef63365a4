#include "host/device/registers.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PHRASE = 256 };

static const RegisterUse UNKNOWN = {NAN, NAN};

typedef struct {
    const unsigned char *start, *end;
} Bytes;

/* Returns where `text` first occurs, or NULL. */
static const unsigned char *find(Bytes bytes, const char *text) {
    size_t length = strlen(text);
    for (const unsigned char *at = bytes.start; (size_t)(bytes.end - at) >= length; at++)
        if (memcmp(at, text, length) == 0)
            return at;
    return NULL;
}

/* Returns what follows `opening`, up to the next `closing` or the end; nothing if there is no `opening`. */
static Bytes section(Bytes bytes, const char *opening, const char *closing) {
    const unsigned char *start = find(bytes, opening);
    bytes.start = start ? start + strlen(opening) : bytes.end;
    const unsigned char *end = find(bytes, closing);
    return (Bytes){bytes.start, end ? end : bytes.end};
}

/* ---- NVIDIA ---- */

static double number_before(Bytes text, const char *phrase) {
    const unsigned char *end = find(text, phrase), *start = end;
    while (start && start > text.start && isdigit(start[-1]))
        start--;
    return start == end ? NAN : strtod((const char *)start, NULL);
}

RegisterUse registers_from_nvidia_log(const char *log, const char *kernel) {
    char opening[MAX_PHRASE];
    if (!log || snprintf(opening, sizeof opening, "entry function '%s'", kernel) >= MAX_PHRASE)
        return UNKNOWN;
    const unsigned char *text = (const unsigned char *)log;
    Bytes report = section((Bytes){text, text + strlen(log)}, opening, "entry function '");
    return (RegisterUse){number_before(report, " registers"), number_before(report, " bytes spill stores")};
}

/* ---- AMD ---- */

/* The metadata is MessagePack. These are the first bytes of its short forms. */
enum { MAX_BARE_NUMBER = 0x7F, SHORT_TEXT = 0xA0, MAX_SHORT_TEXT = 31, NUMBER_8 = 0xCC, NUMBER_16 = 0xCD };

static bool is_amd_code_object(const unsigned char *binary, size_t size) {
    enum { MACHINE_OFFSET = 18, MACHINE_AMDGPU = 0xE0 };
    return size > MACHINE_OFFSET + 1 && memcmp(binary, "\177ELF", 4) == 0 &&
           binary[MACHINE_OFFSET] == MACHINE_AMDGPU && binary[MACHINE_OFFSET + 1] == 0;
}

static double number_after(Bytes map, const char *key) {
    const unsigned char *at = find(map, key);
    if (!at)
        return NAN;
    at += strlen(key);
    ptrdiff_t left = map.end - at;
    if (left >= 1 && at[0] <= MAX_BARE_NUMBER)
        return at[0];
    if (left >= 2 && at[0] == NUMBER_8)
        return at[1];
    return left >= 3 && at[0] == NUMBER_16 ? (double)(at[1] << 8 | at[2]) : NAN;
}

/* Each kernel has a map with sorted keys, so its counts lie between its ".symbol" and the next kernel's. */
RegisterUse registers_from_amd_binary(const unsigned char *binary, size_t size, const char *kernel) {
    size_t length = strlen(kernel) + strlen(".kd");
    if (!is_amd_code_object(binary, size) || length > MAX_SHORT_TEXT)
        return UNKNOWN;
    char opening[MAX_PHRASE];
    snprintf(opening, sizeof opening, ".symbol%c%s.kd", (int)(SHORT_TEXT + length), kernel);
    Bytes map = section((Bytes){binary, binary + size}, opening, ".symbol");
    return (RegisterUse){number_after(map, ".vgpr_count"), 4 * number_after(map, ".vgpr_spill_count")};
}
