#include "host/base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each request gets an allocation of its own, so that the sanitizers see every overrun. */
typedef struct Block {
    struct Block *previous;
    max_align_t bytes[];
} Block;

struct Arena {
    Block *newest;
};

void *must_allocate(void *memory) {
    if (!memory) {
        fputs("warpgauge: out of memory\n", stderr);
        abort();
    }
    return memory;
}

Arena *arena_new(void) {
    return must_allocate(calloc(1, sizeof(Arena)));
}

void arena_free(Arena *arena) {
    while (arena && arena->newest) {
        Block *block = arena->newest;
        arena->newest = block->previous;
        free(block);
    }
    free(arena);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    int fits = size == 0 || count <= (SIZE_MAX - sizeof(Block)) / size;
    Block *block = must_allocate(fits ? calloc(1, sizeof(Block) + count * size) : NULL);
    block->previous = arena->newest;
    arena->newest = block;
    return block->bytes;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t size) {
    /* The capacity is the next power of two, so it needs no field of its own. */
    if ((count & (count - 1)) != 0)
        return items;
    void *larger = arena_alloc(arena, count ? 2 * count + 1 : 2, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void numbers_add(Arena *arena, Numbers *numbers, double value) {
    numbers->values = arena_grow(arena, numbers->values, numbers->count, sizeof(double));
    numbers->values[numbers->count++] = value;
}
