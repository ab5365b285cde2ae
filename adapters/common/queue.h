#ifndef KIT_QUEUE_H
#define KIT_QUEUE_H

#include <stdatomic.h>

#include "device.h"
#include "pool/timeline.h"

struct mc_queue {
    const mc_table *table;
    mc_device *device;
    mc_stream *stream;
    uint64_t serial;        /* nonzero, and never that of another queue */
    atomic_bool capturable; /* the user has the native handle, and the device has graphs */

    struct pool_depot *depot; /* the device's */
    /* The key of its caches; once it is capturable, one that no cache has. Orders nothing. */
    _Atomic(const void *) cache_key;
    kit_timeline timeline;

    /* Under kit_lock. The queue stays listed, and its stream alive, while it has waiters. */
    LIST_ENTRY(mc_queue) link;
    unsigned waiters;
};

/* Treats the queue as if the user had its native handle. */
mc_status kit_queue_expose(mc_queue *queue);

/* Nonzero while the queue's stream is being captured into a graph. */
static inline uint64_t kit_queue_capture_id(mc_queue *queue)
{
    if (!queue->capturable) return 0;
    uint64_t id = 0;
    return kit_backend.stream_capture_id(queue->stream, &id) == MC_OK ? id : 0;
}

#endif
