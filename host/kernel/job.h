/* A kernel job: the user's variants of one computation, as docs/kernels.md describes their file. */
#pragma once

#include "host/base/texts.h"
#include "host/kernel/element.h"
#include "host/report/report.h"

enum { MAX_VARIANTS = 256, MAX_VARIANT_ARGS = 64, MAX_DIMENSIONS = 3, MAX_CHUNKS = 256 };

typedef enum { FILL_ZERO, FILL_RANDOM, FILL_INDEX, FILL_CONSTANT, FILL_FILE } Fill;

typedef struct {
    const char *name;
    size_t index; /* Its place in the job. */
    const ElementType *type;
    size_t count;
    Fill fill;
    double low, high;            /* The range of FILL_RANDOM. */
    double constant;             /* The value of FILL_CONSTANT, and 0 for FILL_ZERO. */
    const char *file, *expected; /* Paths from the current folder, or NULL. */
    bool output;                 /* Whether it is compared. */
} JobBuffer;
typedef LIST_OF(JobBuffer) JobBuffers;

static inline size_t job_buffer_bytes(const JobBuffer *buffer) {
    return buffer->count * buffer->type->size;
}

/* It is a buffer, a scalar, or else local memory. */
typedef struct {
    const JobBuffer *buffer;
    const ElementType *scalar;
    double value; /* The scalar, or the bytes of local memory. */
} JobArgument;

typedef struct {
    const char *path, *folder; /* From the current folder. The folder ends with a slash. */
    const char *name;          /* Without any folder. */
    const char *text;
} JobSource;

typedef struct {
    /* Unless its status is PROBE_NOT_RUN, the job describes it wrongly, and the other members are incomplete.
     */
    VariantRecord *record;
    const char *written_name; /* Its name in the file, without what a sweep adds. */
    const JobSource *source;
    LIST_OF(JobArgument) arguments;
    JobBuffers buffers;            /* Those among the arguments, each once. */
    JobBuffers uploads, downloads; /* Those of them whose transfers are timed. */
} JobVariant;

typedef struct {
    const char *path, *name, *description;
    const char *hash; /* Of the job's text and its sources. */
    double tolerance;
    bool marks_outputs; /* If not, every buffer counts as one. */
    JobBuffers buffers;
    LIST_OF(JobSource) sources;   /* With the files that they include, as far as those were found. */
    LIST_OF(JobVariant) variants; /* With the sweeps expanded. */
} KernelJob;

/* Whether the word occurs anywhere in the sources, comments included. */
bool job_mentions(const KernelJob *job, const char *word);
bool buffers_contain(JobBuffers buffers, const JobBuffer *buffer);
/* A sweep is meant to try what may not fit, so such a variant is skipped, and any other one fails. */
ProbeStatus status_if_unfit(const JobVariant *variant);
/* The work-items of a work-group, or NAN if the driver chooses. */
double variant_group_size(const VariantRecord *variant);
