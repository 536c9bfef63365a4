/* The link probes' real sequences on a driver that works in host memory, and can be made to cheat. */
#include "host/base/text.h"
#include "tests/support/null_driver.h"
#include "tests/support/world.h"

#include <math.h>
#include <string.h>

enum { RUNS = 3, OPERATION_NS = 10000, MEMORY_LIMIT = 1 << 20 };

typedef enum { ALL, NOTHING, NOT_THE_START, NOT_THE_END, ONLY_THE_ENDS } Share;
typedef enum { TRUE_TIMES, NO_TIMES, ZERO_TIMES, SHORT_TIMES, LONG_TIMES, REVERSED_TIMES } Times;

/* Cheating begins with each sequence's second run, so that the first leaves good data behind. */
static struct {
    OperationKind kind;
    Share share;
    Times times;
    bool active, fired;
} cheat;

static Arena *arena;
static size_t allocated, cheats, timelines;

static Memory *allocate(Session *session, MemoryKind place, size_t bytes, void **host) {
    (void)session, (void)place;
    allocated += bytes;
    return *host = arena_alloc(arena, bytes, 1);
}

/* Only timed commands cheat, not those that carry the sentinels. */
static void move(const Operation *operation, bool timed, void *to, const void *from, size_t bytes,
                 uint32_t added) {
    Share share = timed && cheat.active && operation->kind == cheat.kind ? cheat.share : ALL;
    for (size_t i = 0, words = bytes / sizeof(uint32_t); i < words; i++) {
        bool start = i == 0, end = i + 1 == words;
        bool skipped = share == NOTHING || (share == NOT_THE_START && start) ||
                       (share == NOT_THE_END && end) || (share == ONLY_THE_ENDS && !start && !end);
        cheat.fired |= skipped;
        if (!skipped)
            ((uint32_t *)to)[i] = ((const uint32_t *)from)[i] + added;
    }
}

static void perform(Operation *operation, bool timed) {
    size_t bytes = operation->bytes;
    if (operation->kind == OPERATION_KERNEL) {
        const Arg *args = operation->dispatch->args;
        uint32_t steps = bytes == sizeof(uint32_t) ? 1 : 4; /* The kernels count and process. */
        move(operation, timed, args[0].buffer->memory, args[2].buffer->memory, bytes, steps * args[1].number);
        return;
    }
    char *memory = (char *)operation->memory + operation->offset;
    if (operation->kind == OPERATION_MAP_TO_READ || operation->kind == OPERATION_MAP_TO_WRITE)
        operation->host = arena_alloc(arena, bytes, 1);
    if (operation->kind == OPERATION_COPY)
        move(operation, timed, (char *)operation->target + operation->target_offset, memory, bytes, 0);
    else if (operation->kind == OPERATION_WRITE || operation->kind == OPERATION_UNMAP)
        move(operation, timed, memory, operation->host, bytes, 0);
    else
        move(operation, timed, operation->host, memory, bytes, 0);
}

static Timing timing; /* A batch is the timed one if its time goes here. */

static bool submit(Session *session, QueueSet queues, Operation *operations, size_t count, double *wall_ns) {
    (void)session, (void)queues;
    const double scales[] = {1, NAN, 0, 1.0 / 42, 42, -1};
    for (size_t i = 0; i < count; i++) {
        perform(&operations[i], wall_ns == &timing.host_ns);
        operations[i].start_ns = scales[cheat.times] * OPERATION_NS * (double)i;
        operations[i].end_ns = scales[cheat.times] * OPERATION_NS * (double)(i + 1);
    }
    *wall_ns = OPERATION_NS * (double)count;
    return true;
}

static void run_measurements(ProbeRun *probe_run, Measurements measurements, const void *context) {
    (void)context;
    FOR_EACH (Measurement, measurement, measurements) {
        for (int run = 0; run < RUNS && measurement->sequence; run++) {

            cheat.active = run > 0;
            cheat.fired = false;
            bool right = measurement_run(measurement, 1, &timing);
            ck_assert_msg(right == !cheat.fired, "%s at %g: '%s'", measurement->series->id,
                          measurement->point->x, probe_run->error.message);
            ck_assert(right || probe_run->error.kind == ERROR_WRONG_OUTPUT);
            ck_assert(right || text_mentions(probe_run->error.message, "reported success, but"));
            cheats += cheat.fired;
        }
        timelines += measurement->point->timeline.count > 0;
        numbers_add(probe_run->arena, &measurement->point->samples_ns, 1);
    }
}

static const ProbeRecord *run_probe(const char *id) {
    Driver driver = null_driver;
    driver.allocate = allocate;
    driver.submit = submit;
    Run settings = {.effort = EFFORT_TINY, .max_memory_bytes = MEMORY_LIMIT};
    Job job = {.target.device = large_gpu(), .settings = settings, .probe = suite_probe(all_probes, id)};
    arena = arena ? arena : arena_new();
    allocated = 0;
    const ProbeRecord *record = run_planted(arena, &driver, &job, run_measurements, NULL);
    ck_assert_int_eq(record->status, PROBE_OK);
    return record;
}

static const OperationKind kinds[] = {OPERATION_WRITE,       OPERATION_READ,  OPERATION_COPY,
                                      OPERATION_MAP_TO_READ, OPERATION_UNMAP, OPERATION_KERNEL};

START_TEST(work_left_undone_is_always_caught) {
    cheat.kind = kinds[_i];
    for (cheat.share = NOTHING; cheat.share <= ONLY_THE_ENDS; cheat.share++) {
        cheats = 0;
        run_probe("transfer");
        run_probe("overlap");
        run_probe("launch");
        ck_assert_uint_gt(cheats, 0);
    }
}

START_TEST(host_memory_counts_against_the_limit) {
    const Series *series = probe_series(run_probe("transfer"), "upload_pinned");
    ck_assert_uint_gt(allocated, MEMORY_LIMIT / 2);
    ck_assert_uint_le(allocated, MEMORY_LIMIT);
    ck_assert(text_mentions(series_point(series, MEMORY_LIMIT)->reason, "allow only 256 KiB"));
}

START_TEST(true_event_times_make_a_timeline) {
    const Point *point = series_point(probe_series(run_probe("overlap"), "pinned"), 2);
    const char *const stages[] = {"upload", "kernel", "download"};
    const int queues[] = {0, 1, 0, 1, 2, 2};
    ck_assert_uint_eq(point->timeline.count, COUNT_OF(queues));
    for (size_t i = 0; i < point->timeline.count; i++) {
        const Span *span = point->timeline.items[i];
        ck_assert_str_eq(span->stage, stages[queues[i]]);
        ck_assert_double_eq(span->queue, queues[i]);
        ck_assert_double_eq(span->end_ns, (double)(i + 1) * OPERATION_NS);
    }
}

START_TEST(false_event_times_make_none) {
    cheat.times = (Times)_i;
    run_probe("overlap");
    ck_assert_uint_eq(timelines, 0);
}

static void be_honest(void) {
    memset(&cheat, 0, sizeof cheat);
    timelines = 0;
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, be_honest, NULL);
    tcase_add_loop_test(tests, work_left_undone_is_always_caught, 0, COUNT_OF(kinds));
    tcase_add_test(tests, host_memory_counts_against_the_limit);
    tcase_add_test(tests, true_event_times_make_a_timeline);
    tcase_add_loop_test(tests, false_event_times_make_none, NO_TIMES, REVERSED_TIMES + 1);
}
