#include "request.h"

#include "budget.h"
#include "extent.h"
#include "order.h"
#include "range.h"
#include "thread.h"

/* Of those that requests share. */
#define SMALLEST_CHUNK (2 * MIB)
#define LARGEST_CHUNK (1024 * MIB)

static void anchor(const pool_request *request, pool_region *region)
{
    if (UNLIKELY(request->pool->anchored && !region->home && request->lane->queue))
        order_anchor(region, request->lane);
}

static mc_status furnish(pool_request *request, pool_extent *extent)
{
    if (extent_end(extent) > extent->region->solid_end) KIT_TRY(budget_map(extent));
    if (request->size_class == NO_CLASS)
        request->extent = extent;
    else if (!(request->slab = slab_create(extent, request->size_class, request->lane)))
        return kit_fail_host_memory();
    return MC_OK;
}

mc_status request_take(pool_request *request, pool_extent *extent, uintptr_t start)
{
    KIT_TRY(extent_stock(request->pool));
    anchor(request, extent->region);
    pool_lane *source = extent->lane;
    extent = extent_cut(extent, start, request->size);
    mc_status status = furnish(request, extent);
    if (status != MC_OK) extent_release(extent, source);
    return status;
}

static uintptr_t lowest_start(const pool_request *request, const pool_extent *extent)
{
    return kit_round_up(extent->start, request->alignment);
}

static bool fits(const pool_request *request, const pool_extent *extent)
{
    return lowest_start(request, extent) - extent->start + request->size <= extent->size;
}

static inline pool_extent *find_in(const pool_request *request, pool_lane *lane, pool_arena arena)
{
    pool_extent *extent = fit_find(&lane->extents[arena], request->size);
    if (LIKELY(request->alignment == GRAIN) || !extent || fits(request, extent)) return extent;
    return fit_find(&lane->extents[arena], request->size + request->alignment - GRAIN);
}

static inline pool_extent *find(const pool_request *request, pool_arena arena)
{
    pool_extent *extent = find_in(request, request->lane, arena);
    if (extent || !request->lane->queue) return extent;
    return find_in(request, &request->pool->clean, arena);
}

/* Chunks grow with the pool, so that few are needed. Where they can, they hold three such requests,
 * so that little is lost at their ends. */
size_t request_usual_chunk(const pool_request *request)
{
    const mc_pool *pool = request->pool;
    bool small = request->arena == ARENA_SMALL;
    uint64_t live = pool->live_bytes > 0 ? pool->live_bytes : 0;
    uint64_t in_use = small ? pool->arena_bytes[ARENA_SMALL] : live;
    uint64_t size = kit_larger(in_use / 16, kit_smaller(3 * request->size, in_use / 2));
    size = kit_smaller(kit_larger(size, SMALLEST_CHUNK), LARGEST_CHUNK);
    size = kit_smaller(size, kit_larger(pool->limit / 64, small ? SMALLEST_CHUNK : 0));
    return kit_smaller(size, pool->depot->device->description.max_allocation_bytes / 2);
}

/* A tiny pool that is filling up can spare no chunk's rest, which one small block could pin. */
static bool is_cramped(const pool_request *request)
{
    return !request->pool->roomy && request_peak(request) > request->pool->limit / 2;
}

/* A few small blocks would keep a huge idle chunk from ever going back to the driver. Many are
 * better placed in it than beside it; under a limit, where more is at stake, it takes more. */
static bool should_spare(const pool_request *request, const pool_extent *extent)
{
    const mc_pool *pool = request->pool;
    if (extent->region->mapped || pool->prepaid) return false;
    if (is_cramped(request))
        return extent->size > kit_larger(request_usual_chunk(request), request->size);
    size_t few_bytes = extent->size / (pool->limit == UINT64_MAX ? 8 : SPARING_FACTOR);
    return few_bytes > kit_larger(request->size, pool->spared_bytes) &&
           extent->size / 2 > request_usual_chunk(request);
}

/* Unless `even_first`, passes over the first of each list, which some thread is working on. */
static bool take_slab(pool_request *request, unsigned shard, unsigned size_class, bool even_first)
{
    const pool_lane *lanes[] = {request->lane, &request->pool->clean};
    for (size_t i = 0; i < 2 && !request->slab; i++) {
        pool_slab *first = slab_first(lanes[i], shard, size_class);
        request->slab = first && !even_first ? LIST_NEXT(first, link) : first;
    }
    if (request->slab) anchor(request, request->slab->extent->region);
    return request->slab != NULL;
}

static bool take_others_slab(pool_request *request, unsigned size_class, bool even_first)
{
    for (unsigned shard = 0; shard < SLAB_SHARDS; shard++)
        if (take_slab(request, shard, size_class, even_first)) {
            slab_claim(request->slab);
            return true;
        }
    return false;
}

bool request_spare_slab(pool_request *request)
{
    return request->size_class != NO_CLASS && slab_is_packed(request->size_class) &&
           take_others_slab(request, request->size_class, false);
}

static pool_extent *find_prepaid(const pool_request *request)
{
    pool_extent *extent = find(request, ARENA_LARGE);
    if (!extent) return NULL;
    size_t missing =
        range_missing_bytes(extent->region, lowest_start(request, extent), request->size);
    return missing ? NULL : extent;
}

bool request_reuse(pool_request *request)
{
    if (request->size_class != NO_CLASS &&
        take_slab(request, this_thread->shard, request->size_class, true))
        return true;
    pool_extent *extent = find(request, request->arena);
    if (UNLIKELY(!extent) && request->pool->prepaid) extent = find_prepaid(request);
    if (!extent) return false;
    request->spared = UNLIKELY(extent_fills_region(extent)) && should_spare(request, extent);
    return !request->spared &&
           request_take(request, extent, lowest_start(request, extent)) == MC_OK;
}

void request_without_slab(pool_request *request)
{
    request->size_class = NO_CLASS;
    request->size = request->block_size;
    request->alignment = request->block_alignment;
}

typedef struct {
    pool_extent *extent;
    uintptr_t start;
    size_t missing;
} placement;

static void consider(placement *best, const pool_request *request, pool_extent *extent,
                     uintptr_t start)
{
    size_t missing = range_missing_bytes(extent->region, start, request->size);
    if (missing < best->missing) *best = (placement){extent, start, missing};
}

/* Pages that must stay mapped are at the ends of free extents, so only those are worth trying. */
static void scrape_lane(placement *best, const pool_request *request, const pool_lane *lane)
{
    for (const fit_index *index = lane->extents; index < lane->extents + ARENA_COUNT; index++)
        for (pool_extent *extent = fit_first_from(index, fit_bin(request->size));
             extent && best->missing; extent = fit_next(index, extent))
            if (fits(request, extent)) {
                uintptr_t highest = (extent_end(extent) - request->size) & -request->alignment;
                consider(best, request, extent, lowest_start(request, extent));
                consider(best, request, extent, highest);
            }
}

bool request_scrape(pool_request *request)
{
    placement best = {.missing = SIZE_MAX};
    scrape_lane(&best, request, request->lane);
    scrape_lane(&best, request, &request->pool->clean);
    return best.extent && request_take(request, best.extent, best.start) == MC_OK;
}

bool request_any_slot(pool_request *request)
{
    if (request->block_size > LARGEST_PACKED) return false;
    for (unsigned size_class = slab_class_of(request->block_size); slab_is_packed(size_class);
         size_class++)
        if (slab_class_is_aligned(size_class, request->block_alignment) &&
            take_others_slab(request, size_class, true))
            return true;
    return false;
}
