/* Recorded allocations, read from RMM's event log or MiniMalloc's lifetimes. docs/replay.md
 * describes both formats. */
#ifndef MC_TRACE_H
#define MC_TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A line gives at most two events, so 32 bits count both. */
#define TRACE_MAX_LINES 2000000000U
#define TRACE_NEVER UINT32_MAX
#define TRACE_NO_INSTANT UINT64_MAX

typedef enum { TRACE_EVENT_LOG, TRACE_LIFETIMES } trace_format;
typedef enum { TRACE_ALLOCATE, TRACE_FREE, TRACE_FAILURE } trace_action;

typedef struct {
    uint64_t instant; /* microseconds since midnight, or `lower` or `upper` */
    uint32_t block;
    uint32_t line;   /* 0 for the allocation of a block that the log only frees */
    uint32_t stream; /* numbered from 0, as they appear */
    trace_action action;
} trace_event;

/* Live after the events from `born` up to but not including `died`. A request that failed has a
 * block too, which is never born. */
typedef struct {
    uint64_t size; /* above 0, unless the request failed */
    uint64_t name; /* the pointer, or where the id starts in `ids` */
    uint32_t born, died;
} trace_block;

enum { TRACE_MESSAGE_BYTES = 400, TRACE_MAX_NOTES = 3 };

typedef struct {
    trace_format format;
    trace_event *events; /* in the order in which they happen */
    trace_block *blocks;
    char *ids;
    uint32_t event_count, block_count, stream_count;

    uint32_t allocation_count; /* without the next three */
    uint32_t inherited_count;  /* blocks that are only freed; the first events allocate them */
    uint32_t empty_count;      /* requests for no bytes or no time, which have no events */
    uint32_t failure_count;
    uint32_t first_failure; /* an event, or TRACE_NEVER */
    uint64_t peak_live_bytes;
    uint32_t peak_event; /* the first after which that many are live, or TRACE_NEVER */

    bool cut_off;
    /* What the user should know although the trace was read, and why it was not. Each starts with
     * its line, if it has one, and may quote the file's bytes. */
    char notes[TRACE_MAX_NOTES][TRACE_MESSAGE_BYTES];
    uint32_t note_count;
    char error[TRACE_MESSAGE_BYTES];
    bool out_of_memory; /* the error is the host's, not the file's */
} trace;

/* Is told now and then how many of the file's bytes have been read. */
typedef void trace_progress(uint64_t bytes);

/* Reads to the end of `file`, which may be a pipe. `progress` may be NULL. After a failure, only
 * the error is valid, and there is nothing to release. */
bool trace_read(trace *self, FILE *file, trace_progress *progress);
void trace_release(trace *self);

static inline bool trace_is_live(const trace_block *block, uint32_t after_event)
{
    return block->born <= after_event && after_event < block->died;
}

#endif
