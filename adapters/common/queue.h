#ifndef KIT_QUEUE_H
#define KIT_QUEUE_H

#include <stdatomic.h>

#include "device.h"
#include "pool/timeline.h"

typedef enum { QUEUE_OWNED, QUEUE_LENT_FOR_GOOD, QUEUE_LENT_TO_GUESTS } queue_role;

/* A queue's part in mc_queue_enter. */
typedef struct {
    queue_role role;
    const void *native; /* the last guest; these two are the visitor's while it is `entered` */
    uint64_t id;
    bool entered; /* these two are under kit_lock */
    LIST_ENTRY(mc_queue) link;
} queue_guest;

struct mc_queue {
    const mc_table *table;
    mc_device *device;
    mc_stream *stream;
    uint64_t serial;        /* nonzero, and never that of another queue */
    atomic_bool capturable; /* the user has the native handle, and the device has graphs */

    struct pool_depot *depot; /* the device's */
    /* The key of its caches, or one that no cache has. Orders nothing. */
    _Atomic(const void *) cache_key;
    unsigned cache_seat; /* where a thread looks first for its cache; 0 is that of clean ones */
    kit_timeline timeline;
    atomic_size_t last_partial_wait; /* its number among the device's; orders nothing */

    /* Under kit_lock. The queue stays listed, and its stream alive, while it has waiters. */
    LIST_ENTRY(mc_queue) link;
    unsigned waiters;

    queue_guest guest;
};

/* Makes a queue that takes over the stream, also when it fails. */
mc_status kit_queue_adopt(mc_device *device, mc_stream *stream, bool exposed, mc_queue **result);

/* Keeps the queue off the pools' fastest paths, which ask nothing of the back end. */
static inline void kit_queue_check_each_call(mc_queue *queue)
{
    queue->cache_key = &queue->cache_key;
}

/* Whoever takes over memory that is freed on the queue after this can follow its work so far. */
static inline mc_status kit_queue_before_free(mc_queue *queue)
{
    if (!queue || queue->guest.role != QUEUE_LENT_TO_GUESTS) return MC_OK;
    return kit_backend.stream_publish(queue->stream);
}

/* Refuses a queue of mc_queue_enter. */
mc_status kit_queue_require_owned(const mc_queue *queue);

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
