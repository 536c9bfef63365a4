/* Commands that depend on each other form a route. Only the two ends of a route are touched, because a
 * command between them that did nothing would pass on the last sample's sentinels. */
#include "host/run/sentinels.h"

#include "host/run/measurement.h"

#include <string.h>

/* The sentinels of one route, which include its first and last word. A sentinel on the device costs a
 * command, so each route gets fewer where there are many routes. */
enum { SENTINELS = 8, SENTINELS_IF_MANY = 3, MANY_ROUTES = 4 };
/* A kernel's input up to this size is written whole. That takes one command, and Oclgrind forgets that the
 * rest of a buffer was initialised when the host writes a part. */
enum { WRITTEN_WHOLE = 64 << 10 };

typedef struct {
    size_t first, last; /* The indices of its commands. */
    uint32_t added;
    size_t count, offsets[SENTINELS];
    uint32_t sent[SENTINELS], received[SENTINELS];
    char *whole; /* The input, if it is written whole. */
} Route;

struct Sentinels {
    BufferPool *pool;
    const Sequence *sequence;
    Operation *operations;
    QueueSet queues;
    LIST_OF(Route) routes;
    Operation *pending; /* Untimed commands that wait to be submitted together. */
    size_t pending_count;
};

static bool same_offset(BufferOffset a, BufferOffset b) {
    return a.transfer == b.transfer && a.offset == b.offset;
}

size_t command_before(const Sequence *sequence, size_t index) {
    for (size_t earlier = index; earlier-- > 0;)
        if (same_offset(sequence->commands[earlier].to, sequence->commands[index].from))
            return earlier;
    return index;
}

static Route *route_for(Arena *arena, Sentinels *sentinels, size_t index) {
    size_t before = command_before(sentinels->sequence, index);
    FOR_EACH (Route, route, sentinels->routes)
        if (route->last == before)
            return route;
    Route *route = LIST_ADD(arena, sentinels->routes, ARENA_NEW(arena, Route));
    route->first = index;
    return route;
}

Sentinels *sentinels_plan(BufferPool *pool, const Sequence *sequence, Operation *operations) {
    Arena *arena = pool->run->arena;
    Sentinels *sentinels = ARENA_NEW(arena, Sentinels);
    *sentinels = (Sentinels){pool, sequence, operations,
                             transfer_queues(sequence->commands->from.transfer, sequence->profiled)};
    for (size_t i = 0; i < sequence->count; i++) {
        Route *route = route_for(arena, sentinels, i);
        route->last = i;
        route->added += sequence->commands[i].kernel.added;
    }
    size_t max = sentinels->routes.count < MANY_ROUTES ? SENTINELS : SENTINELS_IF_MANY, total = 0;
    FOR_EACH (Route, route, sentinels->routes) {
        const QueuedCommand *first = &sequence->commands[route->first];
        size_t words = first->bytes / sizeof(uint32_t);
        if (first->kind == COMMAND_KERNEL && first->bytes <= WRITTEN_WHOLE)
            route->whole = arena_alloc(arena, first->bytes, 1);
        route->count = smaller_size(words, max);
        total += route->count;
    }
    sentinels->pending = ARENA_ARRAY(arena, Operation, 2 * total);
    return sentinels;
}

/* Chooses the first word, the last, and one random word in each of equal stretches between them. */
static void draw(Random *random, Route *route, size_t words) {
    for (size_t i = 0; i < route->count; i++) {
        size_t word = i == 0 ? 0 : words - 1;
        if (i > 0 && i + 1 < route->count) {
            size_t stretch = (words - 2) / (route->count - 2);
            word = 1 + (i - 1) * stretch + random_below(random, stretch);
        }
        route->offsets[i] = word * sizeof(uint32_t);
        route->sent[i] = (uint32_t)random_next(random);
        route->received[i] = POISON;
    }
}

/* Writes or reads a route's words at an offset: at once if the host can reach it, otherwise by pending
 * commands. */
static void touch(Sentinels *sentinels, const Route *route, OperationKind kind, BufferOffset at, char *mapped,
                  uint32_t *words) {
    char *host = transfer_on_host(at.transfer) ? (char *)at.transfer->host + at.offset : mapped;
    for (size_t i = 0; i < route->count; i++)
        if (!host)
            sentinels->pending[sentinels->pending_count++] =
                (Operation){.kind = kind,
                            .queue = transfer_home_queue(at.transfer),
                            .memory = at.transfer->buffer.memory,
                            .offset = at.offset + route->offsets[i],
                            .bytes = sizeof *words,
                            .host = &words[i]};
        else if (kind == OPERATION_WRITE)
            memcpy(host + route->offsets[i], &words[i], sizeof *words);
        else
            memcpy(&words[i], host + route->offsets[i], sizeof *words);
}

static bool submit_untimed(const Sentinels *sentinels, Operation *operations, size_t count, Error *error) {
    const ProbeRun *run = sentinels->pool->run;
    double wall_ns;
    return count == 0 ||
           run->driver->submit(run->session, sentinels->queues, operations, count, &wall_ns, error);
}

static bool submit_pending(Sentinels *sentinels, Error *error) {
    size_t count = sentinels->pending_count;
    sentinels->pending_count = 0;
    return submit_untimed(sentinels, sentinels->pending, count, error);
}

static bool map_for_writing(const Sentinels *sentinels, Operation *unmap, Error *error) {
    Operation map = *unmap;
    map.kind = OPERATION_MAP_TO_WRITE;
    bool ok = submit_untimed(sentinels, &map, 1, error);
    unmap->host = map.host;
    return ok;
}

bool sentinels_place(Sentinels *sentinels, Error *error) {
    FOR_EACH (Route, route, sentinels->routes) {
        const QueuedCommand *first = &sentinels->sequence->commands[route->first];
        BufferOffset end = sentinels->sequence->commands[route->last].to;
        Operation *opening = &sentinels->operations[route->first];
        /* Otherwise the peer could keep its copy from the last sample, and fetch only the sentinels. */
        if (first->from.transfer->kind == PAIR_NEAR &&
            !transfer_fill(sentinels->pool, first->from.transfer, error))
            return false;
        if (first->kind == COMMAND_UNMAP && !map_for_writing(sentinels, opening, error))
            return false;
        draw(&sentinels->pool->run->random, route, first->bytes / sizeof(uint32_t));
        if (!same_offset(end, first->from))
            touch(sentinels, route, OPERATION_WRITE, end, NULL, route->received);
        touch(sentinels, route, OPERATION_WRITE, first->from,
              first->kind == COMMAND_UNMAP ? opening->host : route->whole, route->sent);
        if (route->whole)
            sentinels->pending[sentinels->pending_count++] =
                (Operation){.kind = OPERATION_WRITE,
                            .memory = first->from.transfer->buffer.memory,
                            .bytes = first->bytes,
                            .host = route->whole};
    }
    return submit_pending(sentinels, error);
}

static const char *describe_route(Arena *arena, const Sequence *sequence, const Route *route) {
    static const char *const kinds[] = {
        [COMMAND_COPY] = "a copy", [COMMAND_MAP] = "a map", [COMMAND_UNMAP] = "an unmap"};
    const QueuedCommand *command = &sequence->commands[route->last];
    if (route->first != route->last)
        return "a chain of commands";
    return command->kind == COMMAND_KERNEL ? arena_format(arena, "kernel %s", command->kernel.name)
                                           : kinds[command->kind];
}

static bool arrived(Arena *arena, const Sequence *sequence, const Route *route, Error *error) {
    for (size_t i = 0; i < route->count; i++) {
        uint32_t expected = route->sent[i] + route->added;
        if (route->received[i] == expected)
            continue;
        return set_wrong_output(
            error, "%s reported success, but the word at byte %zu of %zu %s",
            describe_route(arena, sequence, route), route->offsets[i], sequence->commands[route->first].bytes,
            route->received[i] == POISON
                ? "was never written"
                : arena_format(arena, "is 0x%08x instead of 0x%08x", route->received[i], expected));
    }
    return true;
}

bool sentinels_check(Sentinels *sentinels, Error *error) {
    FOR_EACH (Route, route, sentinels->routes) {
        const QueuedCommand *last = &sentinels->sequence->commands[route->last];
        Operation closing = sentinels->operations[route->last];
        for (size_t i = 0; i < route->count; i++)
            route->received[i] = POISON;
        touch(sentinels, route, OPERATION_READ, last->to, last->kind == COMMAND_MAP ? closing.host : NULL,
              route->received);
        if (last->kind == COMMAND_MAP) {
            closing.kind = OPERATION_UNMAP;
            closing.after = NULL;
            sentinels->pending[sentinels->pending_count++] = closing;
        }
    }
    if (!submit_pending(sentinels, error))
        return false;
    FOR_EACH (Route, route, sentinels->routes)
        if (!arrived(sentinels->pool->run->arena, sentinels->sequence, route, error))
            return false;
    return true;
}
