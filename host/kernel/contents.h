/* What a job's buffers hold before a launch, and the files that say so. */
#pragma once

#include "host/kernel/job.h"

/* Reads the buffer's elements from a raw little-endian file or a NumPy .npy file. It fails unless the file
 * has exactly their count and type. `array` may be NULL, to check the file only. */
bool read_elements(const JobBuffer *buffer, const char *path, void *array, Error *error);
/* Writes the buffer's first contents to a zeroed array. Random ones depend only on the seed and its name. */
bool fill_elements(const JobBuffer *buffer, uint64_t seed, void *array, Error *error);
/* Checks every data file of the job. */
bool check_data_files(const KernelJob *job, Error *error);
