#include "host/analysis/outliers.h"

#include "host/analysis/vote.h"
#include "host/report/units.h"
#include "host/stats/estimate.h"

#include <math.h>

/* This share of a fleet must agree on something discrete before the rest stands out. */
static const double consensus = 0.75;
/* The standard deviation of normal noise is this multiple of its median absolute deviation (MAD). */
static const double deviation_per_mad = 1.4826;
/* The MAD of n values is often far too small by chance, so it is multiplied by 1 + (small_sample / n)^2. */
static const double small_sample = 10;

/* The logarithms of the figures that were voted on, so that half and double are equally far from a median. */
static Numbers logarithms(Arena *arena, Votes votes) {
    Numbers logs = {0};
    FOR_EACH (const Vote, vote, votes)
        if (finding_is_positive(vote->record))
            numbers_add(arena, &logs, log(((const Finding *)vote->record)->value));
    return logs;
}

/* Returns a finding like `model` that has the median of the figures. */
static const Finding *median_finding(Arena *arena, const Finding *model, Votes votes) {
    Numbers logs = logarithms(arena, votes);
    double median = exp(estimate_median(logs.values, logs.count).value);
    Finding typical = {.state = MEASURED, .value = median, .low = NAN, .high = NAN, .unit = model->unit};
    return arena_copy(arena, &typical, 1, sizeof typical);
}

/* If there is a consensus, each member that votes otherwise gets an outlier. */
static void judge_votes(Arena *arena, Votes votes, OutlierKind kind, const char *id) {
    Votes majority = votes_majority(arena, votes);
    if (votes.count < MIN_FLEET || (double)majority.count < consensus * (double)votes.count)
        return;
    const Vote *usual = majority.items[0];
    const Finding *typical = usual->record;
    if (typical && finding_is_positive(typical) && !typical->discrete)
        typical = median_finding(arena, typical, majority);
    FOR_EACH (const Vote, vote, votes)
        if (!text_equal(vote->choice, usual->choice))
            LIST_ADD_COPY(arena, ((FleetMember *)vote->voter)->outliers,
                          (Outlier){kind, kind == OUTLIER_FINDING, id, vote->choice, usual->choice,
                                    vote->record, typical});
}

static void judge_devices(Arena *arena, Fleet fleet) {
    Votes drivers = {0}, sizes = {0};
    FOR_EACH (FleetMember, member, fleet) {
        const Device *device = &member->run->report.device;
        const char *size = format_quantity(arena, device->compute_units, "compute units");
        LIST_ADD_COPY(arena, drivers, (Vote){text_or(device->driver, "unknown"), .voter = member});
        LIST_ADD_COPY(arena, sizes, (Vote){size, .voter = member});
    }
    judge_votes(arena, drivers, OUTLIER_DEVICE, "driver");
    judge_votes(arena, sizes, OUTLIER_DEVICE, "compute units");
}

static void judge_figures(Arena *arena, Votes votes, const Finding *wanted) {
    Numbers logs = logarithms(arena, votes);
    if (logs.count < MIN_FLEET)
        return;
    const Finding *typical = median_finding(arena, wanted, votes);
    double centre = log(typical->value);
    for (size_t i = 0; i < logs.count; i++)
        logs.values[i] = fabs(logs.values[i] - centre);
    double deviation = estimate_median(logs.values, logs.count).value * deviation_per_mad *
                       (1 + pow(small_sample / (double)logs.count, 2));
    double reach = fmax(OUTLIER_DEVIATIONS * deviation, log1p(OUTLIER_PERCENT / 100.0));
    FOR_EACH (const Vote, vote, votes) {
        const Finding *own = vote->record;
        bool worse = own->better == (own->value > typical->value ? BETTER_LOWER : BETTER_HIGHER);
        /* The figure's whole interval must lie beyond the reach. */
        if (finding_is_positive(own) && (fmin(own->low, own->value) > exp(centre + reach) ||
                                         fmax(own->high, own->value) < exp(centre - reach)))
            LIST_ADD_COPY(arena, ((FleetMember *)vote->voter)->outliers,
                          (Outlier){OUTLIER_FIGURE, worse, own->id, .finding = own, .typical = typical});
    }
}

/* An undetermined finding is noise rather than evidence, so it has no vote. */
static void judge_findings(Arena *arena, Fleet fleet, const Finding *wanted) {
    Votes votes = {0};
    FOR_EACH (FleetMember, member, fleet) {
        const Finding *own = report_finding(&member->run->report, wanted->id);
        if (own && own->state != UNDETERMINED && text_equal(own->unit, wanted->unit))
            LIST_ADD_COPY(arena, votes, (Vote){finding_choice(arena, own), own, member});
    }
    judge_votes(arena, votes, OUTLIER_FINDING, wanted->id);
    if (!wanted->discrete)
        judge_figures(arena, votes, wanted);
}

static Fleet *fleet_for(Arena *arena, Fleets *fleets, const Report *report) {
    FOR_EACH (Fleet, fleet, *fleets) {
        const Report *first = &fleet->items[0]->run->report;
        if (device_same(&first->device, &report->device) && first->run.effort == report->run.effort &&
            text_equal(first->job.name, report->job.name))
            return fleet;
    }
    return LIST_ADD(arena, *fleets, ARENA_NEW(arena, Fleet));
}

Fleets find_outliers(Arena *arena, RunSummaries runs, Texts probes, Findings findings) {
    Fleets fleets = {0};
    FOR_EACH (const RunSummary, run, runs) {
        Fleet *fleet = fleet_for(arena, &fleets, &run->report);
        LIST_ADD_COPY(arena, *fleet, (FleetMember){run});
    }
    FOR_EACH (Fleet, fleet, fleets) {
        if (fleet->count < MIN_FLEET)
            continue;
        judge_devices(arena, *fleet);
        FOR_EACH (FleetMember, member, *fleet)
            FOR_EACH (ProbeRecord, probe, member->run->report.probes)
                if (probe_failed(probe) && texts_contain(probes, probe->id))
                    LIST_ADD_COPY(
                        arena, member->outliers,
                        (Outlier){OUTLIER_PROBE, true, probe->id, probe_status_names[probe->status], ""});
        FOR_EACH (const Finding, finding, findings)
            judge_findings(arena, *fleet, finding);
    }
    return fleets;
}
