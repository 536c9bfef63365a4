/* Integers are copied by their low bytes, because every host with OpenCL is little-endian. */
#include "host/kernel/element.h"

#include "host/base/texts.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const ElementType types[] = {
    {"char", 1, ELEMENT_SIGNED},     {"uchar", 1, ELEMENT_UNSIGNED}, {"short", 2, ELEMENT_SIGNED},
    {"ushort", 2, ELEMENT_UNSIGNED}, {"int", 4, ELEMENT_SIGNED},     {"uint", 4, ELEMENT_UNSIGNED},
    {"long", 8, ELEMENT_SIGNED},     {"ulong", 8, ELEMENT_UNSIGNED}, {"half", 2, ELEMENT_REAL},
    {"float", 4, ELEMENT_REAL},      {"double", 8, ELEMENT_REAL},
};

static const double MAX_HALF = 65504, MAX_EXACT_INTEGER = 0x1p53 - 1;
enum { HALF_SIGN = 0x8000, HALF_FRACTION_BITS = 10, HALF_ONE = 1 << HALF_FRACTION_BITS, HALF_BIAS = 15 };

const ElementType *element_type(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal_ignoring_case(types[i].name, name))
            return &types[i];
    return NULL;
}

const char *element_type_names(Arena *arena) {
    Texts names = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        LIST_ADD(arena, names, types[i].name);
    return texts_joined(arena, names, ", ");
}

double element_max(const ElementType *type) {
    if (type->class == ELEMENT_REAL)
        return type->size == sizeof(double) ? DBL_MAX : type->size == sizeof(float) ? FLT_MAX : MAX_HALF;
    return fmin(ldexp(1, 8 * (int)type->size - (type->class == ELEMENT_SIGNED)) - 1, MAX_EXACT_INTEGER);
}

bool element_holds(const ElementType *type, double value) {
    double max = element_max(type);
    if (type->class == ELEMENT_REAL)
        return fabs(value) <= max;
    return value == floor(value) && value <= max && value >= (type->class == ELEMENT_SIGNED ? -max - 1 : 0);
}

static uint16_t to_half(double value) {
    double magnitude = fmin(fabs(value), MAX_HALF);
    int exponent = ilogb(fmax(magnitude, ldexp(1, 1 - HALF_BIAS)));
    /* The leading one carries into the exponent's field, and a subnormal number has none. */
    int significand = (int)nearbyint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    return (uint16_t)((value < 0 ? HALF_SIGN : 0) + (exponent + HALF_BIAS - 1) * HALF_ONE + significand);
}

static double from_half(uint16_t bits) {
    int exponent = (bits & ~HALF_SIGN) / HALF_ONE, fraction = bits % HALF_ONE;
    double magnitude = exponent ? ldexp(HALF_ONE + fraction, exponent - HALF_BIAS - HALF_FRACTION_BITS)
                                : ldexp(fraction, 1 - HALF_BIAS - HALF_FRACTION_BITS);
    if (magnitude > MAX_HALF)
        magnitude = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

void element_set(const ElementType *type, void *array, size_t index, double value) {
    if (type->class != ELEMENT_REAL)
        memcpy((char *)array + index * type->size, &(int64_t){(int64_t)value}, type->size);
    else if (type->size == sizeof(double))
        ((double *)array)[index] = value;
    else if (type->size == sizeof(float))
        ((float *)array)[index] = (float)value;
    else
        ((uint16_t *)array)[index] = to_half(value);
}

static double real_at(const ElementType *type, const void *array, size_t index) {
    return type->size == sizeof(float)    ? ((const float *)array)[index]
           : type->size == sizeof(double) ? ((const double *)array)[index]
                                          : from_half(((const uint16_t *)array)[index]);
}

static uint64_t bits_at(const ElementType *type, const void *array, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * type->size, type->size);
    return bits;
}

const char *element_text(Arena *arena, const ElementType *type, const void *array, size_t index) {
    if (type->class == ELEMENT_REAL)
        return arena_format(arena, "%.*g", type->size == sizeof(double) ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
                            real_at(type, array, index));
    uint64_t bits = bits_at(type, array, index), sign = (uint64_t)1 << (8 * type->size - 1);
    return type->class == ELEMENT_SIGNED ? arena_format(arena, "%" PRId64, (int64_t)((bits ^ sign) - sign))
                                         : arena_format(arena, "%" PRIu64, bits);
}

Expected expect_values(const ElementType *type, const void *values, size_t count, double tolerance) {
    double sum = 0;
    size_t nans = 0;
    for (size_t i = 0; type->class == ELEMENT_REAL && i < count; i++) {
        double magnitude = fabs(real_at(type, values, i));
        sum += isfinite(magnitude) ? magnitude : 0;
        nans += isnan(magnitude) != 0;
    }
    return (Expected){type, values, count, tolerance, fmin(sum / (double)count, 1), nans};
}

static bool is_close(const Expected *expected, const void *array, size_t index) {
    const ElementType *type = expected->type;
    if (type->class != ELEMENT_REAL)
        return bits_at(type, array, index) == bits_at(type, expected->values, index);
    double value = real_at(type, array, index), wanted = real_at(type, expected->values, index);
    if (!isfinite(wanted))
        return value == wanted || (isnan(value) && isnan(wanted));
    return fabs(value - wanted) <= expected->tolerance * fmax(fabs(wanted), expected->floor);
}

size_t count_differences(const Expected *expected, const void *array, size_t *first) {
    size_t differences = 0;
    if (memcmp(array, expected->values, expected->count * expected->type->size) == 0)
        return 0;
    for (size_t i = 0; i < expected->count; i++)
        if (!is_close(expected, array, i) && differences++ == 0)
            *first = i;
    return differences;
}
