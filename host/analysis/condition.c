#include "host/analysis/condition.h"

#include "host/base/text.h"
#include "host/report/quantity.h"

#include <math.h>
#include <string.h>

/* A timing never equals a typed number, so "=" allows this much unless the line gives a tolerance. */
static const double DEFAULT_TOLERANCE = 0.05;
/* This margin keeps "2.8 TB/s" from missing 2.8e12 by the last bit. */
static const double ROUNDING = 1e-12;
/* None of these rates is ever this low, so a smaller bare number has lost its unit and would always pass. */
static const char *const large_rates[] = {"B/s", "FLOP/s", "op/s", "Hz", NULL};
static const double MIN_BARE_RATE = 1e5;

static bool read_bound(const char *text, TestedQuantity quantity, double *value, Error *error) {
    if (text_equal_ignoring_case(text, "reported")) {
        *value = quantity.reported;
        return true;
    }
    Numeral numeral;
    if (!quantity_read(text, quantity.unit, value, error) || !numeral_read(text, &numeral))
        return false;
    bool is_rate = word_index(large_rates, quantity.unit) >= 0;
    return !is_rate || *numeral.unit || *value == 0 || *value >= MIN_BARE_RATE ||
           set_error(error, "'%.60s' needs a unit, such as G%.20s", text, quantity.unit);
}

/* Splits `text` at the first `separator` into two trimmed parts. */
static bool split(Arena *arena, const char *text, const char *separator, const char **left,
                  const char **right) {
    char *copy = arena_text(arena, text);
    char *place = strstr(copy + (*copy != '\0'), separator);
    if (!place)
        return false;
    *place = '\0';
    *left = text_cleaned(arena, copy);
    *right = text_cleaned(arena, place + strlen(separator));
    return true;
}

/* In "128 .. 256 KiB" and "2.8 +- 0.1 TB/s" one unit serves both numbers. */
static const char *with_unit_of(Arena *arena, const char *text, const char *other) {
    Numeral own;
    Numeral lent;
    bool borrows = numeral_read(text, &own) && !*own.unit && numeral_read(other, &lent);
    return borrows && *lent.unit ? arena_format(arena, "%s %s", text, lent.unit) : text;
}

static bool read_range(Arena *arena, const char *low, const char *high, TestedQuantity quantity,
                       Condition *condition, Error *error) {
    if (!read_bound(with_unit_of(arena, low, high), quantity, &condition->low, error) ||
        !read_bound(with_unit_of(arena, high, low), quantity, &condition->high, error))
        return false;
    return !(condition->low > condition->high) || set_error(error, "the range ends below its start");
}

static bool read_tolerance(Arena *arena, const char *centre, const char *margin, TestedQuantity quantity,
                           Condition *condition, Error *error) {
    double value = 0;
    double width = 0;
    bool relative = strchr(margin, '%') != NULL;
    if (!read_bound(relative ? centre : with_unit_of(arena, centre, margin), quantity, &value, error) ||
        !quantity_read(relative ? margin : with_unit_of(arena, margin, centre),
                       relative ? "ratio" : quantity.unit, &width, error))
        return false;
    if (width < 0)
        return set_error(error, "the tolerance is negative");
    width *= relative ? fabs(value) : 1;
    condition->low = value - width;
    condition->high = value + width;
    return true;
}

static bool is_range(Arena *arena, const char *text, const char **low, const char **high) {
    Numeral numeral;
    if (split(arena, text, "...", low, high) || split(arena, text, "..", low, high) ||
        split(arena, text, " to ", low, high))
        return true;
    /* A dash after a number also makes a range, unless it is the sign of an exponent. */
    return split(arena, text, "-", low, high) && numeral_read(*low, &numeral) &&
           !text_equal_ignoring_case(numeral.unit, "e");
}

bool condition_parse(Arena *arena, const Expectation *expectation, TestedQuantity quantity,
                     Condition *condition, Error *error) {
    const char *text = expectation->value;
    const char *left = NULL;
    const char *right = NULL;
    condition->relation = expectation->relation;
    bool equality = condition->relation == IS || condition->relation == IS_NOT;
    if (condition->relation == CONTAINS)
        return set_error(error, "%.100s is a number, so 'contains' does not apply", expectation->id);
    bool tolerance = split(arena, text, "+-", &left, &right);
    if (tolerance || is_range(arena, text, &left, &right)) {
        if (!equality)
            return set_error(error, "a range or a tolerance goes with '=' or '!='");
        return (tolerance ? read_tolerance : read_range)(arena, left, right, quantity, condition, error);
    }
    double value = 0;
    if (!read_bound(text, quantity, &value, error))
        return false;
    double width = equality && !quantity.exact ? DEFAULT_TOLERANCE * fabs(value) : 0;
    condition->low = value - width;
    condition->high = value + width;
    return true;
}

bool condition_holds(Condition condition, double value) {
    if (isnan(value) || isnan(condition.low) || isnan(condition.high))
        return false;
    bool below = value < condition.low - ROUNDING * fabs(condition.low);
    bool above = value > condition.high + ROUNDING * fabs(condition.high);
    switch (condition.relation) {
    case IS:
        return !below && !above;
    case IS_NOT:
        return below || above;
    case AT_LEAST:
        return !below;
    case AT_MOST:
        return !above;
    case ABOVE:
        return above;
    case BELOW:
        return below;
    case CONTAINS:
        break;
    }
    return false;
}
