/* Reads a job's file and its buffers. variants.c reads the rest. */
#include "host/kernel/job_file.h"

#include "host/kernel/variants.h"
#include "host/os/files.h"
#include "host/report/json.h"
#include "host/report/text_file.h"

#include <inttypes.h>
#include <math.h>

enum { JOB_SIZE_LIMIT = 1 << 20 };
/* A count is exact in JSON, and its bytes fit a size_t. */
static const double MAX_COUNT = 0x1p53;

static bool read_range(const JobReader *reader, const cJSON *range, JobBuffer *buffer) {
    buffer->high = buffer->type->class == ELEMENT_REAL ? 1 : element_max(buffer->type);
    if (!range)
        return true;
    if (buffer->fill != FILL_RANDOM)
        return set_error(reader->error, "'range' goes with \"fill\": \"random\"");
    buffer->low = cJSON_GetNumberValue(cJSON_GetArrayItem(range, 0));
    buffer->high = cJSON_GetNumberValue(cJSON_GetArrayItem(range, 1));
    return (cJSON_IsArray(range) && cJSON_GetArraySize(range) == 2 && buffer->low <= buffer->high &&
            element_holds(buffer->type, buffer->low) && element_holds(buffer->type, buffer->high)) ||
           set_error(reader->error, "'range' must be a lowest and a highest %s, as in [0, 100]",
                     buffer->type->name);
}

static bool read_fill(const JobReader *reader, const cJSON *fill, JobBuffer *buffer) {
    static const char *const names[] = {[FILL_ZERO] = "zero", "random", "index", NULL};
    if (buffer->file) {
        buffer->fill = FILL_FILE;
        return !fill || set_error(reader->error, "give 'fill' or 'file', not both");
    }
    if (cJSON_IsNumber(fill)) {
        buffer->fill = FILL_CONSTANT;
        buffer->constant = fill->valuedouble;
        return element_holds(buffer->type, buffer->constant) ||
               set_error(reader->error, "the type %s cannot hold %g", buffer->type->name, buffer->constant);
    }
    int named = fill ? word_index(names, text_or(cJSON_GetStringValue(fill), "")) : FILL_ZERO;
    if (named < 0)
        return set_error(reader->error, "'fill' must be a number or one of %s; 'file' reads a file",
                         words_joined(reader->arena, names));
    buffer->fill = (Fill)named;
    return true;
}

static bool read_buffer(const JobReader *reader, const cJSON *json, JobBuffer *buffer) {
    static const char *const keys[] = {"type", "count", "fill", "range", "file", "output", "expected", NULL};
    const char *type = "";
    if (!check_name(reader, buffer->name) || !check_keys(reader, json, keys) ||
        !require_key(reader, json, "type") || !read_text_key(reader, json, "type", &type) ||
        !require_key(reader, json, "count") || !read_path_key(reader, json, "file", &buffer->file) ||
        !read_path_key(reader, json, "expected", &buffer->expected))
        return false;
    buffer->type = element_type(type);
    if (!buffer->type)
        return set_error(reader->error, "the type '%.60s' is none of %s; for vectors, count their components",
                         type, element_type_names(reader->arena));
    double count = cJSON_GetNumberValue(job_member(json, "count"));
    if (!(count >= 1 && count <= MAX_COUNT && count == floor(count)))
        return set_error(reader->error, "'count' must be a whole number of elements, from 1 to 2^53");
    buffer->count = (size_t)count;
    int output = false;
    if (!read_flag_key(reader, json, "output", &output))
        return false;
    buffer->output = output || buffer->expected;
    return read_fill(reader, job_member(json, "fill"), buffer) &&
           read_range(reader, job_member(json, "range"), buffer);
}

/* A job that marks no output has all its buffers compared, so that nothing goes unverified. */
static bool read_buffers(const JobReader *reader, const cJSON *json) {
    JobBuffers *buffers = &reader->job->buffers;
    if (!check_keys(reader, json, NULL))
        return set_error(reader->error, "'buffers': %s", reader->error->message);
    for (const cJSON *item = json->child; item; item = item->next) {
        JobBuffer buffer = {arena_text(reader->arena, item->string), buffers->count};
        if (!read_buffer(reader, item, &buffer))
            return set_error(reader->error, "buffer '%.60s': %s", buffer.name, reader->error->message);
        reader->job->marks_outputs |= buffer.output;
        LIST_ADD_COPY(reader->arena, *buffers, buffer);
    }
    FOR_EACH (JobBuffer, buffer, *buffers)
        buffer->output |= !reader->job->marks_outputs;
    return true;
}

static bool read_job(const JobReader *reader, const cJSON *root) {
    static const char *const keys[] = {"name",  "description", "source",    "options",  "buffers", "bytes",
                                       "flops", "fp64",        "tolerance", "variants", NULL};
    KernelJob *job = reader->job;
    if (text_equal(cJSON_GetStringValue(job_member(root, "format")), REPORT_FORMAT))
        return set_error(reader->error, "a report, not a job; a report goes after --against");
    return check_keys(reader, root, keys) && require_key(reader, root, "name") &&
           read_text_key(reader, root, "name", &job->name) && check_name(reader, job->name) &&
           read_text_key(reader, root, "description", &job->description) &&
           read_amount_key(reader, root, "tolerance", &job->tolerance) &&
           require_key(reader, root, "buffers") && read_buffers(reader, job_member(root, "buffers")) &&
           require_key(reader, root, "variants") && read_variants(reader, root);
}

KernelJob *job_parse(Arena *arena, const char *path, const char *text, Error *error) {
    if (find_stray_byte(text)) {
        set_error(error, "%s: holds a character that is not UTF-8; save the file as UTF-8", path);
        return NULL;
    }
    KernelJob *job = ARENA_NEW(arena, KernelJob);
    job->path = path;
    cJSON *root = NULL;
    bool ok =
        json_parse(path, text, JSON_JOB, &root, error) &&
        (read_job(&(JobReader){arena, error, job}, root) || set_error(error, "%s: %s", path, error->message));
    cJSON_Delete(root);
    uint64_t hash = text_hash(text);
    FOR_EACH (JobSource, source, job->sources)
        hash = text_hash(arena_format(arena, "%" PRIx64 "%s", hash, source->text));
    job->hash = arena_format(arena, "%016" PRIx64, hash);
    return ok ? job : NULL;
}

KernelJob *job_load(Arena *arena, const char *path, Error *error) {
    if (file_is_stream(path)) {
        set_error(error, "%s: a job must be a regular file, because its paths start from its folder", path);
        return NULL;
    }
    const char *text = read_text_file(arena, path, JOB_SIZE_LIMIT, error);
    return text ? job_parse(arena, path, text, error) : NULL;
}
