/* Reads the sweeps of probes' parameters, and the overrides that --set gives. */
#include "host/run/settings.h"

#include "host/report/quantity.h"

#include <math.h>
#include <string.h>

enum { MAX_SWEEP_VALUES = 1024 };

/* Ends `text` at the separator and returns what follows it, or NULL if there is none. */
static char *split(char *text, const char *separator) {
    char *place = strstr(text, separator);
    if (place)
        *place = '\0';
    return place ? place + strlen(separator) : NULL;
}

static bool parse_whole(Arena *arena, const Parameter *parameter, const char *text, double *value,
                        Error *error) {
    return (quantity_read(text_cleaned(arena, text), parameter->unit ? parameter->unit : "", value, error) &&
            *value == floor(*value)) ||
           set_error(error, "'%s' is not a whole number", text);
}

static bool add_value(Arena *arena, const Parameter *parameter, double value, Numbers *sweep, Error *error) {
    if (value < parameter->min || value > parameter->max)
        return set_error(error, "%.15g is outside %.0f to %.0f", value, parameter->min, parameter->max);
    if (parameter->powers_of_two && exp2(round(log2(value))) != value)
        return set_error(error, "%.0f is not a power of two", value);
    size_t place = 0;
    while (place < sweep->count && sweep->values[place] < value)
        place++;
    if (place < sweep->count && sweep->values[place] == value)
        return true;
    if (sweep->count == MAX_SWEEP_VALUES)
        return set_error(error, "more than %d values", MAX_SWEEP_VALUES);
    numbers_add(arena, sweep, value);
    memmove(&sweep->values[place + 1], &sweep->values[place], (sweep->count - 1 - place) * sizeof value);
    sweep->values[place] = value;
    return true;
}

static bool add_range(Arena *arena, const Parameter *parameter, char *text, Numbers *sweep, Error *error) {
    char *last_text = split(text, "..");
    char *factor_text = last_text ? split(last_text, "*") : NULL;
    char *step_text = last_text ? split(last_text, "+") : NULL;
    double value = 0, last = 0, factor = 1, step = factor_text ? 0 : 1;
    if (!parse_whole(arena, parameter, text, &value, error) ||
        !parse_whole(arena, parameter, last_text ? last_text : text, &last, error) ||
        (factor_text && !parse_whole(arena, parameter, factor_text, &factor, error)) ||
        (step_text && !parse_whole(arena, parameter, step_text, &step, error)))
        return false;
    if (last_text && (last < value || factor < 1 || value * factor + step <= value))
        return set_error(error, "the range from %s does not rise", text);
    while (value <= last) {
        if (!add_value(arena, parameter, value, sweep, error))
            return false;
        value = value * factor + step;
    }
    return true;
}

bool sweep_parse(Arena *arena, const Parameter *parameter, const char *values, Numbers *sweep, Error *error) {
    *sweep = (Numbers){0};
    for (char *item = arena_text(arena, values), *rest = NULL; item; item = rest) {
        rest = split(item, ",");
        if (!add_range(arena, parameter, item, sweep, error))
            return false;
    }
    return true;
}

const char *parameter_values(const Settings *settings, const Parameter *parameter) {
    const char *by_effort[] = {parameter->tiny, parameter->quick, NULL, parameter->thorough};
    const char *values = by_effort[settings->effort] ? by_effort[settings->effort] : parameter->values;
    FOR_EACH (Override, override, settings->overrides)
        if (override->parameter == parameter)
            values = override->values;
    return values;
}

const Probe *probe_named(Arena *arena, ProbeSuite suite, const char *id, Error *error) {
    Suggestion suggestion = {.typed = id};
    FOR_EACH (const Probe, probe, suite)
        if (suggestion_offer(&suggestion, probe->id))
            return probe;
    set_error(error, "there is no probe '%s'%s ('warpgauge list' names them)", id,
              suggestion_hint(arena, &suggestion));
    return NULL;
}

static const Parameter *parameter_named(Arena *arena, const Probe *probe, const char *name, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (const Parameter *parameter = probe->parameters; parameter && parameter->name; parameter++)
        if (suggestion_offer(&suggestion, parameter->name))
            return parameter;
    set_error(error, "%s has no parameter '%s'%s ('warpgauge explain %s' names them)", probe->id, name,
              suggestion_hint(arena, &suggestion), probe->id);
    return NULL;
}

bool settings_override(Arena *arena, Settings *settings, const char *assignment, Error *error) {
    char *id = arena_text(arena, assignment), *values = split(id, "="), *name = split(id, ".");
    if (!values || !name)
        return set_error(error, "--set takes PROBE.PARAMETER=VALUES, such as banks.strides=1,2,4, not '%s'",
                         assignment);
    const Probe *probe = probe_named(arena, settings->suite, id, error);
    const Parameter *parameter = probe ? parameter_named(arena, probe, name, error) : NULL;
    Numbers sweep;
    if (!parameter || !sweep_parse(arena, parameter, values, &sweep, error))
        return set_error(error, "--set %s.%s: %s", id, name, error->message);
    Override *override = LIST_ADD(arena, settings->overrides, ARENA_NEW(arena, Override));
    *override = (Override){parameter, probe, values};
    return true;
}

bool settings_restore(Arena *arena, Settings *settings, const char *overrides, Error *error) {
    for (char *item = arena_text(arena, overrides), *rest = NULL; item; item = rest) {
        rest = split(item, ";");
        if (!settings_override(arena, settings, item, error))
            return false;
    }
    return true;
}

const char *describe_overrides(Arena *arena, const Settings *settings, const Probe *probe) {
    const char *text = NULL, *separator = probe ? " " : ";";
    FOR_EACH (Override, override, settings->overrides) {
        bool in_force = parameter_values(settings, override->parameter) == override->values;
        if (in_force && (!probe || override->probe == probe))
            text = arena_format(arena, "%s%s%s.%s=%s", text ? text : "", text ? separator : "",
                                override->probe->id, override->parameter->name, override->values);
    }
    return text;
}
