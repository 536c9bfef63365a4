#include "host/analysis/acceptance.h"

#include "host/analysis/condition.h"
#include "host/analysis/reported.h"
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
    Suggestion id; /* Every known id is offered to this, until one is the expectation's. */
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
        return set_error(check->error, "%.100s takes '=' or '!=' and one of: %s", check->id.typed,
                         words_joined(check->arena, names));
    return conclude(check, relation == IS ? actual == wanted : actual != wanted && decided, names[actual],
                    reason);
}

static bool unknown_id(const Check *check, const char *kind) {
    return set_error(check->error, "unknown %s '%.100s'%s", kind, check->id.typed,
                     suggestion_hint(check->arena, &check->id));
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

static bool check_probe(Check *check) {
    const ProbeRecord *record = report_probe(check->report, check->id.typed);
    if (record)
        return check_word(check, probe_status_names, (int)record->status, true, record->reason);
    FOR_EACH (const Probe, probe, check->suite)
        if (suggestion_offer(&check->id, probe->id))
            return check_word(check, probe_status_names, PROBE_NOT_RUN, false, NULL) &&
                   conclude_unmeasured(check, probe);
    return unknown_id(check, "probe");
}

static bool check_claim(Check *check) {
    FOR_EACH (Claim, claim, check->report->claims)
        if (suggestion_offer(&check->id, claim->id))
            return check_word(check, verdict_names, (int)claim->verdict,
                              claim->verdict == AGREES || claim->verdict == DIFFERS, claim->reason);
    FOR_EACH (const Probe, probe, check->suite)
        for (const ClaimSpec *spec = probe->claims; spec && spec->id; spec++)
            if (suggestion_offer(&check->id, spec->id))
                return check_word(check, verdict_names, UNTESTED, false, NULL) &&
                       conclude_unmeasured(check, probe);
    return unknown_id(check, "claim");
}

static bool check_number(const Check *check, const Finding *figure) {
    const char *found = format_precisely(check->arena, figure->value, figure->unit);
    if (text_mentions(check->expectation->value, "reported"))
        found = arena_format(check->arena, "%s, and the driver reports %s", found,
                             isnan(figure->reported)
                                 ? "nothing"
                                 : format_precisely(check->arena, figure->reported, figure->unit));
    Accepted accepted;
    if (!condition_read(check->arena, check->expectation, figure, &accepted, check->error))
        return false;
    Relation relation = check->expectation->relation;
    *check->result =
        (Acceptance){condition_met(relation, accepted, figure->value), found,
                     condition_text(check->arena, relation, accepted, figure->unit), accepted.warnings};
    return true;
}

/* Returns the key of the driver's figure that stands beside a finding, or NULL. */
static const char *reported_key(ProbeSuite suite, const char *id) {
    const FindingSpec *spec = suite_finding(suite, id);
    return spec ? spec->reported : NULL;
}

/* Decides "= reported" and "!= reported" for an exact parameter, which the driver may count in its own way.
 */
static bool check_against_driver(const Check *check, const Finding *finding) {
    Agreement agreement =
        agreement_with_driver(&check->report->device, reported_key(check->suite, finding->id), finding);
    const char *why = finding->value == finding->reported && agreement.agrees ? NULL : agreement.why;
    const char *found = arena_format(
        check->arena, "%s, and the driver reports %s%s%s",
        finding->state == MEASURED ? format_precisely(check->arena, finding->value, finding->unit)
                                   : finding_state_names[finding->state],
        format_precisely(check->arena, finding->reported, finding->unit), why ? ", " : "", why ? why : "");
    return conclude(check, agreement.agrees == (check->expectation->relation == IS), found,
                    finding->state == MEASURED ? NULL : finding->reason);
}

static bool check_finding(Check *check) {
    bool names_state = word_index(finding_state_names, check->expectation->value) >= 0;
    Relation relation = check->expectation->relation;
    bool against_driver = (relation == IS || relation == IS_NOT) &&
                          text_equal_ignoring_case(check->expectation->value, "reported");
    /* A condition is read even if there is no value, so that a mistake in it shows on every device. */
    FOR_EACH (Finding, finding, check->report->findings) {
        if (!suggestion_offer(&check->id, finding->id) &&
            !text_equal_ignoring_case(check->id.typed, finding->id))
            continue;
        bool measured = finding->state == MEASURED;
        bool decided = measured || (finding->state == ABSENT && relation == IS);
        if (against_driver && finding->discrete && decided && !isnan(finding->reported))
            return check_against_driver(check, finding);
        if (!names_state)
            return check_number(check, finding) &&
                   (measured || conclude(check, false, finding_state_names[finding->state], finding->reason));
        return check_word(check, finding_state_names, (int)finding->state, finding->state != UNDETERMINED,
                          finding->reason) &&
               (!measured || conclude(check, check->result->met,
                                      format_precisely(check->arena, finding->value, finding->unit), NULL));
    }
    FOR_EACH (const Probe, probe, check->suite)
        for (const FindingSpec *spec = probe->findings; spec->id; spec++)
            if (suggestion_offer(&check->id, spec->id))
                return (names_state || check_number(check, &(Finding){.value = NAN,
                                                                      .unit = spec->unit,
                                                                      .reported = NAN,
                                                                      .discrete = spec->discrete})) &&
                       conclude_unmeasured(check, probe);
    return unknown_id(check, "finding");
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
                                    : text_equal_ignoring_case(text, expectation->value) == (relation == IS);
    return conclude(check, met, text, NULL);
}

/* A key's ending gives its unit, as in "global_bytes". */
static bool check_key_number(const Check *check, const char *key, double value) {
    const char *unit = text_ends_with(key, "_bytes") ? "B" : text_ends_with(key, "_hz") ? "Hz" : "";
    return check_number(check, &(Finding){.value = value, .unit = unit, .reported = NAN, .discrete = true});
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
        return check_key_number(check, field->key, *(const double *)member);
    default:
        return set_error(check->error, "%.100s is not a single value", check->id.typed);
    }
}

/* `section` is one of the report's objects, such as "device". */
static bool check_key(Check *check, const Field *section) {
    static const char tags[] = "run.tags.";
    if (text_starts_with(check->id.typed, tags)) {
        const char *value = NULL;
        FOR_EACH (Tag, tag, check->report->run.tags)
            value = text_equal_ignoring_case(tag->key, check->id.typed + strlen(tags)) ? tag->value : value;
        return check_text(check, value);
    }
    for (size_t i = 0; i < section->layout->field_count; i++) {
        const Field *field = &section->layout->fields[i];
        if (suggestion_offer(&check->id, arena_format(check->arena, "%s.%s", section->key, field->key)))
            return check_field(check, field, (const char *)check->report + section->offset + field->offset);
    }
    return unknown_id(check, "key");
}

bool expectation_check(Arena *arena, ProbeSuite suite, const Report *report, const Expectation *expectation,
                       Acceptance *result, Error *error) {
    Check check = {arena, suite, report, expectation, result, error, {.typed = expectation->id}};
    *result = (Acceptance){0};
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
    return check_finding(&check);
}
