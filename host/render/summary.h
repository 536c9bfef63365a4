/* What a long text summary repeats at its end, so that its last screen stands alone. */
#pragma once

#include "host/render/document.h"

/* Lists the ids of the suite's headline findings, by rank. */
Texts headline_ids(const ReportSet *set);
/* Gives the headline findings, the caveats and the tally of claims of a lone device whose tables run over
 * several screens. Otherwise it returns NULL. */
const Section *summary_section(const ReportSet *set);
