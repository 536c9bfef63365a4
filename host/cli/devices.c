#include "host/base/texts.h"
#include "host/cli/command.h"
#include "host/report/json.h"
#include "host/report/units.h"
#include "host/run/inventory.h"
#include "host/run/supervisor.h"

#include <math.h>

/* This is enough to build and launch one kernel with a cold compiler. */
static const double HEALTH_CHECK_SECONDS = 30;

static const Option options[] = {
    {"json", NULL, "Print JSON."},
    {"deadline", "SECONDS", "Give up on a driver after this long.", .unit = "s", .min = 0.1, .max = 1e7},
    {0},
};

static void print_json(const Inventory *inventory, const ListedDevice *preferred) {
    cJSON *json = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(json, "devices"),
          *troubles = cJSON_AddArrayToObject(json, "problems");
    for (size_t i = 0; i < inventory->devices.count; i++) {
        cJSON *device = object_to_json(&device_layout, &inventory->devices.items[i]->device);
        cJSON_AddNumberToObject(device, "index", (double)i);
        cJSON_AddBoolToObject(device, "default", inventory->devices.items[i] == preferred);
        cJSON_AddItemToArray(list, device);
    }
    FOR_EACH (const char, trouble, inventory->troubles)
        cJSON_AddItemToArray(troubles, cJSON_CreateString(trouble));
    json_emit(json);
}

static void print_text(Arena *arena, const Inventory *inventory, const ListedDevice *preferred) {
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const Device *device = &inventory->devices.items[i]->device;
        text_print_safely(
            stdout,
            arena_format(arena, "%zu  %s%s\n   %s, %s, %s, %s; %s, driver %s\n", i, device->name,
                         inventory->devices.items[i] == preferred ? "  (default)" : "",
                         device->simulated ? "simulated" : device_class_names[device->class],
                         format_quantity(arena, device->compute_units, "compute units"),
                         format_quantity(arena, device->clock_hz, "Hz"),
                         format_quantity(arena, device->global_bytes, "B"),
                         text_or(device->platform, "unnamed platform"), text_or(device->driver, "unknown")));
    }
}

/* A listed device may still lack its compiler. Each one that cannot run a kernel is added to the troubles. */
static bool any_device_works(Arena *arena, Inventory *inventory, double deadline_seconds) {
    Job job = {.settings = {.effort = EFFORT_TINY, .timer = TIMER_AUTO, .max_memory_bytes = NAN},
               .deadline_seconds = deadline_seconds > 0 ? deadline_seconds : HEALTH_CHECK_SECONDS};
    bool any = false;
    for (size_t i = 0; i < inventory->devices.count; i++) {
        job.target = *inventory->devices.items[i];
        const ProbeRecord *failed = check_health(arena, &job);
        any |= !failed;
        if (failed)
            texts_add(arena, &inventory->troubles, "device %zu, %s, %s", i, job.target.device.name,
                      failed->reason);
    }
    return any;
}

static ExitStatus devices(const Arguments *arguments) {
    double deadline_seconds = argument_number(arguments, "deadline", NAN);
    Inventory inventory = take_inventory(arguments->arena, deadline_seconds);
    bool usable = any_device_works(arguments->arena, &inventory, deadline_seconds);
    Error error;
    const ListedDevice *preferred = choose_device(arguments->arena, &inventory, NULL, &error);
    if (argument_given(arguments, "json"))
        print_json(&inventory, preferred);
    else
        print_text(arguments->arena, &inventory, preferred);
    if (!preferred)
        return complain(EXIT_NO_DEVICE, "%s", error.message);
    fflush(stdout);
    FOR_EACH (const char, trouble, inventory.troubles)
        notify("%s", trouble);
    return usable ? EXIT_DONE : EXIT_NO_DEVICE;
}

const Command devices_command = {"devices",
                                 NULL,
                                 0,
                                 0,
                                 "List the OpenCL devices, and what is wrong with the set-up",
                                 "Also builds and launches a trivial kernel on each device.",
                                 options,
                                 devices};
