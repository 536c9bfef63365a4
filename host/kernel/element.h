/* OpenCL's scalar types, and arrays of them in the host's memory. */
#pragma once

#include "host/base/error.h"

typedef enum { ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_REAL } ElementClass;

typedef struct {
    const char *name;
    size_t size;
    ElementClass class;
} ElementType;

/* Returns NULL for any other name, whatever its case. */
const ElementType *element_type(const char *name);
const char *element_type_names(Arena *arena);

/* Whether the type can hold the number, apart from rounding it to the nearest real. */
bool element_holds(const ElementType *type, double value);
/* The largest value of the type that JSON can state exactly. */
double element_max(const ElementType *type);
/* An integer wraps around. */
void element_set(const ElementType *type, void *array, size_t index, double value);
/* Gives enough digits to tell any two elements apart. */
const char *element_text(Arena *arena, const ElementType *type, const void *array, size_t index);

/* What an output must hold. */
typedef struct {
    const ElementType *type;
    const void *values;
    size_t count;
    /* A real may be off by `tolerance` times its expected magnitude, or times `floor` if that is more. */
    double tolerance, floor;
    size_t nans; /* How many of the values are NaN. */
} Expected;

/* Sets `floor` to the mean magnitude, or 1 if that is less. Rounding errors do not shrink with a sum that
 * cancels, and a fixed floor would accept anything in a buffer of small values. */
Expected expect_values(const ElementType *type, const void *values, size_t count, double tolerance);
/* Returns how many elements differ, and sets `first` to the index of the first. A NaN equals only a NaN. */
size_t count_differences(const Expected *expected, const void *array, size_t *first);
