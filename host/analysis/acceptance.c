#include "host/analysis/acceptance.h"

#include "host/analysis/condition.h"
#include "host/base/text.h"
#include "host/report/layout.h"
#include "host/report/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    ProbeSuite suite;
    const Report *report;
    const Expectation *expectation;
    Acceptance *result;
    Error *error;
} Check;

static bool conclude(const Check *check, bool met, const char *found, const char *reason) {
    check->result->met = met;
    check->result->found = reason && !met ? arena_format(check->arena, "%s: %s", found, reason) : found;
    return true;
}

static int word_index(const char *const *names, const char *word) {
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], word) == 0)
            return i;
    return -1;
}

/* Checks that the line says "is" or "is not" and one of `names`, and whether `actual` satisfies it. */
static bool match_word(const Check *check, const char *const *names, int actual, bool *met) {
    const Expectation *expectation = check->expectation;
    int wanted = word_index(names, expectation->value);
    if (wanted >= 0 && (expectation->relation == IS || expectation->relation == IS_NOT)) {
        *met = (actual == wanted) == (expectation->relation == IS);
        return true;
    }
    const char *listed = names[0];
    for (int i = 1; names[i]; i++)
        listed = arena_format(check->arena, "%s, %s", listed, names[i]);
    return set_error(check->error, "%.100s takes '=' or '!=' and one of: %s", expectation->id, listed);
}

static bool refuse_unknown(const Check *check, const char *kind, const Suggestion *suggestion) {
    return set_error(check->error, "unknown %s '%.100s'%s", kind, check->expectation->id,
                     suggestion_hint(check->arena, suggestion));
}

/* For an id that warpgauge knows and the report lacks. */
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
    const char *id = check->expectation->id;
    const ProbeRecord *record = report_probe(check->report, id);
    if (!record && !suite_probe(check->suite, id)) {
        Suggestion suggestion = {.typed = id};
        FOR_EACH (const Probe, probe, check->suite)
            suggestion_offer(&suggestion, probe->id);
        return refuse_unknown(check, "probe", &suggestion);
    }
    bool met = false;
    if (!match_word(check, probe_status_names, record ? (int)record->status : -1, &met))
        return false;
    return record ? conclude(check, met, probe_status_names[record->status], record->reason)
                  : conclude_unmeasured(check, suite_probe(check->suite, id));
}

static bool check_missing_claim(const Check *check) {
    Suggestion suggestion = {.typed = check->expectation->id};
    bool met = false;
    FOR_EACH (Claim, other, check->report->claims)
        suggestion_offer(&suggestion, other->id);
    FOR_EACH (const Probe, probe, check->suite)
        for (const ClaimSpec *spec = probe->claims; spec && spec->id; spec++) {
            if (text_equal(spec->id, suggestion.typed))
                return match_word(check, verdict_names, UNTESTED, &met) && conclude_unmeasured(check, probe);
            suggestion_offer(&suggestion, spec->id);
        }
    return refuse_unknown(check, "claim", &suggestion);
}

static bool check_claim(const Check *check) {
    const Claim *claim = report_claim(check->report, check->expectation->id);
    if (!claim)
        return check_missing_claim(check);
    bool met = false;
    bool decided =
        claim->verdict == AGREES || claim->verdict == DIFFERS || check->expectation->relation == IS;
    return match_word(check, verdict_names, (int)claim->verdict, &met) &&
           conclude(check, met && decided, verdict_names[claim->verdict], claim->reason);
}

/* With more digits than a sentence has, so that a near miss does not print as the bound itself. */
static const char *precise(Arena *arena, double value, const char *unit) {
    Scale scale = scale_for(value, unit);
    const char *gap = *scale.name && !text_equal(unit, "ratio") ? " " : "";
    return isnan(value) ? "unknown" : arena_format(arena, "%.6g%s%s", value / scale.divisor, gap, scale.name);
}

static bool check_number(const Check *check, double value, Measure measure) {
    Condition condition;
    if (!condition_parse(check->arena, check->expectation, measure, &condition, check->error))
        return false;
    const char *found = precise(check->arena, value, measure.unit);
    if (text_mentions(check->expectation->value, "reported"))
        found = arena_format(check->arena, "%s, and the driver reports %s", found,
                             isnan(measure.reported) ? "nothing"
                                                     : precise(check->arena, measure.reported, measure.unit));
    return conclude(check, condition_holds(condition, value), found, NULL);
}

static bool names_state(const Check *check) {
    return word_index(finding_state_names, check->expectation->value) >= 0;
}

static bool check_missing_finding(const Check *check) {
    Suggestion suggestion = {.typed = check->expectation->id};
    FOR_EACH (Finding, other, check->report->findings)
        suggestion_offer(&suggestion, other->id);
    FOR_EACH (const Probe, probe, check->suite)
        for (const FindingSpec *spec = probe->findings; spec->id; spec++) {
            if (text_equal(spec->id, suggestion.typed))
                return (names_state(check) ||
                        check_number(check, NAN, (Measure){spec->unit, NAN, spec->discrete})) &&
                       conclude_unmeasured(check, probe);
            suggestion_offer(&suggestion, spec->id);
        }
    return refuse_unknown(check, "finding", &suggestion);
}

static bool check_finding(const Check *check) {
    const Finding *finding = report_finding(check->report, check->expectation->id);
    if (!finding)
        return check_missing_finding(check);
    const char *state = finding_state_names[finding->state];
    bool measured = finding->state == MEASURED;
    if (names_state(check)) {
        bool met = false;
        bool decided = finding->state != UNDETERMINED || check->expectation->relation == IS;
        return match_word(check, finding_state_names, (int)finding->state, &met) &&
               conclude(check, met && decided,
                        measured ? precise(check->arena, finding->value, finding->unit) : state,
                        measured ? NULL : finding->reason);
    }
    /* The condition is read even without a value, so that a mistake in it shows on every device. */
    return check_number(check, finding->value,
                        (Measure){finding->unit, finding->reported, finding->discrete}) &&
           (measured || conclude(check, false, state, finding->reason));
}

static bool check_text(const Check *check, const char *text) {
    const Expectation *expectation = check->expectation;
    Relation relation = expectation->relation;
    if (relation != IS && relation != IS_NOT && relation != CONTAINS)
        return set_error(check->error, "%.100s is text, so it takes '=', '!=' or 'contains'",
                         expectation->id);
    if (!text)
        return conclude(check, false, "unknown", NULL);
    bool met = relation == CONTAINS ? text_mentions(text, expectation->value)
                                    : (strcasecmp(text, expectation->value) == 0) == (relation == IS);
    return conclude(check, met, text, NULL);
}

/* A simulator's report says what the simulator pretends to be, which must not pass for hardware. */
static bool check_choice(const Check *check, const Field *field, int actual) {
    bool met = false;
    if (!match_word(check, field->names, actual, &met))
        return false;
    if (field->names == device_class_names && check->report->device.simulated)
        return conclude(check, false, "a simulated device", NULL);
    return conclude(check, met, field->names[actual], NULL);
}

/* A key's ending gives its unit, as in "global_bytes". */
static const char *unit_of_key(const char *key) {
    const char *ending = strrchr(key, '_');
    return text_equal(ending, "_bytes") ? "B" : text_equal(ending, "_hz") ? "Hz" : "";
}

static bool check_field(const Check *check, const Field *field, const void *member) {
    static const char *const truth_names[] = {"false", "true", NULL};
    bool met = false;
    switch (field->type) {
    case FIELD_TEXT:
        return check_text(check, *(const char *const *)member);
    case FIELD_CHOICE:
        return check_choice(check, field, *(const int *)member);
    case FIELD_FLAG:
        return match_word(check, truth_names, *(const bool *)member, &met) &&
               conclude(check, met, truth_names[*(const bool *)member], NULL);
    case FIELD_NUMBER:
        return check_number(check, *(const double *)member, (Measure){unit_of_key(field->key), NAN, true});
    default:
        return set_error(check->error, "%.100s is not a single value", check->expectation->id);
    }
}

/* `section` is one of the report's objects, such as "device". */
static bool check_key(const Check *check, const Field *section) {
    Suggestion suggestion = {.typed = check->expectation->id};
    for (size_t i = 0; i < section->layout->field_count; i++) {
        const Field *field = &section->layout->fields[i];
        const char *id = arena_format(check->arena, "%s.%s", section->key, field->key);
        if (text_equal(id, check->expectation->id))
            return check_field(check, field, (const char *)check->report + section->offset + field->offset);
        suggestion_offer(&suggestion, id);
    }
    return refuse_unknown(check, "key", &suggestion);
}

bool expectation_check(Arena *arena, ProbeSuite suite, const Report *report, const Expectation *expectation,
                       Acceptance *result, Error *error) {
    Check check = {arena, suite, report, expectation, result, error};
    if (expectation->subject == ABOUT_PROBE)
        return check_probe(&check);
    if (expectation->subject == ABOUT_CLAIM)
        return check_claim(&check);
    for (size_t i = 0; i < report_layout.field_count; i++) {
        const Field *section = &report_layout.fields[i];
        if (section->type == FIELD_OBJECT && text_starts_with(expectation->id, section->key) &&
            expectation->id[strlen(section->key)] == '.')
            return check_key(&check, section);
    }
    return check_finding(&check);
}
