/* This process's clocks, environment, libraries and signals. */
#pragma once

#include "host/base/error.h"

/* Nanoseconds from an arbitrary origin, on a clock that never jumps. */
double monotonic_ns(void);
/* The present time in UTC, in a strftime format. */
const char *time_stamp(Arena *arena, const char *format);
/* Returns "unknown" if the system gives no name. */
const char *host_name(Arena *arena);

void environment_set(const char *name, const char *value);
/* Loads a shared library into this process, which runs the library's code. It is never unloaded. */
bool library_loads(const char *name, Error *error);
/* Loads a library likewise and returns one of its functions, which the caller casts to its true type. Returns
 * NULL if either is missing. A `library` of NULL stands for those that the program is linked to. */
typedef void AnyFunction(void);
AnyFunction *library_function(const char *library, const char *name);

/* From now on SIGINT, SIGTERM and SIGHUP only make interrupted() true, which ends any supervised child. */
void catch_interrupts(void);
bool interrupted(void);
