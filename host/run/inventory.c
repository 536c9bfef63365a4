#include "host/run/inventory.h"

#include "host/base/text.h"
#include "host/run/messages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first try is short, because each driver then gets a try of its own, long enough to wake the cards of a
 * large node. No deadline cuts a try below the time that a busy machine needs to load a driver. */
static const double TOGETHER_SECONDS = 10, ALONE_SECONDS = 20, MIN_SECONDS = 3;

enum { ADDRESS = 'A', DEVICE = 'D', TROUBLE = 'T', FAULT = 'F', END = 'E' };

typedef struct {
    Arena *arena;
    const Driver *driver;
    Vendors vendors;
    const Vendor *only; /* NULL to list all drivers together. */
    Inventory inventory;
    DeviceAddress address; /* Of the device that comes next. */
} Listing;

static void send_device(void *context, DeviceAddress address, const Device *device) {
    char text[32];
    snprintf(text, sizeof text, "%u %u", address.platform, address.device);
    channel_send(*(Channel *)context, ADDRESS, text);
    send_object(*(Channel *)context, DEVICE, &device_layout, device);
}

static void send_line(Channel channel, char tag, const char *message) {
    char line[1024];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(message, "\n"), message);
    channel_send(channel, tag, line);
}

static void send_trouble(void *context, const char *message) {
    send_line(*(Channel *)context, TROUBLE, message);
}

static void send_fault(void *context, const char *message) {
    send_line(*(Channel *)context, FAULT, message);
}

static void list_in_child(void *context, Channel channel) {
    const Listing *listing = context;
    const DeviceSink sink = {send_device, send_trouble, &channel}, faults = {NULL, send_fault, &channel};
    if (listing->only)
        select_vendor(listing->only);
    listing->driver->list(&sink);
    FOR_EACH (Vendor, vendor, listing->vendors)
        if (!listing->only || listing->only == vendor)
            diagnose_vendor(listing->arena, vendor, &faults);
    channel_send(channel, END, "");
}

static void look_for_unregistered(void *context, Channel channel) {
    const Listing *listing = context;
    diagnose_unregistered(listing->arena, listing->vendors, &(DeviceSink){NULL, send_fault, &channel});
    channel_send(channel, END, "");
}

static void add_fault(Listing *listing, const char *fault) {
    LIST_ADD(listing->arena, listing->inventory.troubles, fault);
    LIST_ADD(listing->arena, listing->inventory.faults, fault);
}

static bool receive(void *context, char tag, const char *text) {
    Listing *listing = context;
    Arena *arena = listing->arena;
    const Device *device = tag == DEVICE ? receive_object(arena, &device_layout, text) : NULL;
    if (device) {
        ListedDevice listed = {listing->address, *device, listing->only};
        LIST_ADD(arena, listing->inventory.devices, arena_copy(arena, &listed, 1, sizeof listed));
    } else if (tag == ADDRESS) {
        char *rest = NULL;
        listing->address.platform = (unsigned)strtoul(text, &rest, 10);
        listing->address.device = (unsigned)strtoul(rest, NULL, 10);
    } else if (tag == TROUBLE) {
        LIST_ADD(arena, listing->inventory.troubles, text_cleaned(arena, text));
    } else if (tag == FAULT) {
        add_fault(listing, text_cleaned(arena, text));
    }
    return tag == END;
}

static bool ask_child(Listing *listing, void (*body)(void *context, Channel channel), double seconds,
                      Error *error) {
    Child child = {body, receive, NULL, listing, NAN, fmax(seconds, MIN_SECONDS)};
    return child_supervise(&child, error) == CHILD_FINISHED;
}

/* The loader calls every driver in its first call, so one that fails takes all of them down. */
static void list_one_by_one(Listing *listing, double seconds) {
    listing->inventory = (Inventory){0};
    FOR_EACH (Vendor, vendor, listing->vendors) {
        Error error;
        listing->only = vendor;
        if (!ask_child(listing, list_in_child, seconds, &error))
            add_fault(
                listing,
                arena_format(listing->arena,
                             "the driver that %s names %s while it listed its devices; reinstall it, or "
                             "remove the entry",
                             vendor->entry, error.message));
    }
}

Inventory take_inventory(Arena *arena, const Driver *driver, double deadline_seconds) {
    Listing listing = {.arena = arena, .driver = driver, .vendors = find_vendors(arena)};
    double first_seconds = fmin(deadline_seconds, TOGETHER_SECONDS);
    Error error;
    if (!ask_child(&listing, list_in_child, first_seconds, &error)) {
        if (listing.vendors.count > 0)
            list_one_by_one(&listing, deadline_seconds > 0 ? deadline_seconds : ALONE_SECONDS);
        else
            add_fault(&listing, arena_format(arena, "the process that lists devices %s", error.message));
    }
    ask_child(&listing, look_for_unregistered, first_seconds, &error);
    return listing.inventory;
}

const char *explain_no_device(Arena *arena, const Inventory *inventory) {
    const char *text = "no OpenCL device was found";
    FOR_EACH (const char, trouble, inventory->troubles)
        text = arena_format(arena, "%s\n  %s", text, trouble);
    if (inventory->faults.count > 0)
        return text; /* Each names its own cure. */
    return arena_format(arena,
                        "%s\nInstall your GPU's OpenCL driver (on Debian: nvidia-opencl-icd, "
                        "intel-opencl-icd, or for AMD ROCm or\n"
                        "mesa-opencl-icd), or pocl-opencl-icd to measure the CPU.",
                        text);
}

static bool device_matches(const Device *device, size_t index, const char *wanted) {
    if (name_index(device_class_names, wanted) >= 0)
        return text_equal(device_class_names[device->class], wanted);
    /* A longer number is part of a name, as in "4090". */
    if (*wanted && strlen(wanted) <= 2 && wanted[strspn(wanted, "0123456789")] == '\0')
        return strtoul(wanted, NULL, 10) == index;
    return text_mentions(device->name, wanted) || text_mentions(device->platform, wanted);
}

const ListedDevice *choose_device(Arena *arena, const Inventory *inventory, const char *wanted,
                                  Error *error) {
    if (inventory->devices.count == 0) {
        set_error(error, "%s", explain_no_device(arena, inventory));
        return NULL;
    }
    const char *listed = "";
    for (size_t i = 0; i < inventory->devices.count; i++) {
        const Device *device = &inventory->devices.items[i]->device;
        if (device_matches(device, i, wanted ? wanted : "gpu"))
            return inventory->devices.items[i];
        listed = arena_format(arena, "%s\n  %zu  %s (%s)", listed, i, device->name,
                              device_class_names[device->class]);
    }
    if (!wanted)
        return inventory->devices.items[0];
    set_error(error, "no device matches '%s'; choose one by index or name:%s", wanted, listed);
    return NULL;
}
