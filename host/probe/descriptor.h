/* What a probe tells the host about itself: its sweeps, findings, claims and functions. */
#pragma once

#include "host/probe/verdict.h"

typedef struct Analysis Analysis;
typedef struct Bench Bench;

/* A sweep of whole numbers that the user can replace with --set PROBE.NAME=VALUES.
 * Values are separated by commas: "8", "32 KiB", a range "1..8", with a step "0..64+8" or a factor
 * "1..128*2". */
typedef struct {
    const char *name, *help;
    const char *unit; /* "B" allows sizes; NULL for a plain number. */
    const char *values;
    const char *tiny, *quick, *thorough; /* NULL: as `values`. */
    double min, max;
    bool powers_of_two;
} Parameter;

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

typedef struct {
    const char *id, *title, *unit;
    Better better;
    bool discrete;
    bool optional;        /* Left out of the report unless the analysis settles it. */
    const char *reported; /* The key in Device.reported to show beside it, if any. */
    double documented;    /* The documents' figure, if any. */
    unsigned headline;    /* Its rank among the headline findings, from 1; 0 if it is not one. */
    MemoryCell memory;
} FindingSpec;

typedef struct {
    const char *id;
    const char *documents; /* Such as "A, B". */
    const char *scope;     /* "any", a device class, a Device.family, or a link: "pcie3", "nvlink". */
    const char *statement; /* What the document says, mistakes included. */
    const char *correction;
    const char *rule; /* The model and the tolerance, in words. */
    const char *unit; /* Of the predicted and the measured figure. */
    Judgement (*judge)(const Analysis *analysis);
    /* Optional: findings that the measured figure comes from. If it is missing, theirs is the reason. */
    const char *needs[2];
} ClaimSpec;

typedef struct Probe {
    const char *id, *title;
    const char *question; /* One sentence. */
    const char *method;   /* One paragraph: the experiment, and how the findings follow. */
    /* Each table ends with a zeroed row. `parameters` and `claims` may be NULL. */
    const Parameter *parameters;
    const FindingSpec *findings;
    const ClaimSpec *claims;
    /* In a worker: describes the points. */
    void (*measure)(Bench *bench);
    /* The rest are pure functions of the report, called only if the probe ended ok.
     * `infer` settles the findings, blind. `predict` (optional) sets each point's `predicted` and gives
     * advice. */
    void (*infer)(const Analysis *analysis);
    void (*predict)(const Analysis *analysis);
} Probe;
