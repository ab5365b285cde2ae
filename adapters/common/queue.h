#ifndef KIT_QUEUE_H
#define KIT_QUEUE_H

#include <stdatomic.h>

#include "device.h"

struct mc_queue {
    const mc_table *table;
    mc_device *device;
    mc_stream *stream;
    uint64_t serial;     /* nonzero, and never that of another queue */
    atomic_bool exposed; /* the user has the native handle, and so may capture the stream */

    /* Under kit_lock. The queue stays listed, and its stream alive, while it has waiters. */
    LIST_ENTRY(mc_queue) link;
    unsigned waiters;
};

/* Nonzero while the queue's stream is being captured into a graph. */
uint64_t kit_queue_capture_id(mc_queue *queue);

#endif
