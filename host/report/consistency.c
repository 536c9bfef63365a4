#include "host/report/consistency.h"

#include "host/base/text.h"
#include "host/report/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(ProbeRecord, id) == 0 && offsetof(Series, id) == 0 && offsetof(Finding, id) == 0 &&
                   offsetof(Claim, id) == 0,
               "ids_unique takes a record for its id");

static int compare_ids(const void *left, const void *right) {
    return strcmp(**(const char **const *)left, **(const char **const *)right);
}

/* If two entries had one id, a gate would judge whichever it happened to find first. */
static bool ids_unique(const void *records, const char *key, Error *error) {
    const AnyList *list = records;
    if (list->count < 2)
        return true;
    const char ***sorted = must_allocate(malloc(list->count * sizeof *sorted));
    memcpy(sorted, list->items, list->count * sizeof *sorted);
    qsort(sorted, list->count, sizeof *sorted, compare_ids);
    bool ok = true;
    for (size_t i = 1; ok && i < list->count; i++)
        if (text_equal(*sorted[i - 1], *sorted[i]))
            ok = set_error(error, "%s: the id '%.60s' appears twice", key, *sorted[i]);
    free(sorted);
    return ok;
}

static bool value_suits_state(const Finding *finding, size_t index, Error *error) {
    bool measured = finding->state == MEASURED;
    return measured == !isnan(finding->value) ||
           set_error(error, "findings[%zu]: %.60s is %s but has %s value", index, finding->id,
                     finding_state_names[finding->state], measured ? "no" : "a");
}

bool report_consistent(const Report *report, Error *error) {
    for (size_t i = 0; i < report->findings.count; i++)
        if (!value_suits_state(report->findings.items[i], i, error))
            return false;
    for (size_t i = 0; i < report->probes.count; i++)
        if (!ids_unique(&report->probes.items[i]->series, "series", error))
            return set_error(error, "probes[%zu].%s", i, error->message);
    return ids_unique(&report->probes, "probes", error) && ids_unique(&report->findings, "findings", error) &&
           ids_unique(&report->claims, "claims", error);
}
