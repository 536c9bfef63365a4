/* Finds this program's own file, so that it can be started again. */
#pragma once

/* main calls this first. The file is held open from then on, so replacing or removing it does no harm. */
void executable_remember(const char *started_as);
/* Replaces this process by a new start of the program with three arguments. It returns only on failure, with
 * errno set. */
void executable_restart(const char *first, const char *second, const char *third);
