#include "host/device/vendors.h"

#include "host/base/texts.h"
#include "host/os/files.h"
#include "host/os/process.h"

#include <stdlib.h>
#include <string.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

static const char *standard_folder(void) {
    return text_or(getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors");
}

/* Returns a folder, an .icd file or a library. */
static const char *selection(void) {
    return text_or(getenv("OCL_ICD_VENDORS"), standard_folder());
}

/* If not, the user has picked one driver. */
static bool folder_is_selected(void) {
    return file_is_folder(selection()) || text_equal(selection(), standard_folder());
}

/* Only the line feed is removed, because the loader takes other white space for part of the name. */
static void add_entry(Arena *arena, Vendors *vendors, const char *path) {
    char *library = file_read_small(arena, path);
    library[strcspn(library, "\n")] = '\0';
    LIST_ADD_COPY(arena, *vendors, (Vendor){path, library});
}

Vendors find_vendors(Arena *arena) {
    Vendors vendors = {0};
    const char *selected = arena_text(arena, selection());
    if (folder_is_selected()) {
        FOR_EACH (const char, path, folder_paths(arena, selected, ".icd"))
            add_entry(arena, &vendors, path);
    } else if (text_ends_with(selected, ".icd")) {
        const char *installed = arena_format(arena, "%s/%s", standard_folder(), selected);
        add_entry(arena, &vendors, file_exists(installed) ? installed : selected);
    } else {
        LIST_ADD_COPY(arena, vendors, (Vendor){selected, selected});
    }
    return vendors;
}

/* ocl-icd reads the first variable. Khronos's loader finds no folder there, and reads the second. */
void select_vendor(const Vendor *vendor) {
    environment_set("OCL_ICD_VENDORS", vendor->entry);
    environment_set("OCL_ICD_FILENAMES", vendor->library);
}

const char *diagnose_vendor(Arena *arena, const Vendor *vendor) {
    Error error;
    if (!*vendor->library)
        return arena_format(arena, "%s cannot be read or is empty; it should name a driver's library",
                            vendor->entry);
    if (library_loads(vendor->library, &error))
        return NULL;
    return arena_format(
        arena, "%s names a library that cannot be loaded (%s); reinstall that driver, or remove the entry",
        vendor->entry, error.message);
}

const char *diagnose_unregistered(Arena *arena) {
    if (!folder_is_selected())
        return NULL;
    FOR_EACH (Vendor, vendor, find_vendors(arena))
        if (text_mentions(vendor->library, "libnvidia-opencl"))
            return NULL;
    Error error;
    if (!library_loads(NVIDIA_LIBRARY, &error))
        return NULL;
    return arena_format(arena,
                        "NVIDIA's OpenCL library is installed, but no .icd file names it; as root, "
                        "run 'mkdir -p %s && echo " NVIDIA_LIBRARY " > %s/nvidia.icd', or set "
                        "OCL_ICD_VENDORS=" NVIDIA_LIBRARY,
                        selection(), selection());
}
