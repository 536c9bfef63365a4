/* Files compiled into the binary by scripts/cmake/Embed.cmake. */
#pragma once

/* The text of a file, by its path in the source tree, such as "kernels/banks.cl"; NULL if there is none. */
const char *embedded_file(const char *path);

extern const char warpgauge_version[], warpgauge_commit[];
