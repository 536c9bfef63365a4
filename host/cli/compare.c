/* The compare command is a gate against earlier runs. */
#include "host/analysis/comparison.h"
#include "host/base/texts.h"
#include "host/cli/command.h"
#include "host/report/json.h"
#include "host/report/units.h"

#include <math.h>

/* This is half of the 10% slowdown that a quiet device should reveal. */
static const double DEFAULT_THRESHOLD_PERCENT = 5;

static const char *result_text(Arena *arena, const char *state, double value, const char *unit) {
    return isnan(value) ? state : format_quantity(arena, value, unit);
}

static const char *percent_text(Arena *arena, double fraction) {
    if (fraction >= 10)
        return ">+999%";
    return arena_format(arena, fabs(fraction) < 0.1 ? "%+.1f%%" : "%+.0f%%", 100 * fraction);
}

static void print_change(Arena *arena, const FindingChange *change) {
    bool has_ratio = !isnan(change->change);
    double noise = change->change < 0 ? change->noise_low : change->noise_high;
    text_print_line(stdout,
                    arena_format(arena, "%-8s %-38s %14s %14s %7s %7s  %s", outcome_names[change->outcome],
                                 change->id,
                                 result_text(arena, change->state_before, change->before, change->unit),
                                 result_text(arena, change->state_after, change->after, change->unit),
                                 has_ratio ? percent_text(arena, change->change) : "",
                                 has_ratio ? percent_text(arena, noise) : "", text_or(change->reason, "")));
}

/* What matters most comes last, where a terminal or a CI log ends. */
static void print_text(Arena *arena, const Comparison *comparison) {
    static const ChangeKind order[] = {CHANGE_SAME, CHANGE_UNCLEAR, CHANGE_BETTER, CHANGE_CHANGED,
                                       CHANGE_WORSE};
    const char *counts = "";
    printf("%-8s %-38s %14s %14s %7s %7s\n", "", "finding", "baseline", "new", "change", "noise");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t count = 0;
        FOR_EACH (FindingChange, change, comparison->findings)
            if (change->outcome == order[i]) {
                print_change(arena, change);
                count++;
            }
        counts = arena_format(arena, "%s%zu %s, ", counts, count, outcome_names[order[i]]);
    }
    FOR_EACH (LostProbe, probe, comparison->lost_probes)
        text_print_line(stdout,
                        arena_format(arena, "%-8s the probe %s worked in a baseline and is now %s%s%s",
                                     "lost", probe->id, probe->status, probe->reason ? ": " : "",
                                     text_or(probe->reason, "")));
    putchar('\n');
    FOR_EACH (const char, note, comparison->notes)
        text_print_line(stdout, arena_format(arena, "Note: %s.", note));
    size_t lost = comparison->lost_probes.count;
    printf("%s: %s%zu probe%s lost.\n", comparison->passed ? "PASSED" : "FAILED", counts, lost,
           lost == 1 ? "" : "s");
}

static void add_text(cJSON *json, const char *key, const char *text) {
    cJSON_AddItemToObject(json, key, text_to_json(text));
}

/* cJSON prints a number that is not finite as null. */
static cJSON *change_to_json(const FindingChange *change) {
    cJSON *json = cJSON_CreateObject();
    add_text(json, "id", change->id);
    add_text(json, "outcome", outcome_names[change->outcome]);
    add_text(json, "baseline_state", change->state_before);
    add_text(json, "new_state", change->state_after);
    cJSON_AddNumberToObject(json, "baseline", change->before);
    cJSON_AddNumberToObject(json, "new", change->after);
    add_text(json, "unit", change->unit);
    cJSON_AddNumberToObject(json, "change", change->change);
    cJSON_AddNumberToObject(json, "noise_low", change->noise_low);
    cJSON_AddNumberToObject(json, "noise_high", change->noise_high);
    add_text(json, "reason", change->reason);
    return json;
}

static void print_json(const Comparison *comparison, double threshold) {
    cJSON *json = must_allocate(cJSON_CreateObject());
    cJSON_AddBoolToObject(json, "passed", comparison->passed);
    cJSON_AddNumberToObject(json, "threshold", threshold);
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    FOR_EACH (FindingChange, change, comparison->findings)
        cJSON_AddItemToArray(findings, change_to_json(change));
    cJSON *probes = cJSON_AddArrayToObject(json, "lost_probes");
    FOR_EACH (LostProbe, probe, comparison->lost_probes) {
        cJSON *item = cJSON_CreateObject();
        add_text(item, "id", probe->id);
        add_text(item, "status", probe->status);
        add_text(item, "reason", probe->reason);
        cJSON_AddItemToArray(probes, item);
    }
    cJSON *notes = cJSON_AddArrayToObject(json, "notes");
    FOR_EACH (const char, note, comparison->notes)
        cJSON_AddItemToArray(notes, cJSON_CreateString(note));
    json_emit(json);
}

/* Against a baseline that holds no result, anything would pass. */
static bool holds_results(const Report *report) {
    FOR_EACH (ProbeRecord, probe, report->probes)
        if (probe->status == PROBE_OK)
            return true;
    return false;
}

static const char *device_text(Arena *arena, const Device *device) {
    return arena_format(arena, "'%s' (%s%s, %s, %s)", device->name, device->simulated ? "simulated " : "",
                        device_class_names[device->class], text_or(device->vendor, "unknown vendor"),
                        text_or(device->platform, "unknown platform"));
}

/* `reports` has room for every operand, and the last is the new report. */
static ExitStatus load_and_compare(const Arguments *arguments, Report **reports) {
    Arena *arena = arguments->arena;
    const char **paths = arguments->operands.items;
    size_t last = arguments->operands.count - 1;
    Error error;
    for (size_t i = 0; i <= last; i++) {
        reports[i] = report_load(paths[i], &error);
        if (!reports[i])
            return complain(EXIT_USAGE, "%s", error.message);
    }
    Baselines baselines = {0};
    for (size_t i = 0; i < last; i++) {
        const Device *then = &reports[i]->device, *now = &reports[last]->device;
        if (!holds_results(reports[i]))
            return complain(EXIT_USAGE, "%s: no probe worked in this run, so it cannot be a baseline",
                            paths[i]);
        if (!device_same(then, now) && !argument_given(arguments, "allow-different-device"))
            return complain(
                EXIT_USAGE,
                "%s is from a different device: %s, not %s; --allow-different-device compares them anyway",
                paths[i], device_text(arena, then), device_text(arena, now));
        if (text_equal(paths[i], paths[last]))
            notify("%s is also among the baselines, where it hides its own regressions", paths[i]);
        LIST_ADD(arena, baselines, reports[i]);
    }
    double threshold = argument_number(arguments, "threshold", DEFAULT_THRESHOLD_PERCENT) / 100;
    Comparison comparison = compare_reports(arena, baselines, reports[last], threshold);
    if (argument_given(arguments, "json"))
        print_json(&comparison, threshold);
    else
        print_text(arena, &comparison);
    return comparison.passed ? EXIT_DONE : EXIT_GATE_FAILED;
}

static ExitStatus run_compare(const Arguments *arguments) {
    Report **reports = ARENA_ARRAY(arguments->arena, Report *, arguments->operands.count);
    ExitStatus status = load_and_compare(arguments, reports);
    for (size_t i = 0; i < arguments->operands.count; i++)
        report_free(reports[i]);
    return status;
}

static const Option options[] = {
    {"threshold", "PERCENT",
     "A change up to this size counts as the same, however quiet the device. The default is 5.", .unit = "%",
     .min = 0, .max = 1000},
    {"allow-different-device", NULL, "Compare reports from different devices instead of refusing."},
    {"json", NULL, "Print JSON."},
    {0},
};

const Command compare_command = {
    .name = "compare",
    .operands = "BASELINE... NEW",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .summary = "Fail if a report is worse than earlier ones",
    .details =
        "Each finding is same, better, worse or unclear, by its direction, the threshold and the noise. "
        "Give three or more baselines from separate runs: they show the noise between runs. The exit "
        "status is 1 if a finding is worse, a discrete parameter has changed, or a probe that worked is now "
        "missing or failed.",
    .options = options,
    .run = run_compare,
};
