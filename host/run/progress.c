#include "host/run/progress.h"

#include "host/base/text.h"
#include "host/os/files.h"
#include "host/os/process.h"

#include <math.h>

enum { BAR_WIDTH = 30 };

#define CLEAR_LINE "\r\033[K"

Progress progress_start(size_t total, bool quiet) {
    bool terminal = !quiet && file_is_terminal(stderr);
    return (Progress){.quiet = quiet, .terminal = terminal, .start_ns = monotonic_ns(), .total = total};
}

void progress_begin_probe(Progress *progress, const char *probe) {
    progress->probe = probe;
    progress->probe_start_ns = monotonic_ns();
    progress_draw(progress, 0);
}

void progress_draw(const Progress *progress, double fraction) {
    if (!progress->terminal)
        return;
    double probes_done = (double)progress->done + fraction, share = probes_done / (double)progress->total;
    char bar[BAR_WIDTH + 1] = "", remaining[32] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    if (probes_done > 0.1) {
        double seconds = ceil((monotonic_ns() - progress->start_ns) / 1e9 * (1 - share) / share);
        snprintf(remaining, sizeof remaining, "about %.0f:%02.0f left", floor(seconds / 60),
                 fmod(seconds, 60));
    }
    fprintf(stderr, CLEAR_LINE "[%s] %zu/%zu %-12s %s", bar, progress->done + 1, progress->total,
            progress->probe, remaining);
}

void progress_end_probe(Progress *progress, const ProbeRecord *record) {
    progress->done++;
    if (progress->terminal)
        fputs(CLEAR_LINE, stderr);
    if (!probe_failed(record) && (progress->quiet || progress->terminal))
        return;
    fprintf(stderr, "[%zu/%zu] %-12s %s, %.1f s%s", progress->done, progress->total, record->id,
            probe_status_names[record->status], (monotonic_ns() - progress->probe_start_ns) / 1e9,
            record->reason ? ": " : "");
    text_print_safely(stderr, record->reason ? record->reason : "");
    fputc('\n', stderr);
}
