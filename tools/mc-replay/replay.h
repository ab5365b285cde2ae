/* One pass over a trace, by one thread, on a new pool. Blocks are never touched. */
#ifndef MC_REPLAY_REPLAY_H
#define MC_REPLAY_REPLAY_H

#include <mc/mc.h>

#include "trace/trace.h"

/* Further streams share them. */
enum { MAX_QUEUES = 1024 };

typedef struct {
    /* The caller sets these. */
    const trace *trace;
    uint64_t limit;
    uint32_t slice_count; /* equal runs of events, after each of which the pool is looked at */

    mc_device *device;
    uint32_t queue_count;
    void **addresses;         /* of each block, also after its free; NULL if it was refused */
    uint64_t *slice_reserved; /* the most in each slice */
    uint64_t peak_reserved_bytes, driver_calls;
    uint64_t peak_served_bytes; /* the trace's peak, unless requests were refused */
    uint64_t calls;
    double seconds;

    uint32_t refusal_count;
    uint32_t first_refusal; /* an event, or TRACE_NEVER */
    char refusal[512];      /* the pool's words for it */
    char error[512];
} replay;

/* A request that is refused for lack of memory is left out, with its free. Any other failure gives
 * false and the error. Release the replay in both cases. */
bool replay_run(replay *self);
void replay_release(replay *self);

/* The first event of a slice, or with `slice_count` the number of events. */
uint32_t replay_slice_start(const replay *self, uint32_t slice);

/* How many bytes the event made live in this replay, or took away, modulo 2^64. */
uint64_t replay_change(const replay *self, const trace_event *event);

#endif
