/* Finds the fastest of several ways to do the same work, such as vector widths or numbers of chains.
 *
 * The best of many noisy figures is too high, so a search only picks a winner. The figure comes from
 * launching that winner again, in a series of its own (ROLE_PEAK). */
#pragma once

#include "host/probe/series.h"

typedef struct {
    Launch launch;
    const Point *point;
} Candidate;

typedef struct {
    Series *series;
    LIST_OF(Candidate) candidates;
} Search;

/* Adds a ROLE_SEARCH series of rates, in `unit`. */
Search *search_begin(Bench *bench, const char *id, const char *title, const char *unit);
/* The launch is copied, but not its warm_up or context. The label is kept. */
void search_add(Bench *bench, Search *search, const char *label, Launch launch);

/* The fastest candidate so far, or the first if none could run: measuring that one records why. Samples ALL
 * waiting points of the probe first, so ask for every winner before adding the points that should be paired.
 * More candidates may be added afterwards. The search must have at least one. */
const Candidate *search_winner(Bench *bench, const Search *search);

/* Like search_winner, after a further round among the best three. Candidates that were sampled at different
 * times met different noise, and this compares them side by side. */
const Candidate *search_final(Bench *bench, const Search *search);
