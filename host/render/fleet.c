#include "host/render/fleet.h"

#include "host/base/text.h"
#include "host/render/pool.h"
#include "host/render/tables.h"
#include "host/render/wording.h"
#include "host/stats/estimate.h"

#include <math.h>

/* A thousand reports of ninety findings give normal noise about one chance in 5,000 to get this far. */
enum { OUTLIER_DEVIATIONS = 6 };
/* Like devices differ by a few percent through binning and cooling, however steady each one is. */
enum { OUTLIER_PERCENT = 5 };
/* The share of a fleet that must agree on something discrete before the rest counts as odd. */
static const double consensus = 0.75;
/* The standard deviation of normal noise over its median absolute deviation. */
static const double deviation_per_mad = 1.4826;
/* The MAD of a few values is often far too small by chance, so it is taken 1 + (this / n)^2 times. */
static const double shaky_count = 10;

/* What each trial of a fleet says about one thing. */
typedef struct {
    const void **items;
    const RunSummary **summaries;
    size_t count;
} Poll;

static Poll poll_new(Arena *arena, const Fleet *fleet) {
    return (Poll){ARENA_ARRAY(arena, const void *, fleet->summaries.count),
                  ARENA_ARRAY(arena, const RunSummary *, fleet->summaries.count), 0};
}

static void poll_add(Poll *poll, const RunSummary *summary, const void *item) {
    poll->summaries[poll->count] = summary;
    poll->items[poll->count++] = item;
}

/* What most trials say; NULL without a consensus. */
static const void *poll_winner(Poll poll, Alike *alike) {
    const void *winner = NULL;
    double votes = (double)majority_of(poll.items, poll.count, alike, &winner);
    return poll.count >= SMALLEST_FLEET && votes >= consensus * (double)poll.count ? winner : NULL;
}

static Outlier *add_outlier(Arena *arena, Fleet *fleet, const RunSummary *summary, const char *id,
                            const char *shown, const char *typical) {
    Outlier *outlier = LIST_ADD(arena, fleet->outliers, ARENA_NEW(arena, Outlier));
    *outlier = (Outlier){
        summary,    id, id, NAN, NAN, NULL, shown, typical, arena_format(arena, "%s, not %s", shown, typical),
        TONE_UNSURE};
    return outlier;
}

static bool texts_alike(const void *a, const void *b) {
    return text_equal(a, b);
}

static void judge_trait(Arena *arena, Fleet *fleet, const char *id, Trait *trait) {
    Poll poll = poll_new(arena, fleet);
    FOR_EACH (RunSummary, summary, fleet->summaries)
        poll_add(&poll, summary, text_or(trait(arena, &summary->outcome), "unknown"));
    const char *usual = poll_winner(poll, texts_alike);
    for (size_t i = 0; usual && i < poll.count; i++)
        if (!text_equal(poll.items[i], usual))
            add_outlier(arena, fleet, poll.summaries[i], id, poll.items[i], usual);
}

static void judge_probes(const ReportSet *set, Fleet *fleet) {
    FOR_EACH (RunSummary, summary, fleet->summaries)
        FOR_EACH (ProbeRecord, probe, summary->outcome.probes)
            if (probe_failed(probe) && report_set_rank(set, probe->id, probe->id) >= 0) {
                Outlier *outlier =
                    add_outlier(set->arena, fleet, summary, probe->id, probe_status_names[probe->status], "");
                outlier->difference = "the probe failed";
                outlier->tone = TONE_BAD;
            }
}

static const char *finding_text(Arena *arena, const Finding *finding) {
    return finding->state == MEASURED ? reading_brief(arena, finding_reading(finding), finding->unit)
                                      : finding_state_names[finding->state];
}

static Outlier *add_finding(Arena *arena, Fleet *fleet, const RunSummary *summary, const Finding *own,
                            const Finding *usual) {
    Outlier *outlier =
        add_outlier(arena, fleet, summary, own->id, finding_text(arena, own), finding_text(arena, usual));
    outlier->title = text_or(own->title, own->id);
    outlier->value = own->value, outlier->typical = usual->value, outlier->unit = own->unit;
    return outlier;
}

static bool has_magnitude(const Finding *finding) {
    return finding->state == MEASURED && finding->value > 0;
}

/* Works on logarithms, so that half and double are equally far out. */
static void judge_magnitudes(Arena *arena, Fleet *fleet, Poll poll, double *scratch) {
    Numbers logs = {scratch, 0};
    for (size_t i = 0; i < poll.count; i++)
        if (has_magnitude(poll.items[i]))
            logs.values[logs.count++] = log(((const Finding *)poll.items[i])->value);
    if (logs.count < SMALLEST_FLEET)
        return;
    double centre = estimate_median(logs.values, logs.count).value, count = (double)logs.count;
    for (size_t i = 0; i < logs.count; i++)
        logs.values[i] = fabs(logs.values[i] - centre);
    double deviation = estimate_median(logs.values, logs.count).value * deviation_per_mad *
                       (1 + pow(shaky_count / count, 2));
    double reach = fmax(OUTLIER_DEVIATIONS * deviation, log1p(OUTLIER_PERCENT / 100.0));
    for (size_t i = 0; i < poll.count; i++) {
        const Finding *own = poll.items[i];
        Finding usual = {.value = exp(centre), .low = NAN, .high = NAN, .unit = own->unit};
        /* Its whole interval must lie beyond the reach. */
        bool above = has_magnitude(own) && fmin(own->low, own->value) > exp(centre + reach);
        bool below = has_magnitude(own) && fmax(own->high, own->value) < exp(centre - reach);
        if (!above && !below)
            continue;
        Outlier *outlier = add_finding(arena, fleet, poll.summaries[i], own, &usual);
        bool better = above == (own->better == BETTER_HIGHER), directed = own->better != BETTER_NEITHER;
        outlier->difference = arena_format(arena, "%.0f%% %s%s", fabs(own->value / usual.value - 1) * 100,
                                           above ? "higher" : "lower",
                                           !directed ? ""
                                           : better  ? ", better"
                                                     : ", worse");
        outlier->tone = directed && !better ? TONE_BAD : TONE_UNSURE;
    }
}

/* An undetermined finding is noise, not evidence, so it has no vote. */
static void find_outliers_of(Arena *arena, Fleet *fleet, const Finding *wanted) {
    Arena *scratch = arena_new();
    Poll poll = poll_new(scratch, fleet);
    FOR_EACH (RunSummary, summary, fleet->summaries) {
        const Finding *own = report_finding(&summary->outcome, wanted->id);
        if (own && own->state != UNDETERMINED && text_equal(own->unit, wanted->unit))
            poll_add(&poll, summary, own);
    }
    const Finding *usual = poll_winner(poll, findings_alike);
    for (size_t i = 0; usual && i < poll.count; i++)
        if (!findings_alike(poll.items[i], usual))
            add_finding(arena, fleet, poll.summaries[i], poll.items[i], usual)->tone = TONE_BAD;
    if (!wanted->discrete)
        judge_magnitudes(arena, fleet, poll, ARENA_ARRAY(scratch, double, poll.count));
    arena_free(scratch);
}

static void sort_by_trial(Arena *arena, Fleet *fleet) {
    Fleet found = *fleet;
    fleet->outliers.items = NULL, fleet->outliers.count = 0;
    FOR_EACH (RunSummary, summary, fleet->summaries) {
        size_t before = fleet->outliers.count;
        FOR_EACH (Outlier, outlier, found.outliers)
            if (outlier->summary == summary)
                LIST_ADD(arena, fleet->outliers, outlier);
        fleet->odd_trials += fleet->outliers.count > before;
    }
}

static Fleet *fleet_for(Arena *arena, Fleets *fleets, const Report *outcome) {
    const char *label = marked_label(arena, outcome->device.name, &outcome->device);
    FOR_EACH (Fleet, fleet, *fleets) {
        const Report *first = &fleet->summaries.items[0]->outcome;
        if (device_same(&first->device, &outcome->device) && first->run.effort == outcome->run.effort)
            return fleet;
    }
    Fleet *added = ARENA_NEW(arena, Fleet);
    added->label = label;
    FOR_EACH (Fleet, fleet, *fleets)
        if (text_equal(fleet->label, label))
            added->label =
                arena_format(arena, "%s, %s, %s", label, text_or(outcome->device.platform, "no platform"),
                             effort_names[outcome->run.effort]);
    return LIST_ADD(arena, *fleets, added);
}

Fleets report_set_fleets(const ReportSet *set) {
    Arena *arena = set->arena;
    Fleets fleets = {0};
    FOR_EACH (RunSummary, summary, set->summaries) {
        Fleet *fleet = fleet_for(arena, &fleets, &summary->outcome);
        LIST_ADD(arena, fleet->summaries, summary);
    }
    Findings findings = report_set_findings(set);
    FOR_EACH (Fleet, fleet, fleets) {
        if (fleet->summaries.count < SMALLEST_FLEET)
            continue;
        judge_trait(arena, fleet, "driver", driver_trait);
        judge_trait(arena, fleet, "compute units", units_trait);
        judge_probes(set, fleet);
        FOR_EACH (const Finding, finding, findings)
            find_outliers_of(arena, fleet, finding);
        sort_by_trial(arena, fleet);
    }
    return fleets;
}

const char *trial_name(Arena *arena, const Fleet *fleet, const RunSummary *summary) {
    const char *host = summary->outcome.device.host;
    if (!host)
        return summary->path;
    FOR_EACH (RunSummary, other, fleet->summaries)
        if (other != summary && text_equal(other->outcome.device.host, host))
            return arena_format(arena, "%s (%s)", host, summary->path);
    return host;
}

Table *fleet_table(Arena *arena, Fleets fleets) {
    bool mixed = fleets.count > 1;
    Table *table = table_new(arena);
    table_add_column(table, "Outlier", COLUMN_PROSE);
    table_add_column(table, "Parameter", COLUMN_PROSE);
    table_add_column(table, "Value", COLUMN_NUMBERS);
    table_add_column(table, "Typical", COLUMN_NUMBERS);
    table_add_column(table, "Difference", COLUMN_WORDS);
    FOR_EACH (Fleet, fleet, fleets)
        FOR_EACH (Outlier, outlier, fleet->outliers) {
            const char *name = trial_name(arena, fleet, outlier->summary);
            Cell *cells = table_add_row(table, NULL, NULL);
            cells[0].text =
                arena_format(arena, "%s%s%s%s", name, mixed ? ", " : "", mixed ? fleet->label : "",
                             outlier->summary->outcome.run.disturbed ? " (disturbed)" : "");
            cells[1].text = outlier->title;
            cells[2].text = outlier->shown;
            cells[3].text = outlier->shown_typical;
            bool restates =
                text_starts_with(outlier->difference, arena_format(arena, "%s, not", outlier->shown));
            cells[4] = (Cell){.text = restates ? "different" : outlier->difference, .tone = outlier->tone};
        }
    return table;
}

Texts fleet_paragraphs(Arena *arena, Fleets fleets) {
    Texts paragraphs = {0};
    FOR_EACH (Fleet, fleet, fleets) {
        size_t count = fleet->summaries.count, odd = fleet->odd_trials;
        const char *judgement =
            count < SMALLEST_FLEET ? "too few to judge"
            : odd                  ? arena_format(arena, "of which %zu stand%s out", odd, odd == 1 ? "s" : "")
                                   : "of which none stands out";
        LIST_ADD(arena, paragraphs,
                 arena_format(arena, "%s: %zu report%s, %s.", fleet->label, count, count == 1 ? "" : "s",
                              judgement));
    }
    LIST_ADD(
        arena, paragraphs,
        arena_format(arena,
                     "A figure stands out if its whole interval is more than %d robust standard deviations "
                     "(more in a small fleet) and %d%% from the median of at least %d like devices. So does "
                     "a failed probe, and a driver or an exact parameter unlike that of most.",
                     OUTLIER_DEVIATIONS, OUTLIER_PERCENT, SMALLEST_FLEET));
    return paragraphs;
}
