/* Reports, and parts of them, to and from JSON. */
#pragma once

#include "host/base/error.h"
#include "host/report/layout.h"

#include <cjson/cJSON.h>

/* Over 50 times a thorough report. */
enum { REPORT_SIZE_LIMIT = 128 << 20 };
/* For any list but one of samples: forty times the longest. Look-ups in a list are linear, so this bounds
 * them. */
enum { REPORT_LIST_LIMIT = 4096 };

/* NULL, with a message that names the file, the place and the cause, for anything but a report of a known
 * version. */
Report *report_load(const char *path, Error *error);
Report *report_parse(const char *name, const char *text, Error *error);

/* Atomic, as file_write is. */
bool report_save(const Report *report, const char *path, Error *error);
/* The text of the file, to be freed. */
char *report_print(const Report *report);

cJSON *object_to_json(const Layout *layout, const void *object);
void *object_from_json(Arena *arena, const Layout *layout, const cJSON *json, Error *error);

/* Prints a command's result to standard output and deletes it. */
void json_emit(cJSON *json);
