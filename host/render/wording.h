/* The words that every format uses for states, verdicts and devices. */
#pragma once

#include "host/render/table.h"

Reading finding_reading(const Finding *finding);
Reading claim_reading(const Claim *claim);

/* Why a report has no result from a probe: "skipped", "failed", "not run" or, from a probe that worked,
 * "no result". */
Cell missing_cell(const Report *report, const char *probe);
/* The finding's value in `scale`, or its state and reason. */
Cell finding_cell(Arena *arena, const Finding *finding, Scale scale);

/* "agrees", "differs (2.1x)", "differs, as expected (14x)" and so on. The ratio is measured over predicted.
 */
Cell verdict_cell(Arena *arena, const Claim *claim);
/* The claim's reason, unless that only restates its figures. */
const char *claim_remark(const Claim *claim);
/* The prediction, the measurement and the accepted band, then the remark. */
const char *verdict_sentence(Arena *arena, const Claim *claim);
/* "41 agree, 3 differ, ...". */
const char *verdict_tally(Arena *arena, const Report *report);

/* The class, platform, driver and size of the device, and how it was run. */
const char *device_line(Arena *arena, const DeviceResults *results);
/* What a reader must know before trusting the figures. */
Texts device_caveats(Arena *arena, const Report *report);
/* "banks crashed: the reason"; NULL for a probe that worked. */
const char *probe_trouble(Arena *arena, const ProbeRecord *probe);

/* Prefixes the device's label where there are several. */
const char *about_device(const ReportSet *set, const DeviceResults *results, const char *text);
/* With a capital and a full stop; "" for NULL. */
const char *as_sentence(Arena *arena, const char *text);
const char *text_or(const char *text, const char *otherwise);
