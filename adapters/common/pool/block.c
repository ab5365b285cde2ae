#include "block.h"

#include "lookup.h"

static mc_status refuse_dead(void)
{
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "the address is in no live block: it was freed already, or never allocated");
}

static mc_status find_extent(pool_depot *depot, uintptr_t address, pool_extent **extent)
{
    const pool_slab *slab = slab_at(depot, address);
    *extent = slab ? slab->extent : hash_find(&depot->extents, address);
    if (*extent) return MC_OK;
    pool_region *region = region_at(depot, address);
    if (!region)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the address is in no pool of this device: it is foreign, or was "
                        "freed long ago");
    *extent = lookup_extent(region, address);
    return MC_OK;
}

mc_status block_around(pool_depot *depot, const void *ptr, pool_block *block)
{
    pool_extent *extent;
    KIT_TRY(find_extent(depot, (uintptr_t)ptr, &extent));
    if (extent->use != EXTENT_SLAB) {
        *block = (pool_block){.extent = extent};
        return extent->use != EXTENT_UNUSED ? MC_OK : refuse_dead();
    }
    pool_slab *slab = extent->slab;
    *block = (pool_block){.slab = slab, .slot = slab_slot(slab, slab->size_class, (uintptr_t)ptr)};
    return is_stamp(LOAD(block->slot->state)) ? MC_OK : refuse_dead();
}

mc_status block_at(pool_depot *depot, const void *ptr, pool_block *block)
{
    KIT_TRY(block_around(depot, ptr, block));
    uintptr_t start = block_start(block);
    if (start == (uintptr_t)ptr) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the address is %zu bytes inside the block at %p",
                    (size_t)((uintptr_t)ptr - start), (void *)start);
}

void *block_lend(const pool_block *block)
{
    if (block->extent) {
        block_lend_extent(block_pool(block), block->extent);
    } else {
        STORE(block->slot->state, COMMON_STAMP);
        pool_count_live(block_pool(block), 1, (int64_t)block_size(block));
    }
    return (void *)block_start(block);
}

/* No free without the lock touches a slot that is held, or is this thread's privilege. */
static bool restamp_plainly(pool_slot *slot, uintptr_t stamp, uintptr_t replacement)
{
    pool_thread *self = this_thread;
    thread_enter(self);
    bool alone = stamp == HELD_STAMP || stamp == atomic_load(&self->privilege);
    if (alone) STORE(slot->state, replacement);
    thread_leave(self);
    return alone;
}

/* Replaces a live slot's stamp, which it gives, against frees that take no lock. */
static uintptr_t restamp(pool_slot *slot, uintptr_t replacement)
{
    uintptr_t state = atomic_load(&slot->state);
    if (is_stamp(state) && restamp_plainly(slot, state, replacement)) return state;
    while (is_stamp(state)) {
        thread_revoke(state);
        if (atomic_compare_exchange_strong(&slot->state, &state, replacement)) break;
    }
    return state;
}

mc_status block_take_back(const pool_block *block, bool *held)
{
    mc_pool *pool = block_pool(block);
    if (block->extent) {
        *held = block->extent->use == EXTENT_HELD;
        block_take_back_extent(pool->depot, block->extent,
                               hash_link(&pool->depot->extents, block->extent->start));
        return MC_OK;
    }
    uintptr_t stamp = restamp(block->slot, 0);
    if (!is_stamp(stamp)) return refuse_dead();
    *held = stamp == HELD_STAMP;
    pool_count_live(pool, -1, -(int64_t)block_size(block));
    return MC_OK;
}

mc_status block_mark_held(const pool_block *block)
{
    if (!block->extent) return is_stamp(restamp(block->slot, HELD_STAMP)) ? MC_OK : refuse_dead();
    block->extent->use = EXTENT_HELD;
    return MC_OK;
}

void batch_add(deferred_blocks *batch, const pool_block *block)
{
    if (!block->extent) {
        batch->slots = slot_prepend(block->slot, batch->slots);
    } else {
        block->extent->next_waiting = batch->extents;
        batch->extents = block->extent;
    }
}

bool batch_take(deferred_blocks *batch, pool_depot *depot, pool_block *block)
{
    pool_slot *slot = batch->slots;
    if (slot) {
        *block = (pool_block){.slab = slab_at(depot, slot->address), .slot = slot};
        batch->slots = slot_next(slot);
        return true;
    }
    if (!batch->extents) return false;
    *block = (pool_block){.extent = batch->extents};
    batch->extents = block->extent->next_waiting;
    return true;
}
