/* What the processor can do without OpenCL: the reference for `scripts/benchmark peaks`.
 *
 * One pinned thread per core runs vector multiply-adds, reads a buffer that no cache holds, and copies it.
 * Each test is tried in several forms, and its figure is the median of fresh runs of the fastest, as
 * warpgauge's peaks are. Every result is checked. It prints one JSON object, in FLOP/s and B/s.
 *
 * Build: cc -O2 -march=native -ffp-contract=fast -pthread native.c */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for processor affinity

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(float),
    CHAINS = 12,      /* This many cover the latency of two multiply-add pipes, and fit 16 registers. */
    PASSES = 1 << 21, /* A run takes milliseconds, and every value stays a whole number that a float holds. */
    BYTES = 256 << 20, /* This exceeds the last cache, and equals warpgauge's largest transfer. */
    PAGE = 4096,
    MAX_STREAMS = 8,
    BLOCKS = 32, /* A worker's share has this many blocks; streams are faster if they stay within one. */
    SEARCH_RUNS = 2,
    RUNS = 11,
};

typedef struct Worker Worker;
/* Does a worker's share. Returns the work done, or 0 if the result was wrong. */
typedef double (*Workload)(const Worker *worker);

struct Worker {
    pthread_t thread;
    size_t index, core;
    Words *from, *to;
    size_t vectors;
    uint32_t sum; /* The sum of the worker's words in `from`. */
    double work, start, end;
};

static Worker workers[CPU_SETSIZE];
static size_t worker_count;
static pthread_barrier_t together;
static Workload current_workload;
static volatile float one = 1; /* The compiler must not know this value. */

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* ---- The jobs ---- */

static double multiply_add(const Worker *worker) {
    (void)worker;
    Floats factor = (Floats){0} + one, addend = (Floats){0} + one, x[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        x[chain] = addend * (float)chain;
    for (int pass = 0; pass < PASSES; pass++) {
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++)
            x[chain] = x[chain] * factor + addend;
    }
    bool right = true;
    for (int chain = 0; chain < CHAINS; chain++) {
        Floats result = x[chain], expected = (Floats){0} + (float)(PASSES + chain);
        right &= memcmp(&result, &expected, sizeof result) == 0; // NOLINT: whole numbers have one form
    }
    return right ? 2.0 * LANES * CHAINS * PASSES : 0;
}

/* Several streams at once keep more of the core's prefetchers busy. */
static inline __attribute__((always_inline)) double read_streams(const Worker *worker, size_t streams) {
    size_t length = worker->vectors / BLOCKS / streams;
    Words even = {0}, odd = {0};
    for (const Words *block = worker->from; block < worker->from + worker->vectors; block += streams * length)
        for (size_t i = 0; i < length; i += 2) {
#pragma GCC unroll 8
            for (size_t stream = 0; stream < streams; stream++) {
                even += block[stream * length + i];
                odd += block[stream * length + i + 1];
            }
        }
    uint32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += even[lane] + odd[lane];
    return sum == worker->sum ? (double)worker->vectors * VECTOR_BYTES : 0;
}

#define READ_STREAMS(count)                                                                                  \
    static double read_##count(const Worker *worker) {                                                       \
        return read_streams(worker, count);                                                                  \
    }
READ_STREAMS(1)
READ_STREAMS(2)
READ_STREAMS(4)
READ_STREAMS(8)

/* One thread copies everything, as a CPU runtime's transfers do. Bytes count once. */
static double copy(const Worker *worker) {
    size_t vectors = worker->vectors * worker_count;
    if (worker->index == 0) {
        worker->to[vectors - 1][0] = ~worker->from[vectors - 1][0];
        memcpy(worker->to, worker->from, vectors * VECTOR_BYTES);
        if (worker->to[vectors - 1][0] != worker->from[vectors - 1][0])
            return 0;
    }
    return (double)worker->vectors * VECTOR_BYTES;
}

/* The thread that will read a share also fills it, which places it on that thread's memory node. */
static double fill(const Worker *worker) {
    uint32_t word = (uint32_t)worker->index + 1, sum = 0;
    for (size_t i = 0; i < worker->vectors; i++)
        for (int lane = 0; lane < LANES; lane++) {
            word = word * 1664525U + 1013904223U;
            worker->from[i][lane] = word;
            sum += word;
        }
    memset(worker->to, 1, worker->vectors * VECTOR_BYTES);
    workers[worker->index].sum = sum;
    return 1;
}

/* ---- Running them ---- */

static void fail(const char *message) {
    fprintf(stderr, "native: %s\n", message);
    exit(1);
}

static void *work(void *argument) {
    Worker *worker = argument;
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(worker->core, &core);
    pthread_setaffinity_np(pthread_self(), sizeof core, &core);
    pthread_barrier_wait(&together);
    worker->start = now();
    worker->work = current_workload(worker);
    worker->end = now();
    return NULL;
}

/* A run is timed from the first thread's start to the last one's end. */
static double rate_of(Workload workload) {
    current_workload = workload;
    for (size_t i = 0; i < worker_count; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            fail("cannot start a thread");
    double total = 0, start = 0, end = 0;
    for (size_t i = 0; i < worker_count; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].work == 0)
            fail("a test computed a wrong result");
        total += workers[i].work;
        start = i == 0 || workers[i].start < start ? workers[i].start : start;
        end = workers[i].end > end ? workers[i].end : end;
    }
    return total / (end - start);
}

static int compare_rates(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `forms` ends with NULL. */
static double peak_of(const Workload *forms) {
    Workload best = forms[0];
    double best_rate = 0, rates[RUNS];
    for (int run = 0; run < SEARCH_RUNS; run++)
        for (const Workload *form = forms; *form; form++) {
            double rate = rate_of(*form);
            if (rate > best_rate) {
                best = *form;
                best_rate = rate;
            }
        }
    for (int run = 0; run < RUNS; run++)
        rates[run] = rate_of(best);
    qsort(rates, RUNS, sizeof *rates, compare_rates);
    return rates[RUNS / 2];
}

static void share_out(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        fail("cannot find the cores");
    Words *from = aligned_alloc(PAGE, BYTES), *to = aligned_alloc(PAGE, BYTES);
    if (!from || !to)
        fail("out of memory");
    size_t granule = 2 * (size_t)MAX_STREAMS * BLOCKS;
    size_t vectors = BYTES / VECTOR_BYTES / (size_t)CPU_COUNT(&allowed) / granule * granule;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed)) {
            size_t index = worker_count++;
            workers[index] = (Worker){.index = index,
                                      .core = core,
                                      .from = from + index * vectors,
                                      .to = to + index * vectors,
                                      .vectors = vectors};
        }
    pthread_barrier_init(&together, NULL, (unsigned)worker_count);
}

int main(void) {
    share_out();
    rate_of(fill);
    double fp32 = peak_of((Workload[]){multiply_add, NULL});
    double read = peak_of((Workload[]){read_1, read_2, read_4, read_8, NULL});
    double copied = peak_of((Workload[]){copy, NULL});
    printf("{\"threads\": %zu, \"fp32\": %.0f, \"read\": %.0f, \"memcpy\": %.0f}\n", worker_count, fp32, read,
           copied);
    return 0;
}
