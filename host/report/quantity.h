/* Numbers and units as people type them and spreadsheets save them. No result depends on the locale. */
#pragma once

#include "host/base/error.h"

typedef enum { MARK_UNKNOWN, MARK_POINT, MARK_COMMA } DecimalMark;

typedef struct {
    /* "1,024" and "1.024" have two readings, and are `ambiguous`; other numbers have the same value in both.
     */
    double with_decimal_point, with_decimal_comma;
    bool ambiguous;
    DecimalMark shows; /* What the spelling proves about its writer: "2,5" and "1.048.576" show a comma. */
    const char *unit;  /* The rest of the text, from its first character that is not a space. */
} Numeral;

/* Reads the finite decimal number that `text` starts with: any sign, either decimal mark, thousands grouped
 * by the other mark, spaces, apostrophes or underscores, and an exponent. */
bool numeral_read(const char *text, Numeral *numeral);

/* How many of the base unit `unit` (see units.h) one `written` is: 1 for "", NAN for another kind of unit.
 * Sizes are binary however they are spelled (KiB, KB, K), as on datasheets; rates are decimal unless they
 * say otherwise (GB/s, GiB/s). */
double unit_factor(const char *written, const char *unit);

/* Reads "4096", "32 KiB", "2,8 TB/s" or "1.5us" as a finite value in the base unit `unit`. A lone point is a
 * decimal point; "1,024" is refused as ambiguous. The message quotes the text and names the cause. */
bool quantity_read(const char *text, const char *unit, double *value, Error *error);
