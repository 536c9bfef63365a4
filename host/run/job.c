#include "host/run/job.h"

#include "host/base/embedded.h"
#include "host/report/json.h"

#include <stdlib.h>

static const Field listed_device_fields[] = {
    {"platform", FIELD_NUMBER, offsetof(ListedDevice, address.platform), REQUIRED},
    {"index", FIELD_NUMBER, offsetof(ListedDevice, address.device), REQUIRED},
    {"peer", FIELD_NUMBER, offsetof(ListedDevice, address.peer)},
    {"device", FIELD_OBJECT, offsetof(ListedDevice, device), REQUIRED, .layout = &device_layout},
    {"vendor", FIELD_TEXT, offsetof(ListedDevice, vendor)},
};
const Layout listed_device_layout = {sizeof(ListedDevice), offsetof(ListedDevice, extra),
                                     listed_device_fields, COUNT_OF(listed_device_fields)};

static const Field speed_fields[] = {
    {"compute_ramp_ns", FIELD_NUMBER, offsetof(DeviceSpeed, compute_ramp_ns)},
    {"memory_ramp_ns", FIELD_NUMBER, offsetof(DeviceSpeed, memory_ramp_ns)},
    {"reference_throughput", FIELD_NUMBER, offsetof(DeviceSpeed, reference_throughput)},
};
static const Layout speed_layout = {sizeof(DeviceSpeed), offsetof(DeviceSpeed, extra), speed_fields,
                                    COUNT_OF(speed_fields)};

static const Field kernel_task_fields[] = {
    {"path", FIELD_TEXT, offsetof(KernelTask, path)},
    {"hash", FIELD_TEXT, offsetof(KernelTask, hash)},
    {"variants", FIELD_NUMBERS, offsetof(KernelTask, variants)},
    {"limits", FIELD_FACTS, offsetof(KernelTask, limits)},
};
static const Layout kernel_task_layout = {sizeof(KernelTask), offsetof(KernelTask, extra), kernel_task_fields,
                                          COUNT_OF(kernel_task_fields)};

static const char *const task_names[] = {"measure", "list", "find", "prebuild", "try", "time", "count", NULL};
static const Field job_fields[] = {
    {"task", FIELD_CHOICE, offsetof(Job, task), REQUIRED, task_names},
    {"target", FIELD_OBJECT, offsetof(Job, target), REQUIRED, .layout = &listed_device_layout},
    {"settings", FIELD_OBJECT, offsetof(Job, settings), REQUIRED, .layout = &run_layout},
    {"sampling_ns", FIELD_NUMBER, offsetof(Job, sampling_ns)},
    {"speed", FIELD_OBJECT, offsetof(Job, speed), ALWAYS, .layout = &speed_layout},
    {"kernel", FIELD_OBJECT, offsetof(Job, kernel), 0, .layout = &kernel_task_layout},
};
static const Layout job_layout = {sizeof(Job), offsetof(Job, extra), job_fields, COUNT_OF(job_fields)};

/* Deletes `json`. */
static const char *as_line(Arena *arena, cJSON *json) {
    char *printed = must_allocate(cJSON_PrintUnformatted(json));
    const char *line = arena_text(arena, printed);
    free(printed);
    cJSON_Delete(json);
    return line;
}

const char *encode_message(Arena *arena, const Layout *layout, const void *object) {
    return as_line(arena, object_to_json(layout, object));
}

void *decode_message(Arena *arena, const Layout *layout, const char *text) {
    cJSON *json = cJSON_Parse(text);
    Error ignored;
    void *object = object_from_json(arena, layout, json, &ignored);
    cJSON_Delete(json);
    return object;
}

static const char *build_name(Arena *arena) {
    return arena_format(arena, "warpgauge %s (commit %s)", warpgauge_version, warpgauge_commit);
}

const char *encode_job(Arena *arena, const Job *job) {
    cJSON *json = object_to_json(&job_layout, job);
    cJSON_AddStringToObject(json, "build", build_name(arena));
    cJSON_AddStringToObject(json, "probe", job->probe ? job->probe->id : HARNESS_ID);
    return as_line(arena, json);
}

const Job *decode_job(Arena *arena, ProbeSuite suite, const char *text, Error *error) {
    cJSON *json = cJSON_Parse(text);
    const char *build = cJSON_GetStringValue(cJSON_GetObjectItem(json, "build"));
    Job *job = NULL;
    if (build && !text_equal(build, build_name(arena)))
        set_error(error, "it comes from %s, so the program was replaced during the run", build);
    else if (build && (job = object_from_json(arena, &job_layout, json, error)))
        job->probe = suite_probe(suite, cJSON_GetStringValue(cJSON_GetObjectItem(json, "probe")));
    else
        set_error(error, "it is not a job that warpgauge wrote");
    cJSON_Delete(json);
    return job;
}
