/* Blocks of either sort: finding them, and making them live or dead. All but the first call are
 * under the lock. */
#ifndef KIT_POOL_BLOCK_H
#define KIT_POOL_BLOCK_H

#include "cache.h"

typedef struct {
    mc_pool *pool;
    void *start;
    size_t size;
} pool_sighting;

/* Describes the live slot that contains `ptr`, if it is easy to find. False says nothing. */
static inline bool block_sight(pool_depot *depot, const void *ptr, pool_sighting *seen)
{
    if (UNLIKELY(!thread_has_record())) return false;
    pool_thread *self = this_thread;
    thread_enter(self);
    slot_guess guess;
    bool live = slab_guess(depot, (uintptr_t)ptr, &guess);
    if (LIKELY(live)) {
        uintptr_t start = guess.slot->address;
        *seen = (pool_sighting){guess.slab->pool, (void *)start, slab_class_size[guess.size_class]};
        live = (uintptr_t)ptr - start < seen->size && is_stamp(LOAD(guess.slot->state));
    }
    thread_leave(self);
    return live;
}

/* Finds the live block that starts at `ptr`, or that contains it, or says why there is none. */
mc_status block_at(pool_depot *depot, const void *ptr, pool_block *block);
mc_status block_around(pool_depot *depot, const void *ptr, pool_block *block);

/* Makes a dead block live, and gives its start. */
void *block_lend(const pool_block *block);

/* Makes a live block dead, and says whether it has a hold. Fails if another thread was first. */
mc_status block_take_back(const pool_block *block, bool *held);

/* Sends the free of a live block through its hold. Fails if another thread has freed it. */
mc_status block_mark_held(const pool_block *block);

/* The caller's own cache is settled first, which makes the peak exact for one thread. */
static inline void pool_count_live(mc_pool *pool, int blocks, int64_t bytes)
{
    pool_cache *cache = pool->latest_cache;
    if (cache && cache->thread == this_thread && (cache->live_bytes | cache->peak_live_bytes))
        cache_settle(cache);
    pool->lent_blocks += blocks;
    pool->live_bytes += bytes;
    if (bytes > 0 && pool->live_bytes > pool->peak_live_bytes)
        pool->peak_live_bytes = pool->live_bytes;
}

static inline void block_lend_extent(mc_pool *pool, pool_extent *extent)
{
    extent->use = EXTENT_LIVE;
    hash_add(&pool->depot->extents, &extent->entry);
    pool_count_live(pool, 1, (int64_t)extent->size);
}

/* `link` leads to it in the depot's table. */
static inline void block_take_back_extent(pool_depot *depot, pool_extent *extent, hash_entry **link)
{
    hash_unlink(&depot->extents, &extent->entry, link);
    extent->use = EXTENT_UNUSED;
    pool_count_live(extent->region->pool, -1, -(int64_t)extent->size);
}

static inline pool_region *block_region(const pool_block *block)
{
    return (block->extent ? block->extent : block->slab->extent)->region;
}

static inline mc_pool *block_pool(const pool_block *block)
{
    return block_region(block)->pool;
}

static inline uintptr_t block_start(const pool_block *block)
{
    return block->extent ? block->extent->start : block->slot->address;
}

static inline size_t block_size(const pool_block *block)
{
    return block->extent ? block->extent->size : slab_class_size[block->slab->size_class];
}

/* What the user may touch of a live block. */
static inline size_t block_usable_size(const pool_block *block)
{
    return block_pool(block)->marked ? block->extent->asked : block_size(block);
}

/* Dead blocks that wait together. Taking gives false if none is left. */
void batch_add(deferred_blocks *batch, const pool_block *block);
bool batch_take(deferred_blocks *batch, pool_depot *depot, pool_block *block);

#endif
