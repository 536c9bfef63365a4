/* Reports, and parts of them, to and from JSON. */
#pragma once

#include "host/base/error.h"
#include "host/base/texts.h"
#include "host/report/layout.h"

#include <cjson/cJSON.h>

/* This is over 50 times the size of a thorough report. */
enum { REPORT_SIZE_LIMIT = 128 << 20 };
/* cJSON takes about 100 bytes for each value, so their count bounds memory. A report nests 9 deep. */
enum { REPORT_VALUE_LIMIT = 5000000, REPORT_DEPTH_LIMIT = 64 };
/* Look-ups are linear, so every list except one of samples is limited, to forty times the longest. */
enum { REPORT_LIST_LIMIT = 4096 };

/* These return NULL, with a message that names the file, the place and the cause, for anything but a report
 * of a known version in which ids are unique and exactly the measured findings have a value. Each byte that
 * is not UTF-8 is read as a question mark. */
Report *report_load(const char *path, Error *error);
Report *report_parse(const char *name, const char *text, Error *error);

/* Parses a user's file within the limits above. A message gives the line and the column, and a cause that
 * suits the kind of file. The caller deletes `*json`, whatever the result. */
typedef enum { JSON_REPORT, JSON_JOB } JsonFile;
bool json_parse(const char *name, const char *text, JsonFile kind, cJSON **json, Error *error);

/* Whether the file was written as a report, even if it has since been cut short or reformatted. */
bool file_holds_report(const char *path);

/* Replaces the file in one step, as file_write does. */
bool report_save(const Report *report, const char *path, Error *error);
/* Returns the text of the file, for the caller to free. */
char *report_print(const Report *report);

cJSON *text_to_json(const char *text); /* NULL becomes null. */
void json_add_text(cJSON *json, const char *key, const char *text);
cJSON *texts_to_json(Texts texts);
cJSON *tags_to_json(Tags tags);
cJSON *object_to_json(const Layout *layout, const void *object);
void *object_from_json(Arena *arena, const Layout *layout, const cJSON *json, Error *error);

/* Prints a command's result and deletes it. */
void json_emit(FILE *out, cJSON *json);
