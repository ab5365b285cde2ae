/* Blocks gather in the newer of two batches. When that is full the older goes free, so a block
 * stays for at least one batch's bytes, and a pool withholds at most two. */
#include "quarantine.h"

#include "order.h"

#define BATCH_BYTES (64 * MIB)

static void advance(mc_pool *pool)
{
    pool_quarantine *self = &pool->quarantine;
    for (pool_block block; batch_take(&self->older, pool->depot, &block);)
        order_release(&block, NULL);
    *self = (pool_quarantine){.older = self->newer};
}

void quarantine_add(const pool_block *block)
{
    mc_pool *pool = block_pool(block);
    size_t size = block_size(block);
    if (size > BATCH_BYTES || !pool_has_room_to_spare(pool)) {
        order_release(block, NULL);
        return;
    }
    if (pool->quarantine.newer_bytes + size > BATCH_BYTES) advance(pool);
    batch_add(&pool->quarantine.newer, block);
    pool->quarantine.newer_bytes += size;
}

static void empty(mc_pool *pool)
{
    advance(pool);
    advance(pool);
}

void quarantine_end(pool_depot *depot, mc_pool *pool)
{
    if (pool) {
        empty(pool);
        return;
    }
    LIST_FOREACH (pool, &depot->pools, link)
        empty(pool);
}
