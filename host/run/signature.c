#include "host/run/signature.h"

#include <string.h>

/* Returns the scalar type behind a name such as "float4*", or NULL for a structure or a typedef. */
static const ElementType *scalar_of(Arena *arena, const char *type_name) {
    const char *name = text_replaced(arena, type_name, "unsigned ", "u");
    return element_type(arena_format(arena, "%.*s", (int)strcspn(name, "0123456789* "), name));
}

/* Integers of one size have the same bits whatever their sign. */
static bool same_bits(const ElementType *given, const ElementType *wanted) {
    return !wanted ||
           (given->size == wanted->size && (given->class == ELEMENT_REAL) == (wanted->class == ELEMENT_REAL));
}

static bool suits(Arena *arena, const JobArgument *argument, const KernelParameter *parameter) {
    const ElementType *wanted = scalar_of(arena, parameter->type);
    if (argument->buffer)
        return parameter->kind == PARAMETER_BUFFER && same_bits(argument->buffer->type, wanted);
    if (!argument->scalar)
        return parameter->kind == PARAMETER_LOCAL;
    bool is_vector = wanted && strpbrk(parameter->type, "0123456789");
    return parameter->kind == PARAMETER_VALUE && !is_vector && same_bits(argument->scalar, wanted) &&
           (!wanted || element_holds(wanted, argument->value));
}

static const char *describe(Arena *arena, const JobArgument *argument) {
    if (argument->buffer)
        return arena_format(arena, "the %s buffer '%s'", argument->buffer->type->name,
                            argument->buffer->name);
    return argument->scalar ? arena_format(arena, "the %s %.15g", argument->scalar->name, argument->value)
                            : "local memory";
}

bool check_signature(Arena *arena, const JobVariant *variant, Signature signature, Error *error) {
    static const char *const qualifiers[] = {
        [PARAMETER_BUFFER] = "global ", [PARAMETER_LOCAL] = "local ", [PARAMETER_OPAQUE] = ""};
    const char *kernel = variant->record->kernel;
    if (signature.count >= 0 && signature.count != (double)variant->arguments.count)
        return set_error(error, "kernel %s takes %.0f arguments, and 'args' has %zu", kernel, signature.count,
                         variant->arguments.count);
    for (size_t i = 0; i < signature.parameters.count && i < variant->arguments.count; i++) {
        const KernelParameter *parameter = signature.parameters.items[i];
        if (!suits(arena, variant->arguments.items[i], parameter))
            return set_error(error, "argument %zu is %s, but kernel %s takes the type '%s%s' for '%s'%s",
                             i + 1, describe(arena, variant->arguments.items[i]), kernel,
                             text_or(qualifiers[parameter->kind], ""), parameter->type, parameter->name,
                             parameter->kind == PARAMETER_OPAQUE ? ", which a job cannot give" : "");
    }
    return true;
}
