/* The one plot model, which every format draws. Its text is plain: the writers escape it. */
#pragma once

#include "host/render/axis.h"
#include "host/render/report_set.h"

/* A style is a colour and a marker together, so that either tells curves apart. */
enum { PLOT_STYLES = 8 };
extern const char *const plot_colours[PLOT_STYLES]; /* Hexadecimal RGB. */

/* The labels of successive marks step down through this many heights, so as not to collide. */
enum { MARK_LEVELS = 6 };

/* Unknown numbers are NAN. A lost point has no y, and breaks its curve. */
typedef struct {
    double x; /* In a plot of cases, the index of the case. */
    double y, low, high, predicted;
} Dot;

typedef struct {
    const char *name;
    size_t style;
    Dot *dots; /* By rising x. */
    size_t count;
    bool featured;
    bool predicts;       /* Whether it has predictions that no earlier curve shows. */
    LIST_OF(Mark) marks; /* Those within the axis. */
} PlotCurve;

typedef enum { PLOT_CURVES, PLOT_CASES, PLOT_TIMELINE } PlotKind;

typedef struct {
    PlotKind kind;
    const char *id; /* PROBE.PLOT */
    const char *probe, *title;
    bool featured;
    bool overlay;  /* Whether its curves are named after devices. */
    PlotAxis x, y; /* Cases run down the page, with y across it. A timeline has only x. */
    Texts rows;    /* The cases, or the stages of a timeline. */
    LIST_OF(PlotCurve) curves;
    LIST_OF(Span) spans;
} Plot;
typedef LIST_OF(const Plot) Plots;

/* The plots that the patterns pick, with the first PLOT_STYLES devices overlaid. Series that share a plot
 * are drawn apart when there are several devices. */
Plots report_set_plots(const ReportSet *set);

/* The dot's y with its unit, or "lost". */
const char *dot_value(Arena *arena, const Plot *plot, const Dot *dot);
/* Whether there is more to a legend than "measured". */
bool plot_needs_legend(const Plot *plot);
/* How many of its curves predict. */
size_t plot_predictions(const Plot *plot);
size_t plot_row(const Plot *plot, const char *name);
/* Of a timeline's span, by its queue. */
size_t span_style(const Span *span);
