/* What job_file.c and variants.c share while they read a job's JSON. A function that fails sets the reader's
 * error to a phrase, and its callers say where in the job that was. */
#pragma once

#include "host/kernel/job.h"

#include <cjson/cJSON.h>

typedef struct {
    Arena *arena;
    Error *error;
    KernelJob *job;
} JobReader;

/* Keys are matched whatever their case. A value whose key is missing or null is left alone. */
const cJSON *job_member(const cJSON *object, const char *key);
/* Fails unless it is an object in which no key repeats, and whose keys are among any `keys` given. */
bool check_keys(const JobReader *reader, const cJSON *object, const char *const *keys);
bool require_key(const JobReader *reader, const cJSON *object, const char *key);
bool read_text_key(const JobReader *reader, const cJSON *object, const char *key, const char **text);
bool read_amount_key(const JobReader *reader, const cJSON *object, const char *key, double *amount);
bool read_flag_key(const JobReader *reader, const cJSON *object, const char *key, int *flag);
/* Gives the path from the current folder. */
bool read_path_key(const JobReader *reader, const cJSON *object, const char *key, const char **path);
/* Fails unless the name can stand in an id and on a line of output. */
bool check_name(const JobReader *reader, const char *name);
/* Reads the file that the key "source" names, unless the job has it already. */
bool read_source_key(const JobReader *reader, const cJSON *object, const JobSource **source);
/* Adds the files that a source includes to the job, so that its hash covers them. It looks beside the source
 * and the job, and in the folders of -I options. The compiler complains of one that is missing. */
void add_included_files(const JobReader *reader, const JobSource *source, const char *options);
