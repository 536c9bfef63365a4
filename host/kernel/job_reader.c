#include "host/kernel/job_reader.h"

#include "host/report/text_file.h"

#include <math.h>
#include <string.h>

enum { MAX_NAME_BYTES = 120, SOURCE_SIZE_LIMIT = 16 << 20 };

const cJSON *job_member(const cJSON *object, const char *key) {
    const cJSON *member = cJSON_GetObjectItem(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

static bool unknown_key(const JobReader *reader, const char *key, const char *const *keys) {
    Suggestion suggestion = {.typed = key};
    for (const char *const *known = keys; *known; known++)
        suggestion_offer(&suggestion, *known);
    const char *hint = suggestion_hint(reader->arena, &suggestion);
    return set_error(reader->error, "unknown key '%.60s'%s%s", key, *hint ? hint : "; the keys are ",
                     *hint ? "" : words_joined(reader->arena, keys));
}

bool check_keys(const JobReader *reader, const cJSON *object, const char *const *keys) {
    if (!cJSON_IsObject(object))
        return set_error(reader->error, "expected an object, in braces");
    for (const cJSON *item = object->child; item; item = item->next) {
        if (keys && word_index(keys, item->string) < 0)
            return unknown_key(reader, item->string, keys);
        if (item != (keys ? cJSON_GetObjectItem : cJSON_GetObjectItemCaseSensitive)(object, item->string))
            return set_error(reader->error, "the key '%.60s' appears twice", item->string);
    }
    return true;
}

bool require_key(const JobReader *reader, const cJSON *object, const char *key) {
    return job_member(object, key) || set_error(reader->error, "the key '%s' is missing", key);
}

bool read_text_key(const JobReader *reader, const cJSON *object, const char *key, const char **text) {
    const cJSON *member = job_member(object, key);
    if (cJSON_IsString(member))
        *text = arena_text(reader->arena, member->valuestring);
    return !member || cJSON_IsString(member) || set_error(reader->error, "'%s' must be text, in quotes", key);
}

bool read_amount_key(const JobReader *reader, const cJSON *object, const char *key, double *amount) {
    const cJSON *member = job_member(object, key);
    if (member)
        *amount = cJSON_GetNumberValue(member);
    return !member || (*amount >= 0 && isfinite(*amount)) ||
           set_error(reader->error, "'%s' must be a number that is not negative", key);
}

/* Returns the path up to and including its last slash. */
static const char *folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return arena_format(arena, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

bool read_path_key(const JobReader *reader, const cJSON *object, const char *key, const char **path) {
    const char *given = NULL;
    if (!read_text_key(reader, object, key, &given))
        return false;
    if (given)
        *path = arena_format(reader->arena, "%s%s",
                             *given == '/' ? "" : text_or(folder_of(reader->arena, reader->job->path), "./"),
                             given);
    return true;
}

bool check_name(const JobReader *reader, const char *name) {
    bool has_control = false;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        has_control |= *at < ' ' || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
    return (*name && strlen(name) <= MAX_NAME_BYTES && !has_control) ||
           set_error(reader->error, "a name must have 1 to %d bytes, and no control characters",
                     MAX_NAME_BYTES);
}

bool read_source_key(const JobReader *reader, const cJSON *object, const JobSource **source) {
    const char *path = NULL;
    if (!read_path_key(reader, object, "source", &path))
        return false;
    FOR_EACH (JobSource, known, reader->job->sources)
        if (text_equal(known->path, path)) {
            *source = known;
            return true;
        }
    const char *text = path ? read_text_file(reader->arena, path, SOURCE_SIZE_LIMIT, reader->error) : NULL;
    if (text) {
        const char *folder = folder_of(reader->arena, path);
        *source = LIST_ADD_COPY(reader->arena, reader->job->sources,
                                (JobSource){path, folder, path + strlen(folder), text});
    }
    return !path || text;
}
