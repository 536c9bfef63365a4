#include "host/report/json_syntax.h"

#include "host/base/text.h"

#include <string.h>

static const char WHITE_SPACE[] = " \t\r\n";

static bool refuse_at(const char *name, const char *text, const char *place, const char *cause,
                      Error *error) {
    size_t line = 1;
    size_t column = 1;
    for (const char *at = text; at < place; at++) {
        bool continues_character = (*at & 0xC0) == 0x80;
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + !continues_character;
    }
    return set_error(error, "%s:%zu:%zu: %s", name, line, column, cause);
}

typedef struct {
    const char *excess; /* Where a limit is passed, or NULL. */
    bool too_deep;
    const char *last_boundary; /* The last bracket, comma or colon outside text. */
    bool left_open;
} Outline;

/* One pass before anything is allocated. */
static Outline outline_of(const char *text) {
    Outline outline = {.last_boundary = text};
    long depth = 0;
    long values = 0;
    bool quoted = false;
    for (const char *at = text; *at && !outline.excess; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && strchr("[]{},:", *at)) {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
            values += *at == ',' || *at == '[' || *at == '{';
            outline.last_boundary = at;
            outline.too_deep = depth > JSON_DEPTH_LIMIT;
            outline.excess = outline.too_deep || values > JSON_VALUE_LIMIT ? at : NULL;
        }
    }
    outline.left_open = depth > 0;
    return outline;
}

/* cJSON stops at a fault or one character after it. */
static const char *syntax_cause(const char *text, const char *place, Outline outline) {
    const char *start = text + strspn(text, WHITE_SPACE);
    const char *near = place > text ? place - 1 : place;
    if (text_starts_with(place, "//") || text_starts_with(near, "//") || text_starts_with(place, "/*") ||
        text_starts_with(near, "/*"))
        return "not valid JSON, which has no comments";
    if (*start == '<' && start[1] != '<')
        return "a page, not a report; give the .json file beside it";
    if (*start != '{' && *start != '[')
        return "not JSON, so not a report that 'warpgauge run --output FILE' wrote";
    if (outline.left_open && place >= outline.last_boundary)
        return "the file ends too early, so it seems truncated";
    if (text_starts_with(place, "NaN") || text_starts_with(place, "Infinity") ||
        text_starts_with(place, "-Infinity"))
        return "not valid JSON, which writes an unknown number as null";
    if (text_starts_with(near, "<<<") || text_starts_with(place, "<<<"))
        return "not valid JSON: it holds the marks of a merge conflict";
    const char *closing = *place == '}' || *place == ']' ? place : near;
    const char *before = closing;
    while (before > text && strchr(WHITE_SPACE, before[-1]))
        before--;
    if ((*closing == '}' || *closing == ']') && before > text && before[-1] == ',')
        return "not valid JSON, which allows no comma before a closing bracket";
    return "not valid JSON";
}

cJSON *json_parse(const char *name, const char *text, Error *error) {
    if (!text[strspn(text, WHITE_SPACE)]) {
        set_error(error, "%s: the file is empty", name);
        return NULL;
    }
    Outline outline = outline_of(text);
    if (outline.excess) {
        set_error(error,
                  outline.too_deep ? "nested deeper than the limit of %d"
                                   : "more than the limit of %d values",
                  outline.too_deep ? JSON_DEPTH_LIMIT : JSON_VALUE_LIMIT);
        refuse_at(name, text, outline.excess, error->message, error);
        return NULL;
    }
    const char *place = text;
    cJSON *json = cJSON_ParseWithOpts(text, &place, false);
    if (!json) {
        refuse_at(name, text, place, syntax_cause(text, place, outline), error);
        return NULL;
    }
    place += strspn(place, WHITE_SPACE);
    if (!*place)
        return json;
    bool whole = cJSON_IsObject(json) || cJSON_IsArray(json);
    refuse_at(name, text, whole ? place : text,
              whole ? "more text follows the end of the JSON; a file holds one report"
                    : syntax_cause(text, text, outline),
              error);
    cJSON_Delete(json);
    return NULL;
}
