/* A simulator runs work-items one by one. This replays their traces as warps in lock step, and counts what
 * each source line would cost. */
#pragma once

#include "host/base/error.h"
#include "host/kernel/limits.h"
#include "host/kernel/trace.h"

typedef struct WarpReplay WarpReplay;

WarpReplay *replay_new(Arena *arena, WarpModel model);
/* It lives as long as the replay's arena. */
const TraceReceiver *replay_receiver(WarpReplay *replay);
/* Gives the counts of the work-groups that have ended, in order of file and line, and without their text. It
 * fails if the simulator reported an error, because the traces may then be cut short. */
bool replay_counts(WarpReplay *replay, LineCounts *counts, Error *error);
