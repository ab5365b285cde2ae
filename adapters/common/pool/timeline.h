/* How far a queue's work has come, as the pools know it. Part of every queue.
 *
 * Frees are stamped with the current epoch. Recording a marker or starting a wait ends the epoch,
 * and when the marker or the wait finishes, so has all work queued before those frees. Nothing is
 * recorded when a block is freed: whoever wants the memory pays for that. */
#ifndef KIT_POOL_TIMELINE_H
#define KIT_POOL_TIMELINE_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "kit.h"

/* Freed blocks that nobody may use until `epoch` has finished. Being in the queue, these lists are
 * there even when the host has no memory left. */
typedef struct {
    void *slots;
    struct pool_extent *extents;
    uint64_t epoch;
} deferred_blocks;

typedef struct {
    /* finished < epoch, and needed <= epoch. Sequentially consistent, so that a free which sees an
     * epoch comes before the wait that ends it. */
    _Atomic uint64_t epoch, finished;
    _Atomic uint64_t needed; /* the latest that anything was stamped with */

    /* Under the depot's lock. */
    mc_marker *marker;
    uint64_t marked; /* the epoch that the marker ends */
    deferred_blocks older, newer;
    TAILQ_HEAD(, pool_claim) uses;   /* on live blocks */
    TAILQ_HEAD(, pool_claim) claims; /* on freed blocks, oldest first */
    LIST_HEAD(, pool_lane) lanes;
    LIST_HEAD(, pool_cache) caches;
    TAILQ_ENTRY(mc_queue) link;
} kit_timeline;

/* These need the depot's lock. */

/* The epoch for something that is freed now. */
static inline uint64_t timeline_stamp(kit_timeline *timeline)
{
    uint64_t epoch = atomic_load(&timeline->epoch);
    /* Threads read this cache line on every call, so it is written as seldom as can be. */
    if (atomic_load(&timeline->needed) != epoch) atomic_store(&timeline->needed, epoch);
    return epoch;
}

/* Finds out what has finished, without waiting, and marks the rest for the next time. */
void timeline_poll(mc_queue *queue);

/* Makes later work on `follower` come after all that `queue` has now. False if that cannot be. */
bool timeline_precede(mc_queue *queue, mc_queue *follower);

/* These do not. */

bool timeline_is_behind(const mc_queue *queue);
mc_status timeline_wait(mc_queue *queue);

/* A wait before memory is given back, which also succeeds once the device is lost. */
mc_status timeline_drain(mc_queue *queue);

#endif
