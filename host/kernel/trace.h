/* What the Oclgrind plugin, which is C++, tells of a simulated launch. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { TRACE_LOAD, TRACE_STORE, TRACE_ATOMIC, TRACE_BRANCH, TRACE_JUMP } TraceOperation;

/* An access to global or local memory, or the end of a basic block, reached by one chain of calls. */
typedef struct {
    TraceOperation operation;
    int is_local;
    /* Both texts are valid only during the call. The first sorts sites into the order of the program's code,
     * with that of a function standing at its call. */
    const char *position;
    const char *file;
    unsigned line; /* 0 if the compiler gave none. */
} TraceSite;

/* All calls come from one thread at a time. */
typedef struct {
    void *context;
    /* Sites are numbered from 0, in the order of these calls. */
    void (*add_site)(void *context, const TraceSite *site);
    /* A work-item, by its linear local id, has executed a site. Only an access has an address and a size. */
    void (*step)(void *context, size_t work_item, uint32_t site, uint64_t address, uint32_t size);
    void (*end_work_group)(void *context);
    void (*report_error)(void *context, const char *message);
} TraceReceiver;

/* The plugin exports this function, which must be called before the first context is made. */
#define TRACE_CONNECT "warpgauge_trace_to"
typedef void TraceConnect(const TraceReceiver *receiver);
