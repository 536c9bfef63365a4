#include "bench/common/search.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { FINALISTS = 3 };

Search *search_begin(Bench *bench, const char *id, const char *title, const char *unit) {
    Search *search = ARENA_NEW(bench_arena(bench), Search);
    search->series = rate_series(bench, id, title, CASES, LINEAR_AXIS("rate", unit));
    search->series->role = ROLE_SEARCH;
    return search;
}

void search_add(Bench *bench, Search *search, const char *label, Launch launch) {
    const char *id = bench_text(bench, "candidate_%zu", search->candidates.count + 1);
    Candidate candidate = {launch, bench_case(bench, search->series, id, label, launch)};
    LIST_ADD_COPY(bench_arena(bench), search->candidates, candidate);
}

/* A search takes too few samples for a steady median. Disturbances only add time, so the shortest counts. */
static double best_rate(const Point *point) {
    double rate = 0, overhead_ns = fmax(point->overhead_ns, 0);
    for (size_t i = 0; i < point->samples_ns.count; i++)
        if (point->samples_ns.values[i] > overhead_ns)
            rate = fmax(rate, point->work / (point->samples_ns.values[i] - overhead_ns));
    return rate;
}

const Candidate *search_winner(Bench *bench, const Search *search) {
    assert(search->candidates.count > 0);
    bench_sample(bench);
    const Candidate *winner = search->candidates.items[0];
    FOR_EACH (Candidate, candidate, search->candidates)
        if (best_rate(candidate->point) > best_rate(winner->point))
            winner = candidate;
    return winner;
}

static int faster_first(const void *a, const void *b) {
    double left = best_rate((*(Candidate *const *)a)->point),
           right = best_rate((*(Candidate *const *)b)->point);
    return (left < right) - (left > right);
}

const Candidate *search_final(Bench *bench, const Search *search) {
    const Candidate *winner = search_winner(bench, search);
    size_t count = search->candidates.count, finalists = bench_work(bench, 1, FINALISTS);
    if (finalists == 1 || count <= finalists)
        return winner;
    Candidate **ranked = arena_copy(bench_arena(bench), search->candidates.items, count, sizeof *ranked);
    qsort(ranked, count, sizeof *ranked, faster_first);
    const Series *heats = search->series;
    Search *final =
        search_begin(bench, bench_text(bench, "%s_final", heats->id), heats->title, heats->y.unit);
    for (size_t i = 0; i < finalists; i++)
        search_add(bench, final, ranked[i]->point->label, ranked[i]->launch);
    return search_winner(bench, final);
}
