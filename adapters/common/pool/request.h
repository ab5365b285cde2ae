/* One search for memory, and the ways to serve it from what a pool has at hand. Under the lock. */
#ifndef KIT_POOL_REQUEST_H
#define KIT_POOL_REQUEST_H

#include "types.h"

typedef struct {
    mc_pool *pool;
    pool_lane *lane;
    size_t size, alignment; /* of the extent to find, which for a size class is a slab */
    size_t block_size;      /* in whole grains, like the others */
    size_t block_alignment;
    pool_arena arena;
    unsigned size_class;
    bool spared; /* it passed over a huge idle chunk */

    /* The result is one of these: an unused extent, or a slab with a free slot. */
    pool_extent *extent;
    pool_slab *slab;
} pool_request;

/* The pool's peak of live bytes once the request is served. */
static inline uint64_t request_peak(const pool_request *request)
{
    int64_t live = request->pool->live_bytes + (int64_t)request->size;
    return live > request->pool->peak_live_bytes ? live : request->pool->peak_live_bytes;
}

/* Serves it with this part of a free extent, mapping the pages that are missing. */
mc_status request_take(pool_request *request, pool_extent *extent, uintptr_t start);

/* The best fit that its lane may use. */
bool request_reuse(pool_request *request);

/* A slab that another thread has more than one of. */
bool request_spare_slab(pool_request *request);

/* Asks for an extent of just the block's size from now on, where a slab was wanted. */
void request_without_slab(pool_request *request);

/* Looks at every free extent in both arenas, for the place that lacks the fewest pages. */
bool request_scrape(pool_request *request);

/* A slot of any class that is large enough. */
bool request_any_slot(pool_request *request);

/* The size of the next chunk, for requests that share one. */
size_t request_usual_chunk(const pool_request *request);

#endif
