/* Marked pools: those in the process's own memory, while a checker is there to be told of blocks.
 *
 * Such a pool has no slabs and no caches, so the paths that take no lock never serve it and need
 * not ask. Each block is an extent, of which only the bytes that were asked for may be touched.
 * All of this is under the lock. */
#ifndef KIT_POOL_MARKS_H
#define KIT_POOL_MARKS_H

#include "types.h"

/* What a block of `size` bytes takes, with the gap that parts it from the next. */
size_t marks_footprint(const mc_pool *pool, size_t size);

/* Makes an unused extent a live block of `size` bytes, and gives its start. */
void *marks_lend(pool_extent *extent, size_t size);

/* For a live block that has room for `size` bytes. */
void marks_resize(pool_extent *extent, size_t size);

/* Takes a dead block, and keeps it from reuse for a while. */
void marks_release(pool_extent *extent);

#endif
