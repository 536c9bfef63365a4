/* Published figures beside the measured ones. They are always marked as published, and cited. */
#pragma once

#include "host/analysis/standing.h"
#include "host/render/section.h"

/* Returns a section for each card that is chosen, after one for any gaps. Its items are the program's own
 * text, and a citation ends with its URL. */
Sections reference_sections(const ReportSet *set);
/* Says of each device that "auto" found no card for, why not. */
Texts reference_gaps(const ReportSet *set);
/* Says how a device stands, in a sentence for each of its cards. */
Texts reference_tallies(const ReportSet *set, const DeviceResults *results);

/* Returns the cards that a device is set beside. */
Cards reference_cards(const ReportSet *set, const DeviceResults *results);
/* A device that is known to be another card is compared, but not judged. */
Standing reference_standing(const DeviceResults *results, const Card *card, const Published *published);
const char *citation(Arena *arena, const Source *source);
