/* A device can run slowly for seconds on end: a card throttles, or a virtual machine's cores are moved onto
 * one. The samples of a peak then agree with one another, and are all too low. Only the rest of the run shows
 * it. */
#pragma once

#include "host/probe/analysis.h"

/* Opens the interval of each peak that was sampled in such a spell too far for a finding, marks the probe and
 * the run as disturbed, and says so. Call it after derive_points and mark_disturbance. */
void allow_for_slow_spells(const Analysis *analysis);

/* A core that is shared changes ratios too. If most of the probe fell into a spell, this is why it has no
 * verdicts and only discrete findings; otherwise NULL. */
const char *slow_spell_doubt(const Analysis *analysis);
