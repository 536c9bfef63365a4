#include "host/render/preamble.h"

void latex_begin(FILE *out, bool standalone, bool tables, bool plots) {
    const char *prefix = standalone ? "" : "% Needs ";
    if (standalone)
        fputs("\\documentclass{article}\n\\usepackage[margin=20mm]{geometry}\n\\setlength{\\parindent}{0pt}\n"
              "\\setlength{\\parskip}{1ex}\n",
              out);
    if (tables)
        fprintf(out, "%s\\usepackage{array,booktabs,graphicx,siunitx}\n", prefix);
    if (plots)
        fprintf(out, "%s\\usepackage{pgfplots}\\pgfplotsset{compat=1.16}\n", prefix);
    fputs(standalone ? "\\begin{document}\n\n" : "\n", out);
}

void latex_end(FILE *out, bool standalone) {
    if (standalone)
        fputs("\\end{document}\n", out);
}
