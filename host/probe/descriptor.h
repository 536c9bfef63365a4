/* What a probe tells the host about itself: its sweeps, findings, claims, dependencies and functions. */
#pragma once

#include "host/probe/claim.h"

typedef struct Bench Bench;

/* A sweep of whole numbers that the user can replace with --set PROBE.NAME=VALUES.
 * Values are separated by commas: "8", "32 KiB", a range "1..8", with a step "0..64+8" or a factor
 * "1..128*2". */
typedef struct {
    const char *name, *help;
    const char *unit; /* "B" allows sizes; NULL for a plain number. */
    const char *values;
    const char *tiny, *quick, *thorough; /* The values at those efforts; NULL for the same as `values`. */
    double min, max;                     /* Every value fits a uint32_t. */
    bool powers_of_two;
} Parameter;

/* What one probe measures and others need. profile.h says how they read it. */
typedef enum {
    NO_PROPERTY,
    WARP_WIDTH,
    CACHE_LINE_BYTES,
    CACHE_CAPACITY, /* One finding for each level, in order. */
    TRANSACTION_BYTES,
    RESIDENT_THREADS, /* Per compute unit. */
    PEAK_FP32_RATE,
    DRAM_READ_RATE,
    UNIFIED_MEMORY, /* 1 if the host and the device use the same memory, and 0 if the device has its own. */
    CLOCK_RATE,
    COMPUTE_UNITS, /* It sizes launches, so the probe that provides it runs before all others. */
    /* Only kernel jobs read these. */
    MEMORY_ROOF,
    COMPUTE_ROOF,
    PEAK_FP64_RATE,
    LAUNCH_LATENCY,
    BANK_COUNT,
    REGISTER_FILE,
    LOCAL_MEMORY_BYTES, /* Per compute unit. */
    PROPERTY_COUNT
} Property;

/* Where a finding stands in the documents' table of the kinds of memory. */
typedef enum {
    ROW_NONE,
    ROW_REGISTERS,
    ROW_LOCAL,
    ROW_CONSTANT,
    ROW_TEXTURE,
    ROW_GLOBAL,
    ROW_COUNT
} MemoryRow;
typedef enum { COLUMN_BANDWIDTH, COLUMN_LATENCY, MEMORY_COLUMN_COUNT } MemoryColumn;
typedef struct {
    MemoryRow row;
    MemoryColumn column;
    const char *documented; /* The documents' entry, with their MB/s read as GB/s. */
    const char *as_time;    /* The finding that stands in for one in cycles where the clock is unknown. */
    bool upper_bound;
} MemoryCell;

/* Where a finding stands in the summary's memory hierarchy. Rows come in order of `depth`, from 1. */
typedef enum { LEVEL_SIZE, LEVEL_TIME, LEVEL_CYCLES, LEVEL_RATE, LEVEL_COLUMN_COUNT } LevelColumn;
enum { LOCAL_DEPTH = 1, DRAM_DEPTH = 10 };
#define CACHE_DEPTH(level) (2 * (level)) /* This leaves a row after each, for a far partition. */
typedef struct {
    unsigned depth;
    LevelColumn column;
    const char *name; /* Of the row; the finding's title if there is none. */
} LevelCell;

typedef struct {
    const char *id, *title;
    const char *unit; /* This and `kind` are given together, as IN_BYTES or the like. */
    QuantityKind kind;
    Better better; /* Only an efficiency needs it: a rate or a latency has its direction by its unit. */
    bool discrete; /* It is an exact parameter, which noise can hide but not shift. */
    bool per_compute_unit; /* It rests on the count of compute units. */
    bool host_timed;       /* It always comes from the host's clock, and so varies with the host. */
    bool optional;         /* It is left out of the report unless the analysis sets it. */
    Property provides;     /* What it tells the other probes, if anything. */
    const char *reported;  /* The key in Device.reported to show beside it, if any. */
    double documented;     /* The documents' figure, if any. */
    unsigned headline;     /* Its rank among the headline findings, from 1; 0 if it is not one. */
    MemoryCell memory;
    LevelCell level;
} FindingSpec;

enum { MAX_NEEDS = 4 };

typedef struct Probe {
    const char *id, *title;
    const char *question; /* One sentence. */
    const char *method;   /* One paragraph: the experiment, and how the findings follow. */
    /* Each table ends with a zeroed row. `parameters` and `claims` may be NULL. */
    const Parameter *parameters;
    const FindingSpec *findings;
    const ClaimSpec *claims;
    /* Optional: one more finding, which only feeds the device profile. Users never see it. */
    const FindingSpec *internal;
    /* The properties that its analysis reads. The probes that provide them are analysed first. */
    Property needs[MAX_NEEDS];
    bool counts_registers; /* Whether it builds with COUNT_REGISTERS. */
    bool only_if_named;    /* It takes minutes, so it is in no default run and has no default deadline. */
    /* Runs in a worker, and describes the points. */
    void (*measure)(Bench *bench);
    /* The rest are pure functions of the report, called only if the probe ended ok. `infer` sets the findings
     * from the samples. */
    void (*infer)(const Analysis *analysis);
    /* Optional: sets findings that are computed from others, once the confidence stage has passed those. */
    void (*derive)(const Analysis *analysis);
    /* Optional: sets each point's `predicted` and gives advice, once all probes have their findings. */
    void (*predict)(const Analysis *analysis);
} Probe;

static inline bool probe_needs(const Probe *probe, Property property) {
    for (size_t i = 0; i < MAX_NEEDS && probe->needs[i] != NO_PROPERTY; i++)
        if (probe->needs[i] == property)
            return true;
    return false;
}

static inline bool probe_provides(const Probe *probe, Property property) {
    for (const FindingSpec *spec = probe->findings; spec->id; spec++)
        if (spec->provides == property)
            return true;
    return probe->internal && probe->internal->provides == property;
}
