/* Where a run's results go: the report, the page beside it, and the summary on the screen. */
#pragma once

#include "host/base/error.h"
#include "host/report/report.h"

typedef struct {
    Arena *arena;
    const char *path;
    bool holds_earlier_file; /* Until the first probe ends, what was there is worth more than an empty report.
                              */
    bool warned;
} Destination;

/* `pattern` with {host} and {device} filled in; the latter becomes, say, "0-nvidia-h100-80gb-hbm3". */
const char *destination_path(Arena *arena, const char *pattern, size_t index, const Device *device);

/* With no path, it takes a name that nothing has, which fails if this folder cannot be written to. */
bool destination_open(Destination *destination, Arena *arena, const char *path, Error *error);
/* A Checkpoint's `save`. A failure is only a warning, because the next try may succeed. */
void destination_checkpoint(void *context, const Report *report);
/* False, after saying why, if the report could not be saved; it then goes to a temporary folder. */
bool destination_finish(Destination *destination, const Report *report, bool quiet);

/* Prints the summary to standard output, in colour if that is a terminal and NO_COLOR is not set. */
void show_summary(const Report *report);
