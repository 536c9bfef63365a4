#include "host/kernel/contents.h"

#include "host/base/random.h"
#include "host/os/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NPY_MAGIC "\x93NUMPY"
/* No buffer may be this large. */
static const size_t DATA_SIZE_LIMIT = (size_t)2 << 30;

/* The header is the magic word, two bytes of version, a length, and a Python dictionary that ends its line.
 * Sets `start` to the place of the data. */
static bool skip_npy_header(const ElementType *type, char *bytes, size_t size, size_t *start, Error *error) {
    enum { VERSION_AT = 6, DICTIONARY_AT = 10, DICTIONARY_FROM_VERSION_2_AT = 12 };
    size_t at = bytes[VERSION_AT] == 1 ? DICTIONARY_AT : DICTIONARY_FROM_VERSION_2_AT;
    char *end = size > at ? strchr(bytes + at, '\n') : NULL, wanted[sizeof "'descr': '<f4'"];
    if (!end)
        return set_error(error, "its NumPy header is cut short");
    *end = '\0';
    *start = (size_t)(end + 1 - bytes);
    snprintf(wanted, sizeof wanted, "'descr': '%c%c%c'", type->size == 1 ? '|' : '<', "iuf"[type->class],
             (char)('0' + type->size));
    if (!strstr(bytes + at, wanted))
        return set_error(error, "the type %s needs %s, but the file's NumPy header is %.40s", type->name,
                         wanted, bytes + at);
    return !strstr(bytes + at, "'fortran_order': True") ||
           set_error(error, "it is in Fortran order; save numpy.ascontiguousarray(array)");
}

bool read_elements(const JobBuffer *buffer, const char *path, void *array, Error *error) {
    size_t size = 0, start = 0;
    char *bytes = file_read(path, DATA_SIZE_LIMIT, &size, error);
    if (!bytes)
        return set_error(error, "buffer '%s': %s", buffer->name, error->message);
    bool ok =
        !text_starts_with(bytes, NPY_MAGIC) || skip_npy_header(buffer->type, bytes, size, &start, error);
    if (ok && size - start != job_buffer_bytes(buffer))
        ok = set_error(error,
                       "it has %zu bytes of data, but %zu elements of type %s take %zu; a file is raw binary "
                       "or .npy, not text",
                       size - start, buffer->count, buffer->type->name, job_buffer_bytes(buffer));
    if (ok && array)
        memcpy(array, bytes + start, size - start);
    free(bytes);
    return ok || set_error(error, "buffer '%s': %s: %s", buffer->name, path, error->message);
}

static double random_element(const JobBuffer *buffer, Random *random) {
    double share = random_fraction(random);
    return buffer->type->class == ELEMENT_REAL
               ? (1 - share) * buffer->low + share * buffer->high
               : buffer->low + floor(share * (buffer->high - buffer->low + 1));
}

bool fill_elements(const JobBuffer *buffer, uint64_t seed, void *array, Error *error) {
    if (buffer->fill == FILL_FILE)
        return read_elements(buffer, buffer->file, array, error);
    Random random = {seed ^ text_hash(buffer->name)};
    for (size_t i = 0; buffer->fill != FILL_ZERO && i < buffer->count; i++)
        element_set(buffer->type, array, i,
                    buffer->fill == FILL_RANDOM  ? random_element(buffer, &random)
                    : buffer->fill == FILL_INDEX ? (double)i
                                                 : buffer->constant);
    return true;
}

bool check_data_files(const KernelJob *job, Error *error) {
    FOR_EACH (JobBuffer, buffer, job->buffers)
        if ((buffer->file && !read_elements(buffer, buffer->file, NULL, error)) ||
            (buffer->expected && !read_elements(buffer, buffer->expected, NULL, error)))
            return set_error(error, "%s: %s", job->path, error->message);
    return true;
}
