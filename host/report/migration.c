#include "host/report/migration.h"

#include "host/base/text.h"

#include <ctype.h>

/* The first release gave a case only a label. Its id is the label in lower case, with an underscore for each
 * run of other characters than letters and digits. */
static const char *id_of_released_label(Arena *arena, const char *label) {
    char *id = arena_text(arena, label), *end = id;
    for (const unsigned char *at = (const unsigned char *)label; *at; at++)
        if (isalnum(*at) || *at >= 0x80)
            *end++ = (char)tolower(*at);
        else if (end == id || end[-1] != '_')
            *end++ = '_';
    *end = '\0';
    return id;
}

/* The reasons that the first release made from a claim's figures are known
 * by their words. */
void report_migrate(Report *report) {
    FOR_EACH (Claim, claim, report->claims)
        if (text_mentions(claim->reason, "the rule accepts") && text_starts_with(claim->reason, "measured "))
            claim->reason_repeats_figures = true;
    FOR_EACH (ProbeRecord, probe, report->probes)
        FOR_EACH (Series, series, probe->series)
            FOR_EACH (Point, point, series->points)
                if (point->label && !point->id)
                    point->id = id_of_released_label(report->arena, point->label);
}
