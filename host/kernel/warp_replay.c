/* Lanes that part at a branch run one path after the other, and meet again at its immediate post-dominator.
 * The graph for that is made of the steps that the work-items took. */
#include "host/kernel/warp_replay.h"

#include "host/base/text.h"
#include "host/report/layout.h"

#include <stdlib.h>
#include <string.h>

/* The post-dominators take the square of the sites, in bits. */
enum { MAX_SITES = 1 << 14, BANK_BYTES = 4, SET_WORD_BITS = 64 };

typedef struct Site Site;
struct Site {
    size_t index;
    TraceOperation operation;
    bool is_local;
    LineCount *count; /* NULL if it is not counted. */
    LIST_OF(Site) successors;
    const Site *reconvergence;
};

typedef struct {
    uint64_t address;
    uint32_t site, size;
} Step;

typedef struct {
    Step *steps;
    size_t count, capacity, replayed;
} Lane;

struct WarpReplay {
    TraceReceiver receiver;
    Arena *arena;
    WarpModel model;
    LIST_OF(Site) sites;
    Site end; /* Where every work-item goes last. */
    LIST_OF(Lane) lanes;
    LineCounts counts;
    const char *error;
};

/* ---- Recording ---- */

static void report_error(void *context, const char *message) {
    WarpReplay *replay = context;
    if (!replay->error)
        replay->error = text_cleaned(replay->arena, message);
}

static LineCount *count_of(WarpReplay *replay, const TraceSite *site) {
    LineOperation first = site->is_local ? LINE_LOCAL_LOAD : LINE_GLOBAL_LOAD;
    LineOperation operation = site->operation == TRACE_BRANCH ? LINE_BRANCH : first + site->operation;
    const char *folder_end = strrchr(site->file, '/');
    const char *file = text_cleaned(replay->arena, folder_end ? folder_end + 1 : site->file);
    FOR_EACH (LineCount, known, replay->counts)
        if (known->line == site->line && known->operation == operation && text_equal(known->file, file))
            return known;
    LineCount *count = LIST_ADD(replay->arena, replay->counts, layout_new(replay->arena, &line_count_layout));
    count->file = file;
    count->line = site->line;
    count->operation = operation;
    count->requests = 0;
    if (operation == LINE_BRANCH)
        count->divergent_branches = 0;
    else if (site->is_local)
        count->bank_conflicts = 0;
    else
        count->transactions = count->min_transactions = 0;
    return count;
}

static void add_site(void *context, const TraceSite *site) {
    WarpReplay *replay = context;
    Site added = {replay->sites.count, site->operation, site->is_local,
                  site->operation == TRACE_JUMP ? NULL : count_of(replay, site)};
    LIST_ADD_COPY(replay->arena, replay->sites, added);
    if (replay->sites.count > MAX_SITES || replay->counts.count > MAX_SITES / 4)
        report_error(replay, "the kernel has too many branches and accesses to replay");
}

static void add_step(void *context, size_t work_item, uint32_t site, uint64_t address, uint32_t size) {
    WarpReplay *replay = context;
    while (replay->lanes.count <= work_item)
        LIST_ADD(replay->arena, replay->lanes, ARENA_NEW(replay->arena, Lane));
    Lane *lane = replay->lanes.items[work_item];
    if (lane->count == lane->capacity) {
        lane->capacity = 2 * lane->capacity + 16;
        lane->steps = must_allocate(realloc(lane->steps, lane->capacity * sizeof(Step)));
    }
    lane->steps[lane->count++] = (Step){address, site, size};
}

/* ---- Where lanes meet again ---- */

static Site *site_at(WarpReplay *replay, const Lane *lane, size_t step) {
    return step < lane->count ? replay->sites.items[lane->steps[step].site] : &replay->end;
}

static void add_edges(WarpReplay *replay, const Lane *lane) {
    for (size_t step = 0; step < lane->count; step++) {
        Site *from = site_at(replay, lane, step), *to = site_at(replay, lane, step + 1);
        bool known = false;
        FOR_EACH (Site, successor, from->successors)
            known |= successor == to;
        if (!known)
            LIST_ADD(replay->arena, from->successors, to);
    }
}

static bool set_has(const uint64_t *set, size_t index) {
    return set[index / SET_WORD_BITS] >> index % SET_WORD_BITS & 1;
}

/* A site's post-dominators are itself and those that all its successors share. The end has an empty set. */
static bool narrow_set(const Site *site, uint64_t *sets, size_t words) {
    bool changed = false;
    for (size_t word = 0; word < words; word++) {
        uint64_t shared = UINT64_MAX, *own = &sets[site->index * words + word];
        FOR_EACH (Site, successor, site->successors)
            shared &= sets[successor->index * words + word];
        if (word == site->index / SET_WORD_BITS)
            shared |= (uint64_t)1 << site->index % SET_WORD_BITS;
        changed |= *own != shared;
        *own = shared;
    }
    return changed;
}

static void find_reconvergence(WarpReplay *replay) {
    size_t count = replay->end.index = replay->sites.count, words = count / SET_WORD_BITS + 1;
    uint64_t *sets = must_allocate(calloc((count + 1) * words, sizeof *sets));
    memset(sets, 0xFF, count * words * sizeof *sets);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = count; i-- > 0;)
            changed |= narrow_set(replay->sites.items[i], sets, words);
    }
    /* The post-dominators form a chain, and the nearest is followed by all the others. */
    FOR_EACH (Site, site, replay->sites) {
        site->reconvergence = &replay->end;
        for (size_t i = 0; site->successors.count > 1 && i < count; i++)
            if (i != site->index && set_has(sets + site->index * words, i) &&
                (site->reconvergence == &replay->end ||
                 set_has(sets + i * words, site->reconvergence->index)))
                site->reconvergence = replay->sites.items[i];
    }
    free(sets);
}

/* ---- One request of a warp ---- */

static const Step *next_step(const Lane *lane) {
    return &lane->steps[lane->replayed];
}

static int by_address(const void *a, const void *b) {
    uint64_t first = next_step(*(Lane *const *)a)->address, second = next_step(*(Lane *const *)b)->address;
    return (first > second) - (first < second);
}

/* Counts the aligned blocks that the lanes touch, which must be in order of address. If `each_lane_pays`, a
 * block counts for every lane. `per_bank`, if given, receives the count for each of the banks. */
static double blocks_touched(Lane **lanes, size_t count, uint64_t bytes, bool each_lane_pays,
                             double *per_bank, uint64_t banks) {
    uint64_t untouched = 0, blocks = 0;
    for (size_t i = 0; i < count; i++) {
        const Step *step = next_step(lanes[i]);
        uint64_t first = step->address / bytes, end = (step->address + step->size + bytes - 1) / bytes;
        first = first < untouched && !each_lane_pays ? untouched : first;
        for (uint64_t block = first; per_bank && block < end; block++)
            per_bank[block % banks]++;
        blocks += end > first ? end - first : 0;
        untouched = end > untouched ? end : untouched;
    }
    return (double)blocks;
}

/* Lanes that read or write one word share it, but atomic operations on it take turns. */
static double bank_conflicts(const WarpModel *model, const Site *site, Lane **lanes, size_t count) {
    size_t banks = (size_t)model->banks;
    double *per_bank = must_allocate(calloc(banks, sizeof *per_bank)), passes = 0;
    double words = blocks_touched(lanes, count, BANK_BYTES, site->operation == TRACE_ATOMIC, per_bank, banks);
    for (size_t bank = 0; bank < banks; bank++)
        passes = fmax(passes, per_bank[bank]);
    free(per_bank);
    return passes - ceil(words / model->banks);
}

static void count_access(const WarpModel *model, const Site *site, Lane **lanes, size_t count) {
    qsort(lanes, count, sizeof(Lane *), by_address);
    if (site->is_local) {
        site->count->bank_conflicts += bank_conflicts(model, site, lanes, count);
        return;
    }
    site->count->transactions +=
        blocks_touched(lanes, count, (uint64_t)model->transaction_bytes, false, NULL, 0);
    site->count->min_transactions +=
        ceil(blocks_touched(lanes, count, 1, false, NULL, 0) / model->transaction_bytes);
}

/* ---- Lock step ---- */

static Site *next_site(WarpReplay *replay, const Lane *lane) {
    return site_at(replay, lane, lane->replayed);
}

/* Moves the lanes that go where the first one goes to the front, and returns their number. */
static size_t gather_companions(WarpReplay *replay, Lane **lanes, size_t count) {
    size_t gathered = 1;
    for (size_t i = 1; i < count; i++)
        if (next_site(replay, lanes[i]) == next_site(replay, lanes[0])) {
            Lane *companion = lanes[i];
            lanes[i] = lanes[gathered];
            lanes[gathered++] = companion;
        }
    return gathered;
}

/* The lanes are all at one site. Each call within this one has fewer of them, which bounds the depth. */
static void run_until(WarpReplay *replay, Lane **lanes, size_t count, const Site *stop) {
    for (const Site *site; (site = next_site(replay, lanes[0])) != stop && site != &replay->end;) {
        if (site->operation <= TRACE_ATOMIC)
            count_access(&replay->model, site, lanes, count);
        for (size_t i = 0; i < count; i++)
            lanes[i]->replayed++;
        bool diverges = gather_companions(replay, lanes, count) < count;
        if (site->count)
            site->count->requests++;
        if (site->operation == TRACE_BRANCH)
            site->count->divergent_branches += diverges;
        for (size_t first = 0, together; diverges && first < count; first += together) {
            together = gather_companions(replay, lanes + first, count - first);
            run_until(replay, lanes + first, together, site->reconvergence);
        }
    }
}

static void end_work_group(void *context) {
    WarpReplay *replay = context;
    size_t width = (size_t)replay->model.warp_width, work_items = replay->error ? 0 : replay->lanes.count;
    for (size_t i = 0; i < work_items; i++)
        add_edges(replay, replay->lanes.items[i]);
    if (work_items > 0)
        find_reconvergence(replay);
    for (size_t first = 0; first < work_items; first += width)
        run_until(replay, replay->lanes.items + first, smaller_size(width, work_items - first), &replay->end);
    FOR_EACH (Lane, lane, replay->lanes)
        free(lane->steps);
    replay->lanes = (WarpReplay){0}.lanes;
}

/* ---- The result ---- */

WarpReplay *replay_new(Arena *arena, WarpModel model) {
    WarpReplay *replay = ARENA_NEW(arena, WarpReplay);
    *replay = (WarpReplay){{replay, add_site, add_step, end_work_group, report_error}, arena, model};
    return replay;
}

const TraceReceiver *replay_receiver(WarpReplay *replay) {
    return &replay->receiver;
}

static int by_place(const void *a, const void *b) {
    const LineCount *first = *(LineCount *const *)a, *second = *(LineCount *const *)b;
    int order = strcmp(first->file, second->file);
    order = order ? order : (first->line > second->line) - (first->line < second->line);
    return order ? order : (int)first->operation - (int)second->operation;
}

bool replay_counts(WarpReplay *replay, LineCounts *counts, Error *error) {
    if (replay->error)
        return set_error(error, "%s", replay->error);
    if (replay->counts.count == 0)
        return set_error(error, "the kernel has no branch, and no access to global or local memory");
    *counts = replay->counts;
    qsort(counts->items, counts->count, sizeof(LineCount *), by_place);
    return true;
}
