#include "cache.h"

#include <stdlib.h>

#include "depot.h"
#include "order.h"

enum { BIN_BYTES = 2 << 20, FEWEST_SLOTS = 16, MOST_SLOTS = 128, EXCESS_BYTES = 4 << 20 };

pool_cache closed_cache;

static uint32_t capacity_of(const cache_bin *bin)
{
    return kit_smaller(kit_larger(BIN_BYTES / bin->size, FEWEST_SLOTS), MOST_SLOTS);
}

/* Moving slots */

static void give_back(pool_cache *cache, cache_bin *bin, uint32_t count)
{
    for (; count && bin->first; count--) {
        pool_slot *slot = bin->first;
        bin->first = slot_next(slot);
        bin->room++;
        cache->pool->lent_blocks--;
        pool_block block = {.slab = slab_at(cache->depot, slot->address), .slot = slot};
        order_release(&block, cache->queue);
    }
}

static void empty(pool_cache *cache)
{
    cache_settle(cache);
    for (unsigned size_class = 0; size_class < CLASS_COUNT; size_class++)
        give_back(cache, &cache->bins[size_class], UINT32_MAX);
}

void cache_refill(pool_cache *cache, pool_slab *slab)
{
    cache_bin *bin = &cache->bins[slab->size_class];
    cache->largest_class = kit_larger(cache->largest_class, slab->size_class);
    const pool_lane *lane = slab->lane;
    unsigned size_class = slab->size_class;
    for (uint32_t wanted = bin->room / 2; wanted && slab;
         slab = slab_first(lane, this_thread->shard, size_class)) {
        uint32_t count = wanted;
        bin->first = slab_take(slab, &count, bin->first);
        bin->room -= count;
        wanted -= count;
        cache->pool->lent_blocks += count;
    }
}

void cache_keep(pool_cache *cache, unsigned size_class, pool_slot *slot)
{
    cache_bin *bin = &cache->bins[size_class];
    if (!bin->room) give_back(cache, bin, capacity_of(bin) / 2);
    bin->first = slot_prepend(slot, bin->first);
    bin->room--;
    cache->pool->lent_blocks++;
}

bool cache_shed_excess(mc_pool *pool, unsigned size_class)
{
    pool_cache *cache = pool->latest_cache;
    if (!cache || cache->thread != this_thread || size_class <= cache->largest_class) return false;
    int64_t bytes = 0;
    for (const cache_bin *bin = cache->bins; bin < cache->bins + CLASS_COUNT; bin++)
        if (bin->first)
            bytes += kit_larger((uint64_t)(capacity_of(bin) - bin->room) * bin->size, SLAB_BYTES);
    if (bytes <= 2 * pool->peak_live_bytes + EXCESS_BYTES) return false;
    empty(cache);
    return true;
}

/* A thread's own caches */

static uintptr_t table_key(const mc_pool *pool, const void *key)
{
    return (uintptr_t)pool * 31 + (uintptr_t)key;
}

pool_cache *cache_switch(pool_thread *self, const mc_pool *pool, const mc_queue *queue)
{
    const void *key = cache_key(pool->depot, queue);
    pool_cache **seat = cache_seat(self, queue);
    if ((*seat)->pool == pool && cache_is_open_for(*seat, key)) return *seat;
    hash_entry *entry = *hash_bucket(&self->caches, table_key(pool, key));
    for (; entry; entry = entry->next) {
        pool_cache *cache = (pool_cache *)entry;
        if (cache->pool == pool && cache_is_open_for(cache, key)) return *seat = cache;
    }
    return NULL;
}

static bool free_if_ended(hash_entry *entry)
{
    pool_cache *cache = (pool_cache *)entry;
    if (!atomic_load(&cache->ended)) return false;
    for (pool_cache **seat = this_thread->seats; seat < this_thread->seats + CACHE_SEATS; seat++)
        if (*seat == cache) *seat = &closed_cache;
    free(cache);
    return true;
}

static pool_cache *create(pool_thread *self, mc_pool *pool, mc_queue *queue, uintptr_t key)
{
    pool_lane *lane = lane_for(pool, queue);
    pool_cache *cache = lane ? calloc(1, sizeof *cache) : NULL;
    if (!cache) return NULL;
    cache->entry.key = key;
    cache->pool = pool;
    cache->family = pool->anchored ? (const void *)lane : pool;
    cache->depot = pool->depot;
    cache->thread = self;
    cache->queue = queue;
    for (unsigned size_class = 0; size_class < CLASS_COUNT; size_class++) {
        cache_bin *bin = &cache->bins[size_class];
        bin->size = slab_class_size[size_class];
        bin->room = capacity_of(bin);
    }
    LIST_INSERT_HEAD(&pool->caches, cache, link);
    if (queue) LIST_INSERT_HEAD(&queue->timeline.caches, cache, in_queue);
    if (hash_is_crowded(&self->caches)) hash_sweep(&self->caches, free_if_ended);
    hash_add(&self->caches, &cache->entry);
    return cache;
}

pool_cache *cache_open(mc_pool *pool, mc_queue *queue)
{
    if (pool->synchronous)
        queue = NULL;
    else if (queue ? !pool->ordered : pool->anchored)
        return NULL;
    if (!thread_attach()) return NULL;
    pool_thread *self = this_thread;
    const void *key = cache_key(pool->depot, queue);
    pool_cache *cache = (pool_cache *)*hash_bucket(&self->caches, table_key(pool, key));
    while (cache && (cache->pool != pool || cache->queue != queue || atomic_load(&cache->ended)))
        cache = (pool_cache *)cache->entry.next;
    if (!cache && !(cache = create(self, pool, queue, table_key(pool, key)))) return NULL;
    STORE(cache->open_for, key);
    cache_settle(cache);
    return *cache_seat(self, queue) = pool->latest_cache = cache;
}

static void end(pool_cache *cache)
{
    empty(cache);
    if (cache->pool->latest_cache == cache) cache->pool->latest_cache = NULL;
    LIST_REMOVE(cache, link);
    if (cache->queue) LIST_REMOVE(cache, in_queue);
    atomic_store(&cache->ended, true);
}

static bool drop(hash_entry *entry)
{
    pool_cache *cache = (pool_cache *)entry;
    depot_lock(cache->depot);
    if (!atomic_load(&cache->ended)) end(cache);
    depot_unlock(cache->depot);
    free(cache);
    return true;
}

void cache_drop_all(pool_thread *self)
{
    hash_sweep(&self->caches, drop);
    hash_end(&self->caches);
}

/* Everyone's caches */

/* NULL for `only_pool` is any. Gives whether any of the caches was open. */
static bool for_each(pool_depot *depot, mc_pool *only_pool, void (*action)(pool_cache *cache))
{
    bool any_open = false;
    for (mc_pool *pool = only_pool ? only_pool : LIST_FIRST(&depot->pools); pool;
         pool = only_pool ? NULL : LIST_NEXT(pool, link))
        for (pool_cache *cache = LIST_FIRST(&pool->caches), *next; cache; cache = next) {
            next = LIST_NEXT(cache, link);
            any_open |= LOAD(cache->open_for) != NULL;
            action(cache);
        }
    return any_open;
}

static void shut(pool_cache *cache)
{
    atomic_store(&cache->open_for, NULL);
}

void cache_close_all(pool_depot *depot, mc_pool *pool)
{
    if (for_each(depot, pool, shut)) threads_quiesce();
}

void cache_empty_all(pool_depot *depot, mc_pool *pool)
{
    cache_close_all(depot, pool);
    for_each(depot, pool, empty);
}

uint64_t cache_count_live(mc_pool *pool)
{
    cache_close_all(pool->depot, pool);
    uint64_t blocks = pool->lent_blocks;
    for (pool_cache *cache = LIST_FIRST(&pool->caches); cache; cache = LIST_NEXT(cache, link)) {
        cache_settle(cache);
        for (const cache_bin *bin = cache->bins; bin < cache->bins + CLASS_COUNT; bin++)
            blocks -= capacity_of(bin) - bin->room;
    }
    return blocks;
}

void cache_end_for_pool(mc_pool *pool)
{
    cache_close_all(pool->depot, pool);
    for_each(pool->depot, pool, end);
}

void cache_end_for_queue(mc_queue *queue)
{
    if (LIST_EMPTY(&queue->timeline.caches)) return;
    pool_cache *cache;
    LIST_FOREACH (cache, &queue->timeline.caches, in_queue)
        shut(cache);
    threads_quiesce();
    while ((cache = LIST_FIRST(&queue->timeline.caches)))
        end(cache);
}
