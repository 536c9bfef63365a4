#include "host/report/identity.h"

#include "host/base/texts.h"
#include "host/os/files.h"
#include "host/report/amd_chips.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Drivers keep different amounts of a card's memory for themselves. */
static const double MEMORY_TOLERANCE = 0.1;

/* ---- Names ---- */

const char *device_driver_name(const Device *device) {
    return text_or(device->driver_name, device->name);
}

unsigned device_amd_target(const Device *device) {
    return device->class == CLASS_GPU ? amd_target(device_driver_name(device)) : 0;
}

/* Mesa ends a name with its versions, as in "(radeonsi, navi22, LLVM 15.0.7, DRM 3.54, 6.5.0)". */
static const char *without_versions(Arena *arena, const char *name) {
    const char *version = strstr(name, "DRM ");
    version = version ? version : strstr(name, "LLVM ");
    while (version && version > name && *version != '(')
        version--;
    if (!version || version == name)
        return name;
    return text_cleaned(arena, arena_format(arena, "%.*s", (int)(version - name), name));
}

/* Zink wraps the Vulkan device's name, as in "zink Vulkan 1.3(NAME (DRIVER))". */
static const char *without_zink(Arena *arena, const char *name) {
    const char *start = strchr(name, '('), *end = strrchr(name, '(');
    if (!text_starts_with(name, "zink Vulkan ") || start == end)
        return name;
    return text_or(text_cleaned(arena, arena_format(arena, "%.*s", (int)(end - start - 1), start + 1)), name);
}

/* AMD's drivers fall back on a code name, on "AMD Radeon Graphics", or on the PCI database's list of all the
 * cards with that chip. Only a product's name has a model number outside those. */
static bool names_a_product(const char *name) {
    return wildcard_matches("*[0-9][0-9]*", name) && !strchr(name, '[') && !amd_target(name) &&
           !text_starts_with(name, "Device ") && !text_starts_with(name, "Navi ") &&
           !text_ends_with(name, " series");
}

const char *product_name(Arena *arena, const Device *device, const char *board_name) {
    const char *name = device_driver_name(device);
    const char *series = amd_series(device_amd_target(device));
    if (board_name && (names_a_product(board_name) || !series))
        return board_name;
    if (text_starts_with(name, "gfx")) /* The target's features follow it, as in "gfx90a:sramecc+:xnack-". */
        return text_or(series, text_split(arena, name, ":+").items[0]);
    const char *adreno = device->opencl_version ? strstr(device->opencl_version, "Adreno(TM) ") : NULL;
    if (adreno && text_ends_with(name, "Adreno(TM)"))
        return arena_format(arena, "%s%s", name, adreno + strlen("Adreno(TM)"));
    /* This chip's first driver had only its code name. */
    name = text_replaced(arena, name, "Mali-LODX", "Mali-G610");
    return without_versions(arena, without_zink(arena, name));
}

/* ---- Comparing ---- */

/* Returns a name without what has come and gone between drivers' releases: makers, marks and punctuation. */
static const char *comparable(Arena *arena, const char *name) {
    static const char *const changes[][2] = {
        {"(r)", ""},
        {"(tm)", ""},
        {"\xc2\xae", ""},
        {"\xe2\x84\xa2", ""},
        {"nvidia ", ""},
        {"amd ", ""},
        {"mesa intel", "intel"},
        {"mesa/x.org", "mesa"},
        {"pthread-", "cpu-"},
        {"basic-", "cpu-minimal-"},
        {"opencl hd graphics", "opencl graphics"},
    };
    char *lower = arena_text(arena, text_or(name, ""));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *changed = lower;
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        changed = text_replaced(arena, changed, changes[i][0], changes[i][1]);
    return texts_joined(arena, text_split(arena, changed, " -_"), "");
}

static bool same_words(Arena *arena, const char *a, const char *b) {
    return text_equal(comparable(arena, a), comparable(arena, b));
}

/* A stored name is the product's already if the driver's is kept beside it. */
static const char *product_of(Arena *arena, const Device *device) {
    return device->driver_name ? device->name : product_name(arena, device, NULL);
}

typedef enum { MODEL_DIFFERS, MODEL_POSSIBLE, MODEL_SAME } ModelMatch;

static ModelMatch match_models(Arena *arena, const Device *a, const Device *b) {
    const char *first = product_of(arena, a), *second = product_of(arena, b);
    unsigned target = device_amd_target(a), other_target = device_amd_target(b);
    bool both_products = names_a_product(first) && names_a_product(second);
    if (same_words(arena, first, second) && (both_products || target == other_target))
        return MODEL_SAME;
    if (target || other_target)
        return target == other_target && !both_products ? MODEL_POSSIBLE : MODEL_DIFFERS;
    if (!both_products && same_words(arena, device_driver_name(a), device_driver_name(b)))
        return MODEL_POSSIBLE;
    /* Intel's driver gives a card that it has no name for yet as "Intel(R) Graphics [0x56a1]". */
    bool one_unnamed = text_mentions(first, " [0x") != text_mentions(second, " [0x");
    return one_unnamed && text_starts_with(first, "Intel") && text_starts_with(second, "Intel") &&
                   a->compute_units == b->compute_units
               ? MODEL_POSSIBLE
               : MODEL_DIFFERS;
}

/* A figure that is unknown contradicts nothing. */
static bool same_size(const Device *a, const Device *b) {
    return !islessgreater(a->compute_units, b->compute_units) &&
           !(fabs(a->global_bytes - b->global_bytes) > MEMORY_TOLERANCE * a->global_bytes);
}

bool device_same(const Device *a, const Device *b) {
    if (a->class != b->class || a->simulated != b->simulated)
        return false;
    Arena *arena = arena_new();
    ModelMatch match = match_models(arena, a, b);
    bool same = (match == MODEL_SAME || (match == MODEL_POSSIBLE && same_size(a, b))) &&
                same_words(arena, a->vendor, b->vendor) && same_words(arena, a->platform, b->platform);
    arena_free(arena);
    return same;
}

/* Vulkan and Mesa add the chip to a name, as in "Intel(R) Arc(tm) A750 Graphics (DG2)". */
static const char *without_chip(Arena *arena, const char *name) {
    const char *last = strrchr(name, '(');
    bool has_chip = last && last > name && last[-1] == ' ' && text_ends_with(name, ")");
    return has_chip ? arena_format(arena, "%.*s", (int)(last - name), name) : name;
}

const char *device_model(Arena *arena, const Device *device) {
    const char *model = without_chip(arena, product_of(arena, device));
    return names_a_product(model) ? model : NULL;
}

bool device_alike(const Device *a, const Device *b) {
    Arena *arena = arena_new();
    unsigned target = device_amd_target(a), other_target = device_amd_target(b);
    bool alike = match_models(arena, a, b) != MODEL_DIFFERS ||
                 (!(target && other_target) && same_words(arena, without_chip(arena, product_of(arena, a)),
                                                          without_chip(arena, product_of(arena, b))));
    arena_free(arena);
    return alike;
}

const char *card_hash(Arena *arena, const Run *run, const Device *device) {
    if (!device->uuid)
        return NULL;
    uint64_t hash = text_hash(arena_format(arena, "%s %s", text_or(run->started, ""), device->uuid));
    return arena_format(arena, "%08x", (unsigned)((hash ^ hash >> 32) & 0xFFFFFFFF));
}

static bool known_to_differ(const char *a, const char *b) {
    return a && b && !text_equal(a, b);
}

/* A UUID settles it, because a virtual machine may give one card a new address and a container a new name. */
const char *card_difference(Arena *arena, const Report *report, const Device *now, const char *host) {
    const Device *then = &report->device;
    const char *hash = text_or(card_hash(arena, &report->run, then), report->run.card_hash);
    if (islessgreater(then->compute_units, now->compute_units))
        return arena_format(arena, "a card with %g compute units, and this one has %g", then->compute_units,
                            now->compute_units);
    if (hash && text_equal(hash, card_hash(arena, &report->run, now)))
        return NULL;
    if (known_to_differ(then->pci_address, now->pci_address))
        return arena_format(arena, "the card at %s, and this one is at %s", then->pci_address,
                            now->pci_address);
    if (known_to_differ(then->host, host))
        return arena_format(arena, "the host %s, and this is %s", then->host, host);
    return hash && now->uuid ? "a card with another UUID" : NULL;
}

bool device_mentions(const Device *device, const char *const *words) {
    for (; *words; words++)
        if (text_mentions(device->name, *words) || text_mentions(device->platform, *words))
            return true;
    return false;
}

bool device_is_cycle_level(const Device *device) {
    static const char *const names[] = {"gpgpu-sim", "gpgpusim", "accel-sim", "multi2sim", NULL};
    return device_mentions(device, names);
}

const char *device_text(Arena *arena, const Device *device) {
    return arena_format(arena, "'%s' (%s%s, %s, %s)", device->name, device->simulated ? "simulated " : "",
                        device_class_names[device->class], text_or(device->vendor, "unknown vendor"),
                        text_or(device->platform, "unknown platform"));
}
