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
    const QueuedCommand *first, *last;
    uint32_t added;
    size_t count, offsets[SENTINELS];
    uint32_t sent[SENTINELS], received[SENTINELS];
    char *whole; /* The input, if it is written whole. */
} Route;

struct Sentinels {
    BufferPool *pool;
    const Sequence *sequence;
    Operation *operations;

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
    const QueuedCommand *commands = sentinels->sequence->commands;
    const QueuedCommand *before = &commands[command_before(sentinels->sequence, index)];
    FOR_EACH (Route, route, sentinels->routes)
        if (route->last == before)
            return route;
    return LIST_ADD_COPY(arena, sentinels->routes, (Route){.first = &commands[index]});
}

Sentinels *sentinels_plan(BufferPool *pool, const Sequence *sequence, Operation *operations) {
    Arena *arena = pool->run->arena;
    Sentinels *sentinels = ARENA_NEW(arena, Sentinels);
    *sentinels = (Sentinels){pool, sequence, operations};
    for (size_t i = 0; i < sequence->count; i++) {
        Route *route = route_for(arena, sentinels, i);
        route->last = &sequence->commands[i];
        route->added += sequence->commands[i].kernel.added;
    }
    size_t max = sentinels->routes.count < MANY_ROUTES ? SENTINELS : SENTINELS_IF_MANY;
    FOR_EACH (Route, route, sentinels->routes) {
        if (route->first->kind == COMMAND_KERNEL && route->first->bytes <= WRITTEN_WHOLE)
            route->whole = arena_alloc(arena, route->first->bytes, 1);
        route->count = smaller_size(route->first->bytes / sizeof(uint32_t), max);
    }
    sentinels->pending = ARENA_ARRAY(arena, Operation, 2 * max * sentinels->routes.count);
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

static void postpone(Sentinels *sentinels, Operation operation) {
    sentinels->pending[sentinels->pending_count++] = operation;
}

/* Writes or reads a route's words at an offset: at once if the host can reach it, otherwise by pending
 * commands. */
static void touch(Sentinels *sentinels, const Route *route, OperationKind kind, BufferOffset at, char *mapped,
                  uint32_t *words) {
    char *host = transfer_on_host(at.transfer) ? (char *)at.transfer->host + at.offset : mapped;
    for (size_t i = 0; i < route->count; i++)
        if (!host)
            postpone(sentinels,
                     transfer_access(kind, (BufferOffset){at.transfer, at.offset + route->offsets[i]},
                                     &words[i], sizeof *words));
        else if (kind == OPERATION_WRITE)
            memcpy(host + route->offsets[i], &words[i], sizeof *words);
        else
            memcpy(&words[i], host + route->offsets[i], sizeof *words);
}

static bool submit_untimed(const Sentinels *sentinels, Operation *operations, size_t count) {
    const ProbeRun *run = sentinels->pool->run;
    QueueSet queues =
        transfer_queues(sentinels->sequence->commands->from.transfer, sentinels->sequence->profiled);
    double wall_ns;
    return count == 0 || run->driver->submit(run->session, queues, operations, count, &wall_ns);
}

static Operation *operation_of(const Sentinels *sentinels, const QueuedCommand *command) {
    return &sentinels->operations[command - sentinels->sequence->commands];
}

bool sentinels_place(Sentinels *sentinels) {
    sentinels->pending_count = 0;
    FOR_EACH (Route, route, sentinels->routes) {
        const QueuedCommand *first = route->first;
        /* Otherwise the peer could keep its copy from the last sample, and fetch only the sentinels. */
        if (first->from.transfer->kind == PAIR_NEAR && !transfer_fill(sentinels->pool, first->from.transfer))
            return false;
        char *mapped = route->whole;
        if (first->kind == COMMAND_UNMAP) {
            Operation map = *operation_of(sentinels, first);
            map.kind = OPERATION_MAP_TO_WRITE;
            if (!submit_untimed(sentinels, &map, 1))
                return false;
            mapped = operation_of(sentinels, first)->host = map.host;
        }
        draw(&sentinels->pool->run->random, route, first->bytes / sizeof(uint32_t));
        if (!same_offset(route->last->to, first->from))
            touch(sentinels, route, OPERATION_WRITE, route->last->to, NULL, route->received);
        touch(sentinels, route, OPERATION_WRITE, first->from, mapped, route->sent);
        if (route->whole)
            postpone(sentinels, transfer_access(OPERATION_WRITE, first->from, route->whole, first->bytes));
    }
    return submit_untimed(sentinels, sentinels->pending, sentinels->pending_count);
}

static const char *describe_route(Arena *arena, const Route *route) {
    static const char *const kinds[] = {
        [COMMAND_COPY] = "a copy", [COMMAND_MAP] = "a map", [COMMAND_UNMAP] = "an unmap"};
    if (route->first != route->last)
        return "a chain of commands";
    return route->last->kind == COMMAND_KERNEL ? arena_format(arena, "kernel %s", route->last->kernel.name)
                                               : kinds[route->last->kind];
}

static bool arrived(ProbeRun *run, const Route *route) {
    for (size_t i = 0; i < route->count; i++) {
        uint32_t received = route->received[i], expected = route->sent[i] + route->added;
        if (received != expected)
            return set_wrong_output(
                run, "%s reported success, but the word at byte %zu of %zu %s",
                describe_route(run->arena, route), route->offsets[i], route->first->bytes,
                received == POISON
                    ? "was never written"
                    : arena_format(run->arena, "is 0x%08x instead of 0x%08x", received, expected));
    }
    return true;
}

bool sentinels_check(Sentinels *sentinels) {
    sentinels->pending_count = 0;
    FOR_EACH (Route, route, sentinels->routes) {
        const QueuedCommand *last = route->last;
        Operation closing = *operation_of(sentinels, last);
        for (size_t i = 0; i < route->count; i++)
            route->received[i] = POISON;
        touch(sentinels, route, OPERATION_READ, last->to, last->kind == COMMAND_MAP ? closing.host : NULL,
              route->received);
        if (last->kind == COMMAND_MAP) {
            closing.kind = OPERATION_UNMAP;
            closing.after = NULL;
            postpone(sentinels, closing);
        }
    }
    if (!submit_untimed(sentinels, sentinels->pending, sentinels->pending_count))
        return false;
    FOR_EACH (Route, route, sentinels->routes)
        if (!arrived(sentinels->pool->run, route))
            return false;
    return true;
}
