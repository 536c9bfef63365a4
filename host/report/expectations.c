#include "host/report/expectations.h"

#include "host/base/text.h"
#include "host/report/text_file.h"

#include <ctype.h>
#include <string.h>

/* Word processors and web pages substitute these for plain text. No replacement is longer than its original,
 * so a line can be rewritten in place. */
static const char *const typography[][2] = {
    {"\u00A0", " "},  {"\u202F", " "},  {"\u2009", " "},  {"\u200B", ""},  {"\t", " "},      {"\u2265", ">="},
    {"\u2264", "<="}, {"\u2260", "!="}, {"\u00B1", "+-"}, {"+/-", "+-"},   {"\u2026", ".."}, {"\u2013", "-"},
    {"\u2212", "-"},  {"\u201C", "\""}, {"\u201D", "\""}, {"\u2018", "'"}, {"\u2019", "'"}};

/* A longer spelling comes before one that it starts with. */
static const struct {
    const char *spelling;
    Relation relation;
} relations[] = {{">=", AT_LEAST},
                 {"<=", AT_MOST},
                 {"==", IS},
                 {"!=", IS_NOT},
                 {"=", IS},
                 {">", ABOVE},
                 {"<", BELOW},
                 {"at least ", AT_LEAST},
                 {"at most ", AT_MOST},
                 {"contains ", CONTAINS},
                 {"is not ", IS_NOT},
                 {"is ", IS}};

static void undo_typography(char *line) {
    for (size_t i = 0; i < COUNT_OF(typography); i++) {
        const char *fancy = typography[i][0], *plain = typography[i][1];
        for (char *at = line; (at = strstr(at, fancy));) {
            const char *rest = at + strlen(fancy);
            for (const char *letter = plain; *letter; letter++)
                *at++ = *letter;
            memmove(at, rest, strlen(rest) + 1);
        }
    }
}

/* Latin-1 has four signs that a quantity may hold. Any other byte that is not UTF-8 stays. */
static char *undo_latin_1(Arena *arena, char *line) {
    static const char signs[] = "\xA0\xB1\xB5\xD7", *const plain[] = {" ", "+-", "u", "x"};
    for (char *stray; (stray = find_stray_byte(line)) && strchr(signs, *stray);)
        line = arena_format(arena, "%.*s%s%s", (int)(stray - line), line,
                            plain[strchr(signs, *stray) - signs], stray + 1);
    return line;
}

/* A comment starts with '#' at the start of a word, outside double quotes. */
static void cut_comment(char *line) {
    bool quoted = false;
    for (char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '#' && (at == line || at[-1] == ' ')) {
            *at = '\0';
            return;
        }
    }
}

static bool take_word(const char **at, const char *word) {
    if (!text_starts_with_ignoring_case(*at, word))
        return false;
    *at += strlen(word);
    *at += strspn(*at, " ");
    return true;
}

/* A variant of a kernel job may have any name, so an id may stand in double quotes. */
static const char *take_id(Arena *arena, const char **at) {
    const char *closing = **at == '"' ? strchr(*at + 1, '"') : NULL;
    if (closing) {
        const char *quoted = arena_format(arena, "%.*s", (int)(closing - *at - 1), *at + 1);
        *at = closing + 1 + strspn(closing + 1, " ");
        return quoted;
    }
    char *id = ARENA_ARRAY(arena, char, strlen(*at) + 1);
    for (char *end = id; isalnum((unsigned char)**at) || (**at && strchr("._-", **at)); ++*at)
        *end++ = (char)tolower((unsigned char)**at);
    *at += strspn(*at, " ");
    return id;
}

static bool take_value(Arena *arena, const char *at, Expectation *expectation, Error *error) {
    char *value = text_cleaned(arena, at);
    size_t length = strlen(value);
    if (*value == '"' || *value == '\'') {
        if (length < 2 || value[length - 1] != *value)
            return set_error(error, "a quotation mark is not closed at the end of the line");
        value[length - 1] = '\0';
        value++;
    }
    expectation->value = value;
    return *value ||
           set_error(error, "'%.100s' lacks a value; write a line such as 'FINDING = 32'", expectation->text);
}

static bool parse_line(Arena *arena, Expectation *expectation, Error *error) {
    /* The space ends a last word, so that "contains" alone is a relation without its value. */
    const char *at = arena_format(arena, "%s ", expectation->text);
    if (take_word(&at, "claim "))
        expectation->target = ABOUT_CLAIM;
    else if (take_word(&at, "probe "))
        expectation->target = ABOUT_PROBE;
    expectation->id = take_id(arena, &at);
    if (!*expectation->id)
        return set_error(error, "expected a line such as 'FINDING = 32', not '%.100s'", expectation->text);
    take_word(&at, ":");
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (take_word(&at, relations[i].spelling)) {
            expectation->relation = relations[i].relation;
            break;
        }
    return take_value(arena, at, expectation, error);
}

static bool add_line(Arena *arena, const char *start, size_t length, size_t line, Expectations *expectations,
                     Error *error) {
    if (length > EXPECTATION_LENGTH_LIMIT)
        return set_error(error, "longer than the limit of %d bytes for a line", EXPECTATION_LENGTH_LIMIT);
    char *plain = undo_latin_1(arena, arena_format(arena, "%.*s", (int)length, start));
    undo_typography(plain);
    cut_comment(plain);
    if (find_stray_byte(plain))
        return set_error(error, "'%.100s' holds a character that is not UTF-8; save the file as UTF-8",
                         plain);
    const char *text = text_cleaned(arena, plain);
    if (!*text)
        return true;
    if (expectations->count == EXPECTATIONS_LIMIT)
        return set_error(error, "more than the limit of %d expectations", EXPECTATIONS_LIMIT);
    return parse_line(arena, LIST_ADD_COPY(arena, *expectations, (Expectation){line, text}), error);
}

bool expectations_parse(Arena *arena, const char *name, const char *text, Expectations *expectations,
                        Error *error) {
    for (size_t line = 1; *text; line++) {
        text += strspn(text, " \t");
        size_t length = strcspn(text, "\n");
        bool says_nothing = length == 0 || *text == '#' || text_starts_with(text, "//");
        if (!says_nothing && !add_line(arena, text, length, line, expectations, error))
            return set_error(error, "%s:%zu: %s", name, line, error->message);
        text += length + (text[length] == '\n');
    }
    return expectations->count > 0 ||
           set_error(error, "%s: holds no expectation, so any report would pass", name);
}
