/* Freed blocks that are kept from reuse for a while, so that a memory checker or the validate layer
 * can still tell a stale pointer from a live one. They count as free in every other way: whatever
 * reclaims memory ends the quarantine first. All of this is under the lock. */
#ifndef KIT_POOL_QUARANTINE_H
#define KIT_POOL_QUARANTINE_H

#include "block.h"

/* A pool of fixed capacity must hold as much while it is debugged as otherwise. */
static inline bool pool_has_room_to_spare(const mc_pool *pool)
{
    return !pool->fixed && pool->limit == UINT64_MAX;
}

/* Takes a dead block that no work uses any more. */
void quarantine_add(const pool_block *block);

/* Makes those blocks free: of one pool, or with NULL of all. */
void quarantine_end(pool_depot *depot, mc_pool *pool);

#endif
