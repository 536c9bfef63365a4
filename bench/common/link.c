#include "bench/common/link.h"

#include "host/base/text.h"

#include <math.h>

enum {
    PACE_BYTES = 1 << 20, /* 4 ms on the slowest link, one lane of PCIe 1. */
    PACE_SHARE = 32,      /* Of the memory limit, at most. */
    MAX_MAPPED_BYTES = 16 << 20,
};

/* No way of moving data is four times as fast as the driver's own copy, or ends as soon as for one word. */
static const double NO_COPY_SHARE = 0.25, COPY_SHARE = 0.5, COPY_GROWTH = 3;

static const char SHARED_NOTICE[] = "Host and device share their memory. Transfer figures are copies within "
                                    "that memory, not the rates of a link.";

static size_t halved_to_fit(size_t bytes, double max) {
    while ((double)bytes > max && bytes > MIN_TRANSFER_BUFFER_BYTES)
        bytes /= 2;
    return bytes;
}

/* Pageable memory and a small size are both slow, so this errs on the safe side. NAN if it fails. */
static double cautious_rate(Bench *bench) {
    size_t bytes = halved_to_fit(PACE_BYTES, (double)bench_memory_left(bench) / PACE_SHARE);
    QueuedCommand upload = {.from.transfer = bench_transfer_buffer(bench, PAGEABLE, bytes, bytes),
                            .to.transfer = bench_transfer_buffer(bench, ON_DEVICE, bytes, bytes),
                            .bytes = bytes};
    Series *series = bench_series(
        bench, (Series){.id = "pace", .y = {"rate", "B/s"}, .metric = METRIC_RATE, .role = ROLE_SEARCH});
    const Point *point =
        bench_sequence_case(bench, series, "upload", (Sequence){&upload, 1, (double)bytes, .profiled = true});
    bench_sample(bench);
    bench_release(bench, &upload.from.transfer->buffer);
    bench_release(bench, &upload.to.transfer->buffer);
    return point->y;
}

size_t link_bytes(Bench *bench, size_t wanted, double stores, double longest_ns) {
    size_t bytes = halved_to_fit(wanted, (double)bench_memory_left(bench) / stores);
    if (bytes <= PACE_BYTES)
        return bytes;
    return halved_to_fit(bytes, fmax(cautious_rate(bench) * longest_ns / 1e9, PACE_BYTES));
}

void measure_link_kind(Bench *bench, TransferBuffer *device, TransferBuffer *host, bool profiled) {
    size_t bytes =
        halved_to_fit(MAX_MAPPED_BYTES, fmin((double)device->buffer.bytes, (double)host->buffer.bytes));
    Series *series = bench_series(
        bench, (Series){.id = "map_or_copy", .title = "A map against a copy", .y = {"time", "ns", true}});
    QueuedCommand copy = {.from.transfer = device, .to.transfer = host, .bytes = bytes};
    QueuedCommand map = {.kind = COMMAND_MAP, .from.transfer = device, .bytes = bytes};
    bench_sequence_case(bench, series, "copy", (Sequence){&copy, 1, 1, profiled});
    bench_sequence_case(bench, series, "map", (Sequence){&map, 1, 1, profiled});
    map.bytes = sizeof(uint32_t);
    bench_sequence_case(bench, series, "map one word", (Sequence){&map, 1, 1, profiled});
}

Detection map_copies(Estimate map_ns, Estimate word_map_ns, Estimate copy_ns) {
    Estimate share = estimate_quotient(map_ns, copy_ns);
    if (share.high <= NO_COPY_SHARE)
        return NOT_PRESENT;
    return share.low >= COPY_SHARE && estimate_quotient(map_ns, word_map_ns).low >= COPY_GROWTH ? DETECTED
                                                                                                : NOT_CLEAR;
}

static Detection record_map_copies(const ProbeRecord *record) {
    const Series *series = record && record->status == PROBE_OK ? probe_series(record, "map_or_copy") : NULL;
    return map_copies(point_estimate(series_case(series, "map")),
                      point_estimate(series_case(series, "map_one_word")),
                      point_estimate(series_case(series, "copy")));
}

/* The transfer probe's answer comes first, so that a report gives only one. Some drivers copy on a map
 * although the memory is shared, so their own word counts too. */
LinkKind link_kind(const Analysis *analysis) {
    const Device *device = &analysis->report->device;
    Detection copies = record_map_copies(report_probe(analysis->report, "transfer"));
    if (copies == NOT_CLEAR)
        copies = record_map_copies(analysis->record);
    if (copies == NOT_PRESENT || device->unified_memory || device->class == CLASS_CPU)
        return SHARED_MEMORY;
    return copies == DETECTED || device->class == CLASS_GPU ? SEPARATE_MEMORY : UNKNOWN_MEMORY;
}

const char *link_reason(const Analysis *analysis, const char *reason) {
    static const char warning[] = "host and device share their memory, so no link is crossed";
    if (link_kind(analysis) != SHARED_MEMORY)
        return reason;
    return reason ? arena_format(analysis->arena, "%s; %s", reason, warning) : warning;
}

void notice_shared_memory(const Analysis *analysis) {
    FOR_EACH (Remark, notice, analysis->report->notices)
        if (text_equal(notice->text, SHARED_NOTICE))
            return;
    if (link_kind(analysis) == SHARED_MEMORY)
        add_notice(analysis, "%s", SHARED_NOTICE);
}

Judgement judge_link(const Analysis *analysis, Judgement judgement) {
    LinkKind kind = link_kind(analysis);
    if (kind == SHARED_MEMORY)
        return judge_plainly(
            UNTESTED, judgement.predicted,
            "it needs a device with its own memory behind a link; this one shares the host's");
    if (kind == UNKNOWN_MEMORY && judgement.verdict != UNTESTED)
        return judge_plainly(INCONCLUSIVE, judgement.predicted,
                             "the timings do not show whether the device has its own memory behind a link");
    return judgement;
}
