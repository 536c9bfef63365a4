/* What the probes that compare a pattern with a baseline share. */
#pragma once

#include "host/probe/probe.h"

/* A pattern is free when it costs at most this many times its baseline. Two lanes that take turns cost 2. */
static const double FREE = 1.25;

/* Sets a finding to `slowdown`, or to absent if that is free. `cause` is the subject of the reason. */
void set_slowdown(const Analysis *analysis, const char *id, Estimate slowdown, const char *cause);

/* For two kinds of work, of which the first is the series' baseline and `other` is the second: the time of
 * `both` together over the sum of their times apart. It is 1 if they take turns, and 0.5 at best. */
Estimate share_of_sum(const Analysis *analysis, const char *series, const char *other, const char *both);
/* Whether one of the two is so much shorter that an overlap could not show. */
bool is_unbalanced(const Analysis *analysis, const char *series, const char *other);
