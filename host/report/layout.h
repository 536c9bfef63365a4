/* How the structures of report.h map to JSON: one table each, which drives reading, writing and clearing. */
#pragma once

#include "host/report/report.h"

typedef enum {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_FLAG,
    FIELD_CHOICE,
    FIELD_NUMBERS,
    FIELD_FACTS,
    FIELD_TAGS,
    FIELD_OBJECT,
    FIELD_LIST
} FieldType;

enum {
    REQUIRED = 1, /* Reading fails without it. */
    ALWAYS = 2,   /* Written even when unknown or empty; other fields are then left out. */
    ROUNDED = 4,  /* Derived, so six digits are enough. */
    UNIQUE = 8,   /* The first field of each record in the list is an id, and reading fails if one repeats. */
};

typedef struct Layout Layout;

typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
    unsigned flags;
    const char *const *names; /* FIELD_CHOICE */
    const Layout *layout;     /* FIELD_OBJECT and FIELD_LIST */
} Field;

struct Layout {
    size_t size, extra_offset;
    const Field *fields;
    size_t field_count;
    bool one_line; /* Keeps a report small and a curve readable. */
};

/* Any LIST_OF, whatever it lists. */
typedef LIST_OF(void) AnyList;

extern const Layout report_layout, run_layout, device_layout, probe_layout, point_layout, finding_layout,
    claim_layout, variant_layout, line_count_layout;

/* Sets every number of a zeroed object to unknown. */
void layout_clear(const Layout *layout, void *object);
void *layout_new(Arena *arena, const Layout *layout);
/* Copies an object and all that it points to, except for the keys that this version does not know. */
void *layout_copy(Arena *arena, const Layout *layout, const void *object);
