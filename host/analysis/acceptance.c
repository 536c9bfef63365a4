#include "host/analysis/acceptance.h"

#include "host/analysis/condition.h"
#include "host/base/text.h"
#include "host/report/layout.h"
#include "host/report/units.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    ProbeSuite suite;
    const Report *report;
    const Expectation *expectation;
    Acceptance *result;
    Error *error;
} Check;

/* Each function here returns false if the expectation itself is wrong, and otherwise sets the result. */
static bool conclude(const Check *check, bool met, const char *found, const char *reason) {
    check->result->met = met;
    check->result->found = reason && !met ? arena_format(check->arena, "%s: %s", found, reason) : found;
    return true;
}

/* Compares the expected word with names[actual]. A result that is not `decided`, such as an inconclusive
 * verdict, cannot meet "!=". */
static bool check_word(const Check *check, const char *const *names, int actual, bool decided,
                       const char *reason) {
    Relation relation = check->expectation->relation;
    int wanted = word_index(names, check->expectation->value);
    if (wanted < 0 || (relation != IS && relation != IS_NOT))
        return set_error(check->error, "%.100s takes '=' or '!=' and one of: %s", check->expectation->id,
                         words_joined(check->arena, names));
    return conclude(check, relation == IS ? actual == wanted : actual != wanted && decided, names[actual],
                    reason);
}

static bool unknown_id(const Check *check, const char *kind, const Suggestion *suggestion) {
    return set_error(check->error, "unknown %s '%.100s'%s", kind, check->expectation->id,
                     suggestion_hint(check->arena, suggestion));
}

/* Fails an expectation about an id that `probe` declares but the report lacks. */
static bool conclude_unmeasured(const Check *check, const Probe *probe) {
    const ProbeRecord *record = report_probe(check->report, probe->id);
    if (record && record->status == PROBE_OK)
        return conclude(check, false, "nothing",
                        arena_format(check->arena, "the probe %s did not report it", probe->id));
    const char *status = record ? probe_status_names[record->status] : "not in the report";
    return conclude(check, false,
                    arena_format(check->arena, "nothing, as the probe %s is %s", probe->id, status),
                    record ? record->reason : NULL);
}

static bool check_probe(const Check *check) {
    const ProbeRecord *record = report_probe(check->report, check->expectation->id);
    if (record)
        return check_word(check, probe_status_names, (int)record->status, true, record->reason);
    Suggestion suggestion = {.typed = check->expectation->id};
    FOR_EACH (const Probe, probe, check->suite)
        if (suggestion_offer(&suggestion, probe->id))
            return check_word(check, probe_status_names, PROBE_NOT_RUN, false, NULL) &&
                   conclude_unmeasured(check, probe);
    return unknown_id(check, "probe", &suggestion);
}

static bool check_claim(const Check *check) {
    Suggestion suggestion = {.typed = check->expectation->id};
    FOR_EACH (Claim, claim, check->report->claims)
        if (suggestion_offer(&suggestion, claim->id))
            return check_word(check, verdict_names, (int)claim->verdict,
                              claim->verdict == AGREES || claim->verdict == DIFFERS, claim->reason);
    FOR_EACH (const Probe, probe, check->suite)
        for (const ClaimSpec *spec = probe->claims; spec && spec->id; spec++)
            if (suggestion_offer(&suggestion, spec->id))
                return check_word(check, verdict_names, UNTESTED, false, NULL) &&
                       conclude_unmeasured(check, probe);
    return unknown_id(check, "claim", &suggestion);
}

/* Gives six digits, so that a near miss does not print as the bound itself. */
static const char *precise(Arena *arena, double value, const char *unit) {
    Scale scale = scale_for(value, unit);
    const char *gap = *scale.name && !text_equal(unit, "ratio") ? " " : "";
    return isnan(value) ? "unknown" : arena_format(arena, "%.6g%s%s", value / scale.divisor, gap, scale.name);
}

static bool check_number(const Check *check, double value, TestedQuantity quantity) {
    Condition condition;
    if (!condition_parse(check->arena, check->expectation, quantity, &condition, check->error))
        return false;
    const char *found = precise(check->arena, value, quantity.unit);
    if (text_mentions(check->expectation->value, "reported"))
        found = arena_format(
            check->arena, "%s, and the driver reports %s", found,
            isnan(quantity.reported) ? "nothing" : precise(check->arena, quantity.reported, quantity.unit));
    return conclude(check, condition_holds(condition, value), found, NULL);
}

static bool check_finding(const Check *check, const Finding *finding) {
    const char *state = finding_state_names[finding->state];
    bool measured = finding->state == MEASURED;
    if (word_index(finding_state_names, check->expectation->value) >= 0)
        return check_word(check, finding_state_names, (int)finding->state, finding->state != UNDETERMINED,
                          finding->reason) &&
               (!measured || conclude(check, check->result->met,
                                      precise(check->arena, finding->value, finding->unit), NULL));
    /* The condition is read even without a value, so that a mistake in it shows on every device. */
    return check_number(check, finding->value,
                        (TestedQuantity){finding->unit, finding->reported, finding->discrete}) &&
           (measured || conclude(check, false, state, finding->reason));
}

static bool check_finding_id(const Check *check) {
    Suggestion suggestion = {.typed = check->expectation->id};
    FOR_EACH (Finding, finding, check->report->findings)
        if (suggestion_offer(&suggestion, finding->id))
            return check_finding(check, finding);
    FOR_EACH (const Probe, probe, check->suite)
        for (const FindingSpec *spec = probe->findings; spec->id; spec++)
            if (suggestion_offer(&suggestion, spec->id))
                return (word_index(finding_state_names, check->expectation->value) >= 0 ||
                        check_number(check, NAN, (TestedQuantity){spec->unit, NAN, spec->discrete})) &&
                       conclude_unmeasured(check, probe);
    return unknown_id(check, "finding", &suggestion);
}

static bool check_text(const Check *check, const char *text) {
    const Expectation *expectation = check->expectation;
    Relation relation = expectation->relation;
    if (relation != IS && relation != IS_NOT && relation != CONTAINS)
        return set_error(check->error, "%.100s is text, so it takes '=', '!=' or 'contains'",
                         expectation->id);
    if (!text)
        return conclude(check, false, "unknown", NULL);
    bool met = relation == CONTAINS
                   ? text_mentions(text, expectation->value)
                   : (text_equal_ignoring_case(text, expectation->value)) == (relation == IS);
    return conclude(check, met, text, NULL);
}

/* A key's ending gives its unit, as in "global_bytes". */
static const char *unit_of_key(const char *key) {
    const char *ending = strrchr(key, '_');
    return text_equal(ending, "_bytes") ? "B" : text_equal(ending, "_hz") ? "Hz" : "";
}

static bool check_field(const Check *check, const Field *field, const void *member) {
    static const char *const truth_names[] = {"false", "true", NULL};
    switch (field->type) {
    case FIELD_TEXT:
        return check_text(check, *(const char *const *)member);
    case FIELD_CHOICE:
        /* A simulator's report gives the class that it imitates, which must not pass for hardware. */
        return check_word(check, field->names, *(const int *)member, true, NULL) &&
               (member != &check->report->device.class || !check->report->device.simulated ||
                conclude(check, false, "a simulated device", NULL));
    case FIELD_FLAG:
        return check_word(check, truth_names, *(const bool *)member, true, NULL);
    case FIELD_NUMBER:
        return check_number(check, *(const double *)member,
                            (TestedQuantity){unit_of_key(field->key), NAN, true});
    default:
        return set_error(check->error, "%.100s is not a single value", check->expectation->id);
    }
}

/* `section` is one of the report's objects, such as "device". */
static bool check_key(const Check *check, const Field *section) {
    Suggestion suggestion = {.typed = check->expectation->id};
    for (size_t i = 0; i < section->layout->field_count; i++) {
        const Field *field = &section->layout->fields[i];
        if (suggestion_offer(&suggestion, arena_format(check->arena, "%s.%s", section->key, field->key)))
            return check_field(check, field, (const char *)check->report + section->offset + field->offset);
    }
    return unknown_id(check, "key", &suggestion);
}

bool expectation_check(Arena *arena, ProbeSuite suite, const Report *report, const Expectation *expectation,
                       Acceptance *result, Error *error) {
    Check check = {arena, suite, report, expectation, result, error};
    if (expectation->target == ABOUT_PROBE)
        return check_probe(&check);
    if (expectation->target == ABOUT_CLAIM)
        return check_claim(&check);
    for (size_t i = 0; i < report_layout.field_count; i++) {
        const Field *section = &report_layout.fields[i];
        if (section->type == FIELD_OBJECT && text_starts_with(expectation->id, section->key) &&
            expectation->id[strlen(section->key)] == '.')
            return check_key(&check, section);
    }
    return check_finding_id(&check);
}
