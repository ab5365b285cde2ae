/* From a request to a block. A cached slot takes no lock; everything else does. */
#include "allocate.h"

#include "cache.h"
#include "depot.h"
#include "exhaustion.h"
#include "extent.h"
#include "hold.h"
#include "interop.h"
#include "marks.h"
#include "order.h"
#include "place.h"
#include "quarantine.h"
#include "splice.h"

/* Under the lock */

typedef enum {
    FOR_RESERVE, /* of the large arena, whatever the size */
    FOR_CALLER,
    FOR_CACHE /* worth a slab even if that has one slot */
} purpose;

enum { FIRST_SLAB_BYTES = 2 * SLAB_BYTES, BUSY_REQUESTS = 4096 };

/* A slab of every class would take 23 MiB, so a pool with little in it gives out extents instead.
 * Those are slower, which for the packed classes matters once there have been many requests. */
static bool affords_slab(const pool_request *request, unsigned size_class, size_t bytes)
{
    mc_pool *pool = request->pool;
    unsigned shard = this_thread->shard;
    uint64_t allowance = FIRST_SLAB_BYTES + 4 * (kit_larger(request_peak(request), MIB) - MIB);
    return pool->slab_bytes + bytes <= allowance || slab_first(request->lane, shard, size_class) ||
           slab_first(&pool->clean, shard, size_class) ||
           (slab_is_packed(size_class) && ++pool->slabs_denied > BUSY_REQUESTS);
}

static void choose_slab(pool_request *request, purpose why)
{
    unsigned size_class = slab_class_for(request->size, request->alignment);
    if (size_class == NO_CLASS) return;
    bool packed = slab_is_packed(size_class);
    size_t bytes = packed ? SLAB_BYTES : slab_class_size[size_class];
    if ((!packed && why != FOR_CACHE) || !affords_slab(request, size_class, bytes)) return;
    request->size_class = size_class;
    request->size = bytes;
    request->alignment = packed ? SLAB_BYTES : GRAIN;
}

static mc_status serve(pool_request *request, mc_pool *pool, mc_queue *queue, size_t size,
                       size_t alignment, purpose why)
{
    if (size > pool->largest_block || alignment > LARGEST_REQUEST)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the pool can never hold such a block");
    size = kit_round_up(size, GRAIN);
    *request = (pool_request){.pool = pool,
                              .lane = lane_for(pool, queue),
                              .size = size,
                              .alignment = alignment,
                              .block_size = size,
                              .block_alignment = alignment,
                              .arena = ARENA_LARGE,
                              .size_class = NO_CLASS};
    if (!request->lane) return kit_fail_host_memory();
    if (size <= LARGEST_SLOT && why != FOR_RESERVE && pool->roomy) {
        request->arena = ARENA_SMALL;
        if (!pool->marked) choose_slab(request, why);
    }
    return request_reuse(request) ? MC_OK : place(request);
}

static pool_block block_from(const pool_request *request)
{
    if (!request->slab) return (pool_block){.extent = request->extent};
    return (pool_block){.slab = request->slab,
                        .slot = slab_take(request->slab, &(uint32_t){1}, NULL)};
}

/* A graph may run at any time, on any stream, so it gets clean memory. */
static mc_status try_in_capture(mc_pool *pool, mc_queue *queue, uint64_t capture, size_t size,
                                size_t alignment, void **ptr)
{
    if (size <= pool->largest_block &&
        hold_lend_again(pool, queue, capture, kit_round_up(size, GRAIN), alignment, ptr))
        return MC_OK;
    pool_request request;
    KIT_TRY(serve(&request, pool, NULL, size, alignment, FOR_CALLER));
    pool_block block = block_from(&request);
    return hold_lend_to_graph(&block, queue, capture, ptr);
}

static inline bool take_from(pool_cache *cache, const pool_thread *self, unsigned size_class,
                             void **ptr)
{
    cache_bin *bin = &cache->bins[size_class];
    if (UNLIKELY(!bin->first)) return false;
    *ptr = (void *)cache_pop(cache, bin, self->stamp)->address;
    return true;
}

static mc_status try_marked(mc_pool *pool, size_t size, size_t alignment, void **ptr)
{
    pool_request request;
    KIT_TRY(serve(&request, pool, NULL, marks_footprint(pool, size), alignment, FOR_CALLER));
    *ptr = marks_lend(request.extent, size);
    return MC_OK;
}

static mc_status try_once(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr)
{
    if (UNLIKELY(pool->marked)) return try_marked(pool, size, alignment, ptr);
    unsigned size_class =
        size <= LARGEST_SLOT && pool->roomy ? slab_class_for(size, alignment) : NO_CLASS;
    pool_cache *cache =
        size_class != NO_CLASS ? cache_open(pool, pool->ordered ? queue : NULL) : NULL;
    if (cache && take_from(cache, this_thread, size_class, ptr)) return MC_OK;
    /* Left until memory runs short, these would be placed anew each time round, and cause growth.
     */
    if (queue && pool->waiting_bytes) order_settle_blocks(queue);
    pool_request request;
    KIT_TRY(serve(&request, pool, queue, size, alignment, cache ? FOR_CACHE : FOR_CALLER));
    if (cache && request.slab && request.slab->size_class == size_class) {
        cache_refill(cache, request.slab);
        take_from(cache, this_thread, size_class, ptr);
    } else {
        pool_block block = block_from(&request);
        *ptr = block_lend(&block);
    }
    return MC_OK;
}

OUT_OF_LINE static mc_status allocate_locked(mc_pool *pool, mc_queue *queue, uint64_t capture,
                                             size_t size, size_t alignment, void **ptr)
{
    mc_status status;
    do {
        status = capture ? try_in_capture(pool, queue, capture, size, alignment, ptr)
                         : try_once(pool, queue, size, alignment, ptr);
        if (LIKELY(status != MC_ERROR_OUT_OF_MEMORY)) return status;
    } while (exhaustion_ask_callback(pool, size));
    exhaustion_explain(pool, size);
    return status;
}

static mc_status reserve(mc_pool *pool, size_t size)
{
    pool_request request;
    size_t footprint = marks_footprint(pool, size);
    mc_status status = size ? serve(&request, pool, NULL, footprint, GRAIN, FOR_RESERVE) : MC_OK;
    if (status == MC_ERROR_OUT_OF_MEMORY) exhaustion_explain(pool, size);
    if (status != MC_OK || !size) return status;
    pool_block block = block_from(&request);
    order_release(&block, NULL);
    pool->prepaid = true;
    return MC_OK;
}

mc_status kit_pool_reserve(mc_pool *pool, size_t size)
{
    return kit_finish(UNDER_LOCK(pool->depot, reserve(pool, size)), "mc_pool_reserve(size=%zu)",
                      size);
}

static mc_status lend_before_room(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                  void **ptr)
{
    if (size > pool->largest_block / 4 || !pool_has_room_to_spare(pool) || pool->marked)
        return MC_ERROR_UNSUPPORTED;
    pool_request request;
    KIT_TRY(serve(&request, pool, queue, size + size / 2, alignment, FOR_CALLER));
    if (extent_stock(pool) == MC_OK)
        extent_release(extent_split(request.extent, kit_round_up(size, GRAIN)), request.lane);
    *ptr = block_lend(&(pool_block){.extent = request.extent});
    return MC_OK;
}

bool pool_allocate_before_room(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                               void **ptr)
{
    return size > LARGEST_PACKED &&
           UNDER_LOCK(pool->depot, lend_before_room(pool, queue, size, alignment, ptr)) == MC_OK;
}

/* Without it */

/* The fast path: the same pool as in this thread's last call on the queue. */
static inline bool take_from_current_cache(mc_pool *pool, mc_queue *queue, size_t size, void **ptr)
{
    if (UNLIKELY(size - 1 >= LARGEST_SLOT || !ptr)) return false;
    pool_thread *self = this_thread;
    pool_cache *cache = *cache_seat(self, queue);
    thread_enter(self);
    bool taken = LIKELY(cache_is_open_for(cache, cache_quick_key(pool->depot, queue))) &&
                 LIKELY(cache->pool == pool) && take_from(cache, self, slab_class_of(size), ptr);
    thread_leave(self);
    return taken;
}

static bool take_from_any_cache(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                void **ptr)
{
    pool_thread *self = this_thread;
    unsigned size_class = slab_class_for(size, alignment);
    if (!thread_has_record() || size_class == NO_CLASS) return false;
    thread_enter(self);
    pool_cache *cache = cache_switch(self, pool, pool->ordered ? queue : NULL);
    bool taken = cache && take_from(cache, self, size_class, ptr);
    thread_leave(self);
    return taken;
}

ALWAYS_INLINE bool take_large_plainly(mc_pool *pool, mc_queue *queue, size_t size, void **ptr)
{
    if (depot_enter(pool->depot) != MC_OK) return false;
    pool_lane *lane = size <= pool->largest_block && (pool->ordered || !pool->waiting_bytes)
                          ? lane_for(pool, queue)
                          : NULL;
    pool_extent *extent = lane ? splice_take_plainly(pool, lane, kit_round_up(size, GRAIN)) : NULL;
    if (LIKELY(extent)) {
        block_lend_extent(pool, extent);
        *ptr = (void *)extent->start;
    }
    depot_unlock(pool->depot);
    return extent != NULL;
}

ALWAYS_INLINE mc_status allocate(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                 void **ptr)
{
    KIT_REQUIRE(ptr);
    *ptr = NULL;
    if (UNLIKELY(!size)) return MC_OK;
    uint64_t capture = queue ? kit_queue_capture_id(queue) : 0;
    if (size <= LARGEST_SLOT) {
        if (!capture && take_from_any_cache(pool, queue, size, alignment, ptr)) return MC_OK;
    } else if (LIKELY(!capture && alignment == GRAIN && !pool->marked &&
                      take_large_plainly(pool, queue, size, ptr))) {
        return MC_OK;
    }
    return UNDER_LOCK(pool->depot, allocate_locked(pool, queue, capture, size, alignment, ptr));
}

mc_status pool_check_request(const mc_pool *pool, const mc_queue *queue, size_t alignment)
{
    if (alignment & (alignment - 1))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the alignment is not a power of two");
    if (queue && (!kit_owns(queue) || queue->depot != pool->depot))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the queue and the pool are of different devices");
    return MC_OK;
}

static mc_status check_and_allocate(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                    void **ptr)
{
    if (ptr) *ptr = NULL;
    KIT_TRY(pool_check_request(pool, queue, alignment));
    return allocate(pool, queue, size, kit_larger(alignment, GRAIN), ptr);
}

/* A queue of another device has another key. */
static inline bool take_if_plain(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                 void **ptr)
{
    bool plain = alignment <= GRAIN && !(alignment & (alignment - 1)) &&
                 (!queue || kit_table_of(queue) == pool->table);
    return LIKELY(plain) && take_from_current_cache(pool, queue, size, ptr);
}

mc_status pool_allocate(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr)
{
    if (take_if_plain(pool, queue, size, alignment, ptr)) return MC_OK;
    return check_and_allocate(pool, queue, size, alignment, ptr);
}

OUT_OF_LINE static mc_status alloc_slowly(mc_queue *queue, size_t size, void **ptr)
{
    return kit_finish(allocate(&queue->depot->defaults[MC_MEMORY_DEVICE], queue, size, GRAIN, ptr),
                      "mc_alloc(size=%zu)", size);
}

mc_status kit_alloc(mc_queue *queue, size_t size, void **ptr)
{
    mc_pool *pool = &queue->depot->defaults[MC_MEMORY_DEVICE];
    return take_from_current_cache(pool, queue, size, ptr) ? MC_OK : alloc_slowly(queue, size, ptr);
}

OUT_OF_LINE static mc_status pool_alloc_slowly(mc_pool *pool, mc_queue *queue, size_t size,
                                               size_t alignment, void **ptr)
{
    return kit_finish(check_and_allocate(pool, queue, size, alignment, ptr),
                      "mc_pool_alloc(size=%zu, alignment=%zu)", size, alignment);
}

mc_status kit_pool_alloc(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr)
{
    if (take_if_plain(pool, queue, size, alignment, ptr)) return MC_OK;
    return pool_alloc_slowly(pool, queue, size, alignment, ptr);
}
