#include "host/render/escape.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A character, and its place in its text. */
typedef struct {
    const char *text, *at;
    unsigned code;
} Character;

/* Writes what stands for the character, or returns false to keep it. */
typedef bool Replace(FILE *out, Character character);

static unsigned code_point(const char *at, size_t length) {
    unsigned code = (unsigned char)at[0] & (length == 1 ? 0x7FU : 0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    return code;
}

/* These are the C0 and C1 controls, and the two code points that XML forbids. */
static bool unprintable(unsigned code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0xFFFE || code == 0xFFFF;
}

typedef struct {
    unsigned code;
    const char *text;
} Substitute;

static bool substitute(FILE *out, const Substitute *table, unsigned code) {
    for (; table->text; table++)
        if (table->code == code)
            return fputs(table->text, out) >= 0;
    return false;
}

static bool replace_xml(FILE *out, Character character) {
    static const Substitute table[] = {{'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},
                                       {'"', "&quot;"}, {'\'', "&#39;"}, {0}};
    return substitute(out, table, character.code);
}

static bool means_something_in_markdown(const char *text, const char *at) {
    bool first = at == text + strspn(text, " \t\r\n");
    switch (*at) {
    case '_':
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    case '-':
    case '+':
    case '=':
        return first;
    case ':': /* Bare addresses become links. */
        return at[1] == '/';
    case '.':
        if (at - text >= 3 && text_starts_with(at - 3, "www"))
            return true;
        /* fall through */
    case ')': /* After a number, either would start a list. */
        return at > text && at == text + strspn(text, " 0123456789") && at[1] == ' ';
    default:
        return strchr("\\`*[]<>|&#~$@", *at) != NULL;
    }
}

static bool replace_markdown(FILE *out, Character character) {
    return means_something_in_markdown(character.text, character.at) &&
           fprintf(out, "\\%c", *character.at) >= 0;
}

static bool replace_latex(FILE *out, Character character) {
    static const Substitute table[] = {{'\\', "\\textbackslash{}"},
                                       {'~', "\\textasciitilde{}"},
                                       {'^', "\\textasciicircum{}"},
                                       {'<', "\\textless{}"},
                                       {'>', "\\textgreater{}"},
                                       {'|', "\\textbar{}"},
                                       {'"', "''"},
                                       {0xAE, "(R)"},
                                       {0x2122, "(TM)"},
                                       {0xB5, "$\\mu$"},
                                       {0xD7, "$\\times$"},
                                       {0x2013, "--"},
                                       {0x2014, "---"},
                                       {0x2019, "'"},
                                       {0}};
    unsigned code = character.code;
    if (code == '"' && (character.at == character.text || character.at[-1] == ' '))
        return fputs("``", out) >= 0;
    if (substitute(out, table, code))
        return true;
    if (code >= 0x80) {
        /* The default font encoding has Latin-1's letters, in both cases, except for eth and thorn. */
        unsigned lower = code | 0x20;
        bool letter = code >= 0xC0 && code <= 0xFF && lower != 0xF0 && lower != 0xFE && code != 0xF7;
        return !letter && fprintf(out, "{[U+%04X]}", code) >= 0;
    }
    if (strchr("#$%&_{}", (int)code))
        return fprintf(out, "\\%c", (int)code) >= 0;
    /* Braces stop a ligature, and keep a bracket or a star from being read as an argument of "\\". */
    bool braced = strchr("[]*`", (int)code) || (code == '-' && character.at[1] == '-');
    return braced && fprintf(out, "{%c}", (int)code) >= 0;
}

static bool replace_csv(FILE *out, Character character) {
    return character.code == '"' && fputs("\"\"", out) >= 0;
}

static void put_escaped(FILE *out, Replace *replace, const char *text) {
    const char *quote = replace == replace_csv && strpbrk(text, "\",;") ? "\"" : "";
    char first = text[strspn(text, " \t\r\n")];
    fputs(quote, out);
    if (replace == replace_csv && first && strchr("=+-@", first))
        fputc('\'', out);
    for (const char *at = text; *at;) {
        size_t length = utf8_length(at);
        unsigned code = length ? code_point(at, length) : 0;
        if (*at == '\n' || *at == '\t' || *at == '\r')
            fputc(replace == replace_xml ? *at : ' ', out);
        else if (unprintable(code))
            fputc('?', out);
        else if (!replace(out, (Character){text, at, code}))
            fwrite(at, 1, length, out);
        at += length ? length : 1;
    }
    fputs(quote, out);
}

static void print_escaped(FILE *out, Replace *replace, const char *format, va_list arguments) {
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            fputc(*at, out);
            continue;
        }
        char conversion[16] = "%";
        size_t modifiers = strcspn(at, "scdufg");
        strncat(conversion, at, modifiers + 1);
        at += modifiers;
        if (*at == 's') {
            put_escaped(out, replace, text_or(va_arg(arguments, const char *), ""));
        } else if (*at == 'u') {
            fprintf(out, "%zu", va_arg(arguments, size_t));
        } else if (*at == 'c' || *at == 'd') {
            fprintf(out, conversion, va_arg(arguments, int));
        } else {
            double number = va_arg(arguments, double);
            fprintf(out, isfinite(number) ? conversion : "", number);
        }
    }
}

#define DEFINE_PRINTER(name, replace)                                                                        \
    void name(FILE *out, const char *format, ...) {                                                          \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        print_escaped(out, replace, format, arguments);                                                      \
        va_end(arguments);                                                                                   \
    }
DEFINE_PRINTER(print_xml, replace_xml)
DEFINE_PRINTER(print_markdown, replace_markdown)
DEFINE_PRINTER(print_latex, replace_latex)
DEFINE_PRINTER(print_csv, replace_csv)

void print_each(FILE *out, void print(FILE *, const char *, ...), const char *format, Texts texts) {
    FOR_EACH (const char, text, texts)
        print(out, format, text);
}
