#include "place.h"

#include <sched.h>

#include "budget.h"
#include "clock.h"
#include "depot.h"
#include "extent.h"
#include "hold.h"
#include "order.h"
#include "range.h"
#include "reclaim.h"
#include "region.h"

/* How far beyond twice its live peak a pool grows before it makes queues wait for each other. */
#define OVERLAP_BYTES (64 * MIB)

/* How far beyond one and a half times that peak it keeps chunks that are too small. */
#define OUTGROWN_BYTES (4 * MIB)

enum { MOST_POLLS = 4, MOST_VISITS = 256, PATIENCE_NANOSECONDS = 500000, FEWEST_TRIES = 8 };

/* Other queues' memory */

static void send_to_the_back(mc_queue *queue)
{
    TAILQ_REMOVE(&queue->depot->queues, queue, timeline.link);
    TAILQ_INSERT_TAIL(&queue->depot->queues, queue, timeline.link);
}

static bool reuse_finished_on(mc_queue *queue, pool_request *request, unsigned *polls_left)
{
    bool is_own = queue == request->lane->queue;
    if (!order_has_pending(queue, is_own ? NULL : request->pool)) return false;
    if (*polls_left && timeline_is_behind(queue)) {
        --*polls_left;
        timeline_poll(queue);
        send_to_the_back(queue);
    }
    if (is_own)
        order_settle_blocks(queue);
    else
        order_settle(queue, request->pool);
    return request_reuse(request);
}

/* It asks the driver about a few queues only, and looks at no more than some hundred. Those go to
 * the back, so all get their turn. */
static bool reuse_finished(pool_request *request)
{
    pool_depot *depot = request->pool->depot;
    if (!LIST_EMPTY(&depot->graphs)) {
        hold_settle_graphs(depot);
        if (request_reuse(request)) return true;
    }
    unsigned polls_left = MOST_POLLS, visits = 0;
    const mc_queue *last = TAILQ_LAST(&depot->queues, queue_list);
    for (mc_queue *queue = TAILQ_FIRST(&depot->queues), *next; queue; queue = next) {
        next = queue == last ? NULL : TAILQ_NEXT(queue, timeline.link);
        if (reuse_finished_on(queue, request, &polls_left)) return true;
        if (++visits < MOST_VISITS) continue;
        while (next && TAILQ_FIRST(&depot->queues) != next)
            send_to_the_back(TAILQ_FIRST(&depot->queues));
        break;
    }
    return false;
}

/* Even on an idle queue a marker takes a moment, and pinning new memory takes longer than that.
 * On a busy machine one yield can use up all the time, so the tries are counted too. */
static bool reuse_shortly(pool_request *request)
{
    mc_pool *pool = request->pool;
    if (pool->ordered || pool->waiting_bytes < request->block_size) return false;
    int64_t end = kit_nanoseconds() + PATIENCE_NANOSECONDS;
    for (unsigned tries = 0; tries < FEWEST_TRIES || kit_nanoseconds() < end; tries++) {
        depot_unlock(pool->depot);
        sched_yield();
        depot_lock(pool->depot);
        if (reuse_finished(request)) return true;
        if (pool->waiting_bytes < request->block_size) break;
    }
    return request_reuse(request);
}

/* Has the request's queue follow another, and takes over its lane. The host does not wait. */
static bool borrow(pool_request *request)
{
    pool_lane *own = request->lane, *lane;
    LIST_FOREACH (lane, &request->pool->lanes, in_pool) {
        if (lane == own || lane_is_empty(lane) || !timeline_precede(lane->queue, own->queue))
            continue;
        lane_hand_over(lane, own);
        if (request_reuse(request)) return true;
    }
    return false;
}

/* Growing lets queues overlap, but a host that runs far ahead of them would grow without end. */
static bool reuse_unfinished(pool_request *request)
{
    mc_pool *pool = request->pool;
    if (pool->synchronous || pool->reserved_bytes - pool->graph_bytes + request->size <=
                                 2 * request_peak(request) + OVERLAP_BYTES)
        return false;
    bool can_borrow = request->lane->queue != NULL;
    if (can_borrow && borrow(request)) return true;
    if (can_borrow && pool->waiting_bytes < OVERLAP_BYTES / 2) return false;
    return reclaim_pending(pool->depot, pool, false) == MC_OK && request_reuse(request);
}

/* New memory */

static size_t padded_size(const pool_request *request)
{
    return request->size + request->alignment - GRAIN;
}

static mc_status take_lowest(pool_request *request, pool_extent *extent)
{
    return request_take(request, extent, kit_round_up(extent->start, request->alignment));
}

static mc_status grow_by_pages(pool_request *request)
{
    pool_extent *extent;
    KIT_TRY(extent_stock(request->pool));
    KIT_TRY(range_extend(request->lane, request->arena, padded_size(request), &extent));
    return take_lowest(request, extent);
}

static mc_status grow_by_chunk(pool_request *request, size_t size)
{
    pool_extent *extent;
    KIT_TRY(extent_stock(request->pool));
    KIT_TRY(budget_add_chunk(request->pool, request->arena, size, &extent));
    if (request->spared) request->pool->spared_bytes += size;
    return take_lowest(request, extent);
}

static pool_extent *outgrown_extent(const pool_request *request, const pool_region *region)
{
    pool_extent *idle = region_idle_extent(region);
    return idle && !region->mapped && idle->arena == request->arena && idle->size < request->size
               ? idle
               : NULL;
}

/* Keeps requests that grow step by step from leaving a trail of chunks. Each is replaced by a
 * larger one, so a sequence that repeats soon stops doing this. */
static void release_outgrown(const pool_request *request)
{
    mc_pool *pool = request->pool;
    uint64_t budget = request_peak(request) / 2 * 3 + OUTGROWN_BYTES;
    if (pool->fixed || pool->arena_bytes[request->arena] + request->size <= budget) return;
    pool_region *region;
    LIST_FOREACH (region, &pool->regions, link) {
        pool_extent *idle = outgrown_extent(request, region);
        if (idle && idle->lane != &pool->clean) break;
    }
    if (region) reclaim_pending(pool->depot, pool, false);
    region = LIST_FIRST(&pool->regions);
    for (pool_region *next; region; region = next) {
        next = LIST_NEXT(region, link);
        pool_extent *idle = outgrown_extent(request, region);
        if (idle && idle->lane == &pool->clean) budget_release(region);
        if (pool->arena_bytes[request->arena] + request->size <= budget) return;
    }
}

/* A whole number of such requests, within the limit if that can be. */
static size_t chunk_size(const pool_request *request)
{
    const mc_pool *pool = request->pool;
    uint64_t room = pool->limit - kit_smaller(pool->limit, pool->reserved_bytes);
    uint64_t size = kit_smaller(request_usual_chunk(request), room), least = padded_size(request);
    return size <= least ? least : least + (size - least) / request->size * request->size;
}

/* Under a tight limit, a page is too much for a few small blocks to pin. */
static bool grows_by_pages(const mc_pool *pool)
{
    return pool->page && pool->roomy;
}

static mc_status grow(pool_request *request)
{
    mc_pool *pool = request->pool;
    if (grows_by_pages(pool)) {
        mc_status status = grow_by_pages(request);
        if (status == MC_OK || status == MC_ERROR_OUT_OF_MEMORY) return status;
        kit_log(MC_LOG_INFO, "a pool takes a chunk, since it cannot map pages: %s", kit_cause());
    }
    return grow_by_chunk(request, chunk_size(request));
}

/* The last resorts */

static mc_status reuse_or_grow(pool_request *request)
{
    return request_reuse(request) ? MC_OK : grow(request);
}

/* Everything free is clean by now. */
static mc_status make_do(pool_request *request)
{
    pool_request plain = *request;
    request_without_slab(&plain);
    mc_status status = reuse_or_grow(request);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    size_t size = plain.pool->depot->driver_refused ? padded_size(&plain) : chunk_size(&plain);
    status =
        request_scrape(&plain) || request_any_slot(&plain) ? MC_OK : grow_by_chunk(&plain, size);
    if (status == MC_OK) *request = plain;
    return status;
}

/* While the lock is let go, others can take what was freed, or free more. So the second round keeps
 * it, and has only the work to wait for that was queued during the first. */
static mc_status reclaim_and_retry(pool_request *request)
{
    pool_depot *depot = request->pool->depot;
    KIT_TRY(reclaim_everything(depot, request->pool, false));
    mc_status status = reuse_or_grow(request);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    if (depot->driver_refused) KIT_TRY(reclaim_everything(depot, NULL, false));

    KIT_TRY(reclaim_everything(depot, request->pool, true));
    status = make_do(request);
    if (status != MC_ERROR_OUT_OF_MEMORY || !depot->driver_refused) return status;
    KIT_TRY(reclaim_everything(depot, NULL, true));
    reclaim_for_driver(depot);
    return make_do(request);
}

/* A full pool may still have gaps that are too short for a slab. */
static bool reuse_gap(pool_request *request)
{
    pool_request plain = *request;
    request_without_slab(&plain);
    if (request->size_class == NO_CLASS || !request_reuse(&plain)) return false;
    *request = plain;
    return true;
}

mc_status place(pool_request *request)
{
    if (request->size_class != NO_CLASS && cache_shed_excess(request->pool, request->size_class) &&
        request_reuse(request))
        return MC_OK;
    if (reuse_finished(request) || request_spare_slab(request) || reuse_shortly(request) ||
        reuse_unfinished(request))
        return MC_OK;
    if (!grows_by_pages(request->pool)) release_outgrown(request);
    mc_status status = grow(request);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    return reuse_gap(request) ? MC_OK : reclaim_and_retry(request);
}
