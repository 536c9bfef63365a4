/* The probes' own detectors, on a curve that another tool measured. */
#include "host/base/text.h"
#include "host/cli/command.h"
#include "host/report/curve_file.h"
#include "host/report/json.h"
#include "host/report/units.h"
#include "host/stats/fetch.h"
#include "host/stats/levels.h"
#include "host/stats/period.h"
#include "host/stats/saturation.h"

#include <math.h>

/* A detector's answer in both forms; the option picks the one that is printed. */
typedef struct {
    Arena *arena;
    cJSON *json;
    Words lines;
    Detection detection;
    const char *reason;
} Answer;

static void say(Answer *answer, const char *format, ...) PRINTF_LIKE(2);
static void say(Answer *answer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LIST_ADD(answer->arena, answer->lines, arena_vformat(answer->arena, format, arguments));
    va_end(arguments);
}

/* Detectors give 0 for what a curve does not show. */
static void add_known(cJSON *json, const char *key, double value) {
    cJSON_AddItemToObject(json, key, value > 0 ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

static const char *size_text(const Answer *answer, double bytes) {
    return format_quantity(answer->arena, bytes, "B");
}

static const char *y_text(const Answer *answer, const CurveFile *file, double y) {
    return arena_format(answer->arena, y >= 1000 ? "%.0f%s%s" : "%.4g%s%s", y, *file->y_unit ? " " : "",
                        file->y_unit);
}

static void say_level(Answer *answer, const CurveFile *file, const Levels *found, size_t index) {
    const Level *level = &found->levels[index];
    const char *latency = y_text(answer, file, level->latency);
    if (level->capacity > 0)
        say(answer, "level %zu: %s, latency %s (the rise spans %s to %s)", index + 1,
            size_text(answer, level->capacity), latency, size_text(answer, level->rise_from),
            size_text(answer, level->rise_to));
    else
        say(answer, "%s: latency %s%s", index > 0 ? "beyond" : "no step", latency,
            found->last_reached ? "" : " (not the final plateau)");
}

static void infer_levels(const CurveFile *file, Answer *answer) {
    Levels found = detect_levels(file->curve);
    cJSON *levels = cJSON_AddArrayToObject(answer->json, "levels");
    for (size_t i = 0; i < found.count; i++) {
        const Level *level = &found.levels[i];
        cJSON *json = cJSON_CreateObject();
        add_known(json, "capacity", level->capacity > 100 ? round(level->capacity) : level->capacity);
        add_known(json, "latency", level->latency);
        add_known(json, "rise_from", level->rise_from);
        add_known(json, "rise_to", level->rise_to);
        add_known(json, "latency_low", level->latency_low);
        add_known(json, "latency_high", level->latency_high);
        cJSON_AddItemToArray(levels, json);
        say_level(answer, file, &found, i);
    }
    cJSON_AddBoolToObject(answer->json, "last_plateau_reached", found.last_reached);
    answer->detection = found.detection;
    answer->reason = found.reason;
}

static void infer_fetch(const CurveFile *file, Answer *answer) {
    Fetch found = detect_fetch(file->curve);
    add_known(answer->json, "fetch_bytes", found.stride);
    if (found.detection == DETECTED)
        say(answer, "fetch size: %s", size_text(answer, found.stride));
    answer->detection = found.detection;
    answer->reason = found.reason;
}

static void infer_banks(const CurveFile *file, Answer *answer) {
    Period found = detect_period(file->curve);
    add_known(answer->json, "period", found.period);
    if (found.detection == DETECTED)
        say(answer, "period: %g (%.3gx the cost of an odd stride)", found.period, found.peak / found.floor);
    answer->detection = found.detection;
    answer->reason = found.reason;
}

static void infer_saturation(const CurveFile *file, Answer *answer) {
    Saturation found = detect_saturation(file->curve);
    add_known(answer->json, "peak", found.peak);
    add_known(answer->json, "saturates_at", found.saturates_at);
    if (found.peak > 0)
        say(answer, "peak: %s, at %.10g", y_text(answer, file, found.peak), found.peak_at);
    if (found.detection == DETECTED)
        say(answer, "saturates at: %.10g", found.saturates_at);
    answer->detection = found.detection;
    answer->reason = found.reason;
}

typedef struct {
    const char *name;
    void (*infer)(const CurveFile *file, Answer *answer);
} Detector;

static const Detector detectors[] = {{"levels", infer_levels},
                                     {"fetch", infer_fetch},
                                     {"banks", infer_banks},
                                     {"saturation", infer_saturation}};

static const Detector *find_detector(Arena *arena, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(detectors); i++) {
        if (text_equal(detectors[i].name, name))
            return &detectors[i];
        suggestion_offer(&suggestion, detectors[i].name);
    }
    notify("infer finds levels, fetch, banks or saturation, not '%s'%s", name,
           suggestion_hint(arena, &suggestion));
    return NULL;
}

static void print_answer(Answer *answer, bool as_json) {
    static const FindingState states[] = {
        [DETECTED] = MEASURED, [NOT_PRESENT] = ABSENT, [NOT_CLEAR] = UNDETERMINED};
    const char *state = finding_state_names[states[answer->detection]];
    if (as_json) {
        cJSON_AddStringToObject(answer->json, "state", state);
        cJSON_AddStringToObject(answer->json, "reason", answer->reason);
        json_emit(answer->json);
        return;
    }
    cJSON_Delete(answer->json);
    say(answer, "%s: %s", state, answer->reason);
    FOR_EACH (const char, line, answer->lines)
        text_print_line(stdout, line);
}

static ExitStatus run_infer(const Arguments *arguments) {
    const Detector *detector = find_detector(arguments->arena, arguments->operands.items[0]);
    if (!detector)
        return EXIT_USAGE;
    const char *path = arguments->operands.items[1];
    CurveFile file = {.x_column = argument_text(arguments, "x", NULL),
                      .y_column = argument_text(arguments, "y", NULL)};
    Error error;
    if (!curve_file_load(arguments->arena, path, &file, &error))
        return complain(EXIT_USAGE, "%s", error.message);
    FOR_EACH (const char, notice, file.notices)
        notify("%s: %s", path, notice);
    Answer answer = {.arena = arguments->arena, .json = must_allocate(cJSON_CreateObject())};
    detector->infer(&file, &answer);
    print_answer(&answer, argument_given(arguments, "json"));
    return EXIT_DONE;
}

static const Option options[] = {
    {"x", "COLUMN", "The column of x, by name or number. The default is the first."},
    {"y", "COLUMN", "The column of y, by name or number. The default is the second."},
    {"json", NULL, "Print JSON, with null for what the curve does not show."},
    {0},
};

const Command infer_command = {
    .name = "infer",
    .operands = "levels|fetch|banks|saturation CURVE.csv",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Find hardware parameters in a curve from any tool",
    .details =
        "'levels' reads latency against footprint and finds the caches. 'fetch' reads cost against stride "
        "in bytes and finds the fetch size. 'banks' reads cost against stride in elements and finds the "
        "period. 'saturation' reads throughput against threads and finds the peak and the knee. The file "
        "'-' is standard input.",
    .options = options,
    .run = run_infer,
};
