/* Plots as pgfplots pictures. Coordinates are in base units, so that an author can restyle them. */
#include "host/render/escape.h"
#include "host/render/formats.h"

#include <math.h>
#include <string.h>

static const char *const markers[PLOT_STYLES] = {"*", "square*", "triangle*", "diamond*",
                                                 "o", "square",  "triangle",  "diamond"};
/* The share of a row that its bars fill. */
static const double row_fill = 0.7;

static void write_axis(FILE *out, char name, const PlotAxis *axis) {
    print_latex(out, "  %cmode=%s, %cmin=%.9g, %cmax=%.9g, %clabel={%s},\n  %ctick={", name,
                axis->log ? "log" : "normal", name, axis->min, name, axis->max, name, axis->caption, name);
    for (size_t i = 0; i < axis->ticks.count; i++)
        print_latex(out, "%s%.9g", i ? "," : "", axis->ticks.items[i]->value);
    print_latex(out, "}, %cticklabels={", name);
    for (size_t i = 0; i < axis->ticks.count; i++)
        print_latex(out, "%s{%s}", i ? "," : "", axis->ticks.items[i]->label);
    fputs("},\n", out);
}

static void write_rows(FILE *out, const Plot *plot) {
    size_t rows = plot->rows.count, bars = plot->curves.count > 1 ? plot->curves.count : 1;
    print_latex(
        out,
        "  width=0.56\\linewidth, height=%zupt, y dir=reverse, ymin=-0.5, ymax=%.1f, xmajorgrids,\n"
        "  ytick style={draw=none}, yticklabel style={text width=0.32\\linewidth, align=flush right},\n  "
        "ytick={",
        rows * (12 + 5 * bars), (double)rows - 0.5);
    for (size_t i = 0; i < rows; i++)
        print_latex(out, "%s%zu", i ? "," : "", i);
    fputs("}, yticklabels={", out);
    for (size_t i = 0; i < rows; i++)
        print_latex(out, "%s{%s}", i ? "," : "", plot->rows.items[i]);
    fputs("},\n", out);
}

static void write_dot(FILE *out, const Plot *plot, const Dot *dot, double offset) {
    double y = axis_clamp(&plot->y, dot->y);
    double above = isnan(dot->high) ? 0 : fmax(axis_clamp(&plot->y, dot->high) - y, 0);
    double below = isnan(dot->low) ? 0 : fmax(y - axis_clamp(&plot->y, dot->low), 0);
    if (plot->kind == PLOT_CASES)
        print_latex(out, "  (%.6g,%.3f) += (%.4g,0) -= (%.4g,0)\n", y, dot->x + offset, above, below);
    else
        print_latex(out, "  (%.9g,%.6g) += (0,%.4g) -= (0,%.4g)\n", axis_clamp(&plot->x, dot->x), y, above,
                    below);
}

static void write_measured(FILE *out, const Plot *plot, const PlotCurve *curve, double offset) {
    bool cases = plot->kind == PLOT_CASES;
    char across = cases ? 'x' : 'y';
    fprintf(out,
            "\\addplot[warpgauge%zu, %s, mark=%s, mark size=1.5pt, forget plot, error bars/.cd, %c dir=both, "
            "%c explicit, error mark=none, error bar style={thin, opacity=0.5}] coordinates {\n",
            curve->style, cases ? "only marks" : "semithick", markers[curve->style], across, across);
    FOR_EACH (const Dot, dot, curve->dots)
        if (!isnan(dot->y))
            write_dot(out, plot, dot, offset);
        else if (!cases)
            print_latex(out, "  (%.9g,nan) += (0,0) -= (0,0)\n", axis_clamp(&plot->x, dot->x));
    fputs("};\n", out);
}

static void write_predicted(FILE *out, const Plot *plot, const PlotCurve *curve, double offset) {
    if (plot->kind == PLOT_CASES)
        fputs("\\addplot[black, only marks, mark=|, mark size=3.5pt, thick, forget plot] coordinates {", out);
    else if (plot->predictions > 1)
        print_latex(out, "\\addplot[warpgauge%zu, densely dashed, forget plot] coordinates {", curve->style);
    else
        fputs("\\addplot[black, densely dashed, forget plot] coordinates {", out);
    FOR_EACH (const Dot, dot, curve->dots) {
        double y = axis_clamp(&plot->y, dot->predicted);
        if (!isnan(dot->predicted) && plot->kind == PLOT_CASES)
            print_latex(out, " (%.6g,%.3f)", y, dot->x + offset);
        else if (!isnan(dot->predicted))
            print_latex(out, " (%.9g,%.6g)", axis_clamp(&plot->x, dot->x), y);
    }
    fputs("};\n", out);
}

static void write_bar(FILE *out, size_t style, const char *options, double from, double to, double middle,
                      double height) {
    print_latex(out, "\\path[fill=warpgauge%zu, %s] (axis cs:%.6g,%.3f) rectangle (axis cs:%.6g,%.3f);\n",
                style, options, from, middle - height / 2, to, middle + height / 2);
}

static void write_curves(FILE *out, const Plot *plot) {
    size_t marks = 0;
    double height = row_fill / (double)plot->curves.count;
    for (size_t i = 0; i < plot->curves.count; i++) {
        const PlotCurve *curve = plot->curves.items[i];
        double offset = ((double)i + 0.5) * height - row_fill / 2;
        FOR_EACH (const Dot, dot, curve->dots)
            if (plot->kind == PLOT_CASES && !isnan(dot->y))
                write_bar(out, curve->style, "opacity=0.3", plot->y.min, axis_clamp(&plot->y, dot->y),
                          dot->x + offset, height);
        write_measured(out, plot, curve, offset);
        if (curve->predicts)
            write_predicted(out, plot, curve, offset);
        FOR_EACH (Mark, mark, curve->marks)
            print_latex(out,
                        "\\draw[warpgauge%zu, densely dotted] (axis cs:%.9g,%.9g) -- (axis cs:%.9g,%.9g) "
                        "node[pos=%.2f, %s, font=\\tiny, inner sep=1pt] {%s};\n",
                        curve->style, mark->x, plot->y.min, mark->x, plot->y.max,
                        0.96 - 0.07 * (double)(marks++ % MARK_LEVELS),
                        axis_fraction(&plot->x, mark->x) > 0.5 ? "left" : "right", mark->label);
        if (plot->legend) {
            fprintf(out, "\\addlegendimage{warpgauge%zu, mark=%s, mark size=1.5pt}", curve->style,
                    markers[curve->style]);
            print_latex(out, "\\addlegendentry{%s}\n", curve->name);
        }
    }
    if (plot->predictions)
        fprintf(out, "\\addlegendimage{black, %s}\\addlegendentry{predicted}\n",
                plot->kind == PLOT_CASES ? "only marks, mark=|, thick" : "densely dashed");
}

static void write_spans(FILE *out, const Plot *plot) {
    /* Without a plot of its own, an axis ignores its ticks. */
    print_latex(out, "\\addplot[draw=none] coordinates {(%.6g,0)};\n", plot->x.min);
    FOR_EACH (Span, span, plot->spans)
        write_bar(out, span_style(span), "draw=white", axis_clamp(&plot->x, span->start_ns),
                  axis_clamp(&plot->x, span->end_ns), (double)texts_index(plot->rows, span->stage), row_fill);
}

static int legend_columns(const Plot *plot) {
    enum { SHORT_NAME = 14 }; /* Two such names fit under a picture. */
    FOR_EACH (PlotCurve, curve, plot->curves)
        if (strlen(curve->name) > SHORT_NAME)
            return 1;
    return 2;
}

static void write_picture(FILE *out, const Plot *plot) {
    print_latex(out,
                "%% %s\n\\begin{tikzpicture}[baseline=(current bounding box.north)]\n\\begin{axis}[\n"
                "  title={%s},\n  title style={font=\\small, align=flush center},\n"
                "  scale only axis, scaled ticks=false, unbounded coords=jump, tick label "
                "style={font=\\scriptsize},\n"
                "  label style={font=\\footnotesize}, grid style={black!12}, legend cell align=left, legend "
                "columns=%d,\n"
                "  legend style={font=\\scriptsize, draw=none, column sep=3pt, at={(0.5,0)}, anchor=north, "
                "yshift=-28pt},\n",
                plot->id, plot->title, legend_columns(plot));
    write_axis(out, 'x', plot->kind == PLOT_CASES ? &plot->y : &plot->x);
    if (plot->kind == PLOT_CURVES) {
        write_axis(out, 'y', &plot->y);
        fputs("  width=0.74\\linewidth, height=0.48\\linewidth, ymajorgrids,\n", out);
    } else {
        write_rows(out, plot);
    }
    fputs("  title style={text width=\\pgfkeysvalueof{/pgfplots/width}},\n]\n", out);
    (plot->kind == PLOT_TIMELINE ? write_spans : write_curves)(out, plot);
    fputs("\\end{axis}\n\\end{tikzpicture}\n", out);
}

void pgfplots_pictures(FILE *out, Plots plots, bool abreast) {
    for (size_t style = 0; plots.count && style < PLOT_STYLES; style++)
        print_latex(out, "\\definecolor{warpgauge%zu}{HTML}{%s}\n", style, plot_colours[style]);
    for (size_t i = 0; i < plots.count; i++) {
        if (abreast)
            fprintf(out, "%s\\begin{minipage}[t]{0.49\\linewidth}\\centering\n",
                    i % 2 ? "\\hfill" : "\n\\noindent");
        write_picture(out, plots.items[i]);
        fputs(!abreast                        ? "\n"
              : i % 2 || i + 1 == plots.count ? "\\end{minipage}\n\n\\bigskip\n"
                                              : "\\end{minipage}%\n",
              out);
    }
}
