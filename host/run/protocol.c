#include "host/run/protocol.h"

#include "host/base/embedded.h"
#include "host/report/json.h"

#include <stdlib.h>

/* Deletes `json`. */
static const char *as_line(Arena *arena, cJSON *json) {
    char *printed = must_allocate(cJSON_PrintUnformatted(json));
    const char *line = arena_text(arena, printed);
    free(printed);
    cJSON_Delete(json);
    return line;
}

/* A member that is missing, or of another type, reads as NULL or NAN. */
static const char *text_at(Arena *arena, const cJSON *json, const char *key) {
    return arena_text(arena, cJSON_GetStringValue(cJSON_GetObjectItem(json, key)));
}

static double number_at(const cJSON *json, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(json, key));
}

/* Clears `valid` unless the member is a number from 0 to `max`. */
static uint32_t index_at(const cJSON *json, const char *key, uint32_t max, bool *valid) {
    double value = number_at(json, key);
    *valid &= value >= 0 && value <= max;
    return *valid ? (uint32_t)value : 0;
}

static cJSON *add_device(cJSON *json, const ListedDevice *listed) {
    cJSON_AddNumberToObject(json, "platform", listed->address.platform);
    cJSON_AddNumberToObject(json, "index", listed->address.device);
    cJSON_AddItemToObject(json, "device", object_to_json(&device_layout, &listed->device));
    return json;
}

static bool read_device(Arena *arena, const cJSON *json, ListedDevice *listed) {
    Error ignored;
    const Device *device =
        object_from_json(arena, &device_layout, cJSON_GetObjectItem(json, "device"), &ignored);
    bool valid = device != NULL;
    listed->address.platform = index_at(json, "platform", UINT32_MAX, &valid);
    listed->address.device = index_at(json, "index", UINT32_MAX, &valid);
    listed->device = device ? *device : device_unknown();
    return valid;
}

const char *encode_device(Arena *arena, const ListedDevice *listed) {
    return as_line(arena, add_device(cJSON_CreateObject(), listed));
}

ListedDevice *decode_device(Arena *arena, const char *text) {
    cJSON *json = cJSON_Parse(text);
    ListedDevice *listed = ARENA_NEW(arena, ListedDevice);
    bool valid = read_device(arena, json, listed);
    cJSON_Delete(json);
    return valid ? listed : NULL;
}

const char *encode_record(Arena *arena, const ProbeRecord *record) {
    return as_line(arena, object_to_json(&probe_layout, record));
}

ProbeRecord *decode_record(Arena *arena, const char *text) {
    cJSON *json = cJSON_Parse(text);
    Error ignored;
    ProbeRecord *record = object_from_json(arena, &probe_layout, json, &ignored);
    cJSON_Delete(json);
    return record;
}

static const char *build_name(Arena *arena) {
    return arena_format(arena, "warpgauge %s (commit %s)", warpgauge_version, warpgauge_commit);
}

/* cJSON adds no member for a NULL string, and null for NAN. The deadline stays with the supervisor. */
const char *encode_job(Arena *arena, const Job *job) {
    const Settings *settings = &job->settings;
    const Vendor *vendor = job->target.vendor;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "build", build_name(arena));
    cJSON_AddNumberToObject(json, "task", job->task);
    cJSON_AddStringToObject(json, "entry", vendor ? vendor->entry : NULL);
    cJSON_AddStringToObject(json, "library", vendor ? vendor->library : NULL);
    cJSON_AddStringToObject(json, "probe", job->probe ? job->probe->id : NULL);
    cJSON_AddNumberToObject(json, "effort", settings->effort);
    cJSON_AddNumberToObject(json, "timer", settings->timer);
    cJSON_AddNumberToObject(json, "seed", settings->seed);
    cJSON_AddNumberToObject(json, "samples", (double)settings->samples);
    cJSON_AddNumberToObject(json, "max_memory_bytes", settings->max_memory_bytes);
    cJSON_AddStringToObject(json, "overrides", describe_overrides(arena, settings, NULL));
    return as_line(arena, job->task == TASK_MEASURE ? add_device(json, &job->target) : json);
}

static bool read_job(Arena *arena, const cJSON *json, Job *job, Error *error) {
    const char *build = text_at(arena, json, "build"), *probe = text_at(arena, json, "probe");
    if (build && !text_equal(build, build_name(arena)))
        return set_error(error, "it comes from %s, so the program was replaced during the run", build);
    Vendor vendor = {text_at(arena, json, "entry"), text_at(arena, json, "library")};
    if (vendor.entry && vendor.library)
        job->target.vendor = arena_copy(arena, &vendor, 1, sizeof vendor);
    Settings *settings = &job->settings;
    bool valid = build != NULL;
    job->task = (Task)index_at(json, "task", TASK_FIND_UNREGISTERED_DRIVER, &valid);
    settings->effort = (Effort)index_at(json, "effort", EFFORT_THOROUGH, &valid);
    settings->timer = (Timer)index_at(json, "timer", TIMER_AUTO, &valid);
    settings->seed = index_at(json, "seed", UINT32_MAX, &valid);
    settings->samples = index_at(json, "samples", UINT32_MAX, &valid);
    settings->max_memory_bytes = number_at(json, "max_memory_bytes");
    if (!valid || settings->max_memory_bytes < 0 ||
        (job->task == TASK_MEASURE && !read_device(arena, json, &job->target)))
        return set_error(error, "it is not a job that warpgauge wrote");
    job->probe = probe ? probe_named(arena, settings->suite, probe, error) : NULL;
    return (!probe || job->probe) &&
           settings_restore(arena, settings, text_at(arena, json, "overrides"), error);
}

bool decode_job(Arena *arena, ProbeSuite suite, const char *text, Job *job, Error *error) {
    *job = (Job){.settings.suite = suite};
    cJSON *json = cJSON_Parse(text);
    bool valid = read_job(arena, json, job, error);
    cJSON_Delete(json);
    return valid;
}
