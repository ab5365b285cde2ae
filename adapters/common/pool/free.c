/* From a pointer back to free memory. A slot that a cache has room for takes no lock. */
#include "allocate.h"
#include "cache.h"
#include "depot.h"
#include "hold.h"
#include "marks.h"
#include "memory/peers.h"
#include "order.h"
#include "splice.h"

mc_status pool_refuse_other_pool(void)
{
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the block is of another pool");
}

OUT_OF_LINE static mc_status free_any_block(pool_depot *depot, const mc_pool *only, mc_queue *queue,
                                            uint64_t capture, void *ptr)
{
    pool_block block;
    bool held;
    KIT_TRY(block_at(depot, ptr, &block));
    mc_pool *pool = block_pool(&block);
    if (only && pool != only) return pool_refuse_other_pool();
    KIT_TRY(block_take_back(&block, &held));
    if (UNLIKELY(pool->marked)) {
        marks_release(block.extent);
        return MC_OK;
    }
    if (UNLIKELY(held || capture)) {
        hold_release(&block, queue, capture);
        return MC_OK;
    }
    pool_cache *cache = block.extent ? NULL : cache_open(pool, queue);
    if (cache && cache->family == LOAD(block.slab->family))
        cache_keep(cache, block.slab->size_class, block.slot);
    else
        order_release(&block, queue);
    return MC_OK;
}

/* The usual case of a large block comes first: no hold, and a lane that is at hand. */
ALWAYS_INLINE mc_status free_locked(pool_depot *depot, const mc_pool *only, mc_queue *queue,
                                    uint64_t capture, void *ptr)
{
    hash_entry **link = hash_link(&depot->extents, (uintptr_t)ptr);
    pool_extent *extent = (pool_extent *)*link;
    if (UNLIKELY(!extent || extent->use != EXTENT_LIVE || capture ||
                 (only && extent->region->pool != only)))
        return free_any_block(depot, only, queue, capture, ptr);
    mc_pool *pool = extent->region->pool;
    block_take_back_extent(depot, extent, link);
    pool_lane *lane = pool->synchronous || pool->ordered ? lane_for(pool, queue) : NULL;
    if (LIKELY(lane && (!pool->anchored || extent->region->home == lane)))
        splice_release(extent, lane);
    else
        order_release(&(pool_block){.extent = extent}, queue);
    return MC_OK;
}

/* Makes a slot dead, unless it is so already, has a hold, or is another thread's privilege. */
static inline bool kill_slot(const pool_thread *self, pool_slot *slot, bool may_contend)
{
    uintptr_t state = LOAD(slot->state);
    if (LIKELY(state == atomic_load(&self->privilege))) return true;
    if (!may_contend) return false;
    return is_stamp(state) && state != HELD_STAMP && !stamp_is_privileged(state) &&
           atomic_compare_exchange_strong(&slot->state, &state, 0);
}

static inline bool give_to(pool_cache *cache, const pool_thread *self, const slot_guess *guess,
                           uintptr_t address, bool may_contend)
{
    pool_slot *slot = guess->slot;
    cache_bin *bin = &cache->bins[guess->size_class];
    if (UNLIKELY(LOAD(guess->slab->family) != cache->family) ||
        UNLIKELY(slot->address != address) || UNLIKELY(!bin->room) ||
        UNLIKELY(!kill_slot(self, slot, may_contend)))
        return false;
    cache_push(cache, bin, slot);
    return true;
}

/* The fast path: this thread's own slot, of the pool of its last call on the queue. */
static inline bool give_to_current_cache(pool_depot *depot, const mc_pool *only, mc_queue *queue,
                                         uintptr_t address)
{
    pool_thread *self = this_thread;
    pool_cache *cache = *cache_seat(self, queue);
    thread_enter(self);
    bool serves = LIKELY(cache_is_open_for(cache, cache_quick_key(depot, queue))) &&
                  (!only || LIKELY(cache->pool == only));
    slot_guess guess;
    bool given = serves && slab_guess(depot, address, &guess) &&
                 give_to(cache, self, &guess, address, false);
    thread_leave(self);
    return given;
}

OUT_OF_LINE static bool give_to_any_cache(pool_depot *depot, const mc_pool *only, mc_queue *queue,
                                          uintptr_t address)
{
    pool_thread *self = this_thread;
    if (!thread_has_record()) return false;
    thread_enter(self);
    slot_guess guess;
    const mc_pool *pool = slab_guess(depot, address, &guess) ? guess.slab->pool : NULL;
    bool cached = pool && (!only || pool == only) && (!queue || pool->ordered || pool->synchronous);
    pool_cache *cache = cached ? cache_switch(self, pool, queue) : NULL;
    bool given = cache && give_to(cache, self, &guess, address, true);
    thread_leave(self);
    if (LOAD(self->privilege) == NO_STAMP && ++self->swaps % SWAPS_PER_STAMP == 0)
        thread_renew_stamp();
    return given;
}

ALWAYS_INLINE mc_status free_anywhere(pool_depot *depot, const mc_pool *only, mc_queue *queue,
                                      void *ptr)
{
    if (!ptr) return MC_OK;
    KIT_TRY(kit_queue_before_free(queue));
    uint64_t capture = queue ? kit_queue_capture_id(queue) : 0;
    bool may_be_slot =
        slabs_surround(depot, (uintptr_t)ptr) && LOAD(*slab_map_entry(depot, (uintptr_t)ptr)) != 0;
    if (may_be_slot && !capture && give_to_any_cache(depot, only, queue, (uintptr_t)ptr))
        return MC_OK;
    return UNDER_LOCK(depot, free_locked(depot, only, queue, capture, ptr));
}

/* What the user launched on a queue before its capture began may still use the block. So it is
 * freed on one such queue, and in use on the others. */
static mc_status free_behind_captures(pool_depot *depot, const mc_pool *only, void *ptr,
                                      size_t partial_before)
{
    pool_block block;
    KIT_TRY(block_at(depot, ptr, &block));
    mc_queue *queue, *first = NULL;
    TAILQ_FOREACH (queue, &depot->queues, timeline.link) {
        if (LOAD(queue->last_partial_wait) <= partial_before) continue;
        if (first)
            KIT_TRY(hold_use(&block, queue, 0));
        else
            first = queue;
    }
    return free_any_block(depot, only, first, 0, ptr);
}

mc_status pool_free(pool_depot *depot, const mc_pool *only, mc_queue *queue, void *ptr)
{
    mc_device *device = depot->device;
    if (ptr && !queue && !device->description.synchronous) {
        size_t partial = LOAD(device->partial_waits);
        KIT_TRY(kit_wait_for_memory_users(device));
        if (UNLIKELY(LOAD(device->partial_waits) != partial))
            return UNDER_LOCK(depot, free_behind_captures(depot, only, ptr, partial));
    }
    if (give_to_current_cache(depot, only, queue, (uintptr_t)ptr)) return MC_OK;
    return free_anywhere(depot, only, queue, ptr);
}

OUT_OF_LINE static mc_status free_slowly(mc_queue *queue, void *ptr)
{
    return kit_finish(free_anywhere(queue->depot, NULL, queue, ptr), "mc_free(%p)", ptr);
}

mc_status kit_free(mc_queue *queue, void *ptr)
{
    if (give_to_current_cache(queue->depot, NULL, queue, (uintptr_t)ptr)) return MC_OK;
    return free_slowly(queue, ptr);
}

OUT_OF_LINE static mc_status pool_free_slowly(mc_pool *pool, void *ptr)
{
    return kit_finish(pool_free(pool->depot, pool, NULL, ptr), "mc_pool_free(%p)", ptr);
}

mc_status kit_pool_free(mc_pool *pool, void *ptr)
{
    if (pool->synchronous && give_to_current_cache(pool->depot, pool, NULL, (uintptr_t)ptr))
        return MC_OK;
    return pool_free_slowly(pool, ptr);
}

static mc_status use_on(mc_queue *queue, uint64_t capture, const void *ptr)
{
    KIT_TRY(kit_queue_require_owned(queue));
    pool_block block;
    KIT_TRY(block_around(queue->depot, ptr, &block));
    return block_pool(&block)->synchronous ? MC_OK : hold_use(&block, queue, capture);
}

mc_status kit_use_on(mc_queue *queue, const void *ptr)
{
    pool_sighting seen;
    if (!ptr || (block_sight(queue->depot, ptr, &seen) && seen.pool->synchronous &&
                 queue->guest.role == QUEUE_OWNED))
        return MC_OK;
    uint64_t capture = kit_queue_capture_id(queue);
    return kit_finish(UNDER_LOCK(queue->depot, use_on(queue, capture, ptr)), "mc_use_on(%p)", ptr);
}
