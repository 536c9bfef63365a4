/* Files compiled into the binary by the scripts in scripts/cmake/. */
#pragma once

#include <stddef.h>

/* The text of a file, by its path in the source tree, such as "kernels/banks.cl"; NULL if there is none. */
const char *embedded_file(const char *path);

extern const char warpgauge_version[], warpgauge_commit[];

/* A shared library, whose size is 0 if it was not built, and the path of the Oclgrind that it is for. */
extern const unsigned char oclgrind_plugin[];
extern const size_t oclgrind_plugin_size;
extern const char oclgrind_library[];
