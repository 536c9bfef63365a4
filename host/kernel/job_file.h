/* Reads a kernel job's file. */
#pragma once

#include "host/kernel/job.h"

/* Reads the job and its sources, but not its data files. It returns NULL, with a message that names the file
 * and the cause, for any mistake that does not lie within one variant. */
KernelJob *job_load(Arena *arena, const char *path, Error *error);
/* The same for the text of the file at `path`. */
KernelJob *job_parse(Arena *arena, const char *path, const char *text, Error *error);
