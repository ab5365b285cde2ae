/* Each thread's free slots, for one pool and one queue. A cache is changed by its thread while that
 * is busy and the cache open, or under the lock: by its thread, or by whoever has closed it. */
#ifndef KIT_POOL_CACHE_H
#define KIT_POOL_CACHE_H

#include "slab.h"
#include "thread.h"

typedef struct {
    pool_slot *first;
    uint32_t room; /* for this many more */
    uint32_t size;
} cache_bin;

struct pool_cache {
    hash_entry entry;               /* in its thread's table */
    _Atomic(const void *) open_for; /* its key, or NULL while closed */
    mc_pool *pool;
    const void *family;
    int64_t live_bytes, peak_live_bytes; /* changes since it was last settled */
    cache_bin bins[CLASS_COUNT];

    unsigned largest_class; /* that it was ever refilled with */
    pool_depot *depot;
    const pool_thread *thread;
    mc_queue *queue;   /* NULL if its slots are clean */
    atomic_bool ended; /* its pool or queue is gone; setting this leaves it to its thread */
    LIST_ENTRY(pool_cache) link, in_queue;
};

extern pool_cache closed_cache;

/* Calls with no queue have a cache of clean slots. Where work has always finished, so do all. */
static inline const void *cache_key(const pool_depot *depot, const mc_queue *queue)
{
    return !queue || depot->device->description.synchronous ? (const void *)depot : queue;
}

/* The same with no look at the device, and none for a queue whose calls are all checked. */
static inline const void *cache_quick_key(const pool_depot *depot, mc_queue *queue)
{
    return queue ? LOAD(queue->cache_key) : depot;
}

static inline pool_cache **cache_seat(pool_thread *self, const mc_queue *queue)
{
    return &self->seats[queue ? queue->cache_seat : 0];
}

static inline bool cache_is_open_for(pool_cache *cache, const void *key)
{
    return atomic_load(&cache->open_for) == key;
}

static inline pool_slot *cache_pop(pool_cache *cache, cache_bin *bin, uintptr_t stamp)
{
    pool_slot *slot = bin->first;
    bin->first = slot_next(slot);
    bin->room++;
    STORE(slot->state, stamp);
    int64_t live = cache->live_bytes += bin->size;
    if (UNLIKELY(live > cache->peak_live_bytes)) cache->peak_live_bytes = live;
    return slot;
}

static inline void cache_push(pool_cache *cache, cache_bin *bin, pool_slot *slot)
{
    bin->first = slot_prepend(slot, bin->first);
    bin->room--;
    cache->live_bytes -= bin->size;
}

/* For a busy thread: gives its open cache for this pool and queue, if any, and seats it. */
pool_cache *cache_switch(pool_thread *self, const mc_pool *pool, const mc_queue *queue);

/* For a thread that is ending. */
void cache_drop_all(pool_thread *self);

/* The rest need the lock. */

/* This thread's cache, open and seated. NULL if it cannot have one. */
pool_cache *cache_open(mc_pool *pool, mc_queue *queue);

/* Fills an empty bin by half, from a slab that has free slots and then from others in its lane. */
void cache_refill(pool_cache *cache, pool_slab *slab);

/* Takes a dead slot, making room for it if need be. */
void cache_keep(pool_cache *cache, unsigned size_class, pool_slot *slot);

/* Sizes that grow step by step would leave a slot in every bin. So before the pool grows for a
 * class above all that it has had, this empties the cache just opened if that holds far more
 * than was ever live. Gives whether it did. */
bool cache_shed_excess(mc_pool *pool, unsigned size_class);

static inline void cache_settle(pool_cache *cache)
{
    mc_pool *pool = cache->pool;
    int64_t peak = pool->live_bytes + cache->peak_live_bytes;
    if (peak > pool->peak_live_bytes) pool->peak_live_bytes = peak;
    pool->live_bytes += cache->live_bytes;
    cache->live_bytes = cache->peak_live_bytes = 0;
}

/* These two act on every thread's caches of one pool, or with NULL of all. */
void cache_close_all(pool_depot *depot, mc_pool *pool);
void cache_empty_all(pool_depot *depot, mc_pool *pool);

/* Makes the pool's live bytes exact, and gives its live blocks. */
uint64_t cache_count_live(mc_pool *pool);

void cache_end_for_pool(mc_pool *pool);
void cache_end_for_queue(mc_queue *queue);

#endif
