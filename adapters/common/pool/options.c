#include "options.h"

#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "cache.h"
#include "checker.h"
#include "chunk.h"
#include "depot.h"
#include "extent.h"
#include "order.h"
#include "reclaim.h"
#include "region.h"

/* Smaller pages would only mean more driver calls. */
#define SMALLEST_PAGE (2 * MIB)

/* A slab of every class takes a third of this. */
#define ROOMY_BYTES (32 * MIB)

static bool always_chunks, never_marked;

static mc_status read_switch(const char *name, const char *usual, const char *other, bool *is_other)
{
    const char *value = getenv(name);
    *is_other = value && strcasecmp(value, other) == 0;
    if (*is_other || !value || !*value || strcasecmp(value, usual) == 0) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%s is \"%s\", not %s or %s", name, value, usual,
                    other);
}

mc_status pool_read_environment(void)
{
    KIT_TRY(read_switch("MC_POOL_GROWTH", "pages", "chunks", &always_chunks));
    return read_switch("MC_POOL_MARKS", "on", "off", &never_marked);
}

void pool_set_limit(mc_pool *pool, uint64_t limit)
{
    const mc_device_description *device = &pool->depot->device->description;
    uint64_t capacity = pool->fixed ? pool->reserved_bytes : limit;
    /* Host and shared memory, and a source's, may well exceed the device's own. */
    bool on_device = pool->spec.kind == MC_MEMORY_DEVICE && !pool->source.acquire && !pool->fixed;
    pool->limit = limit;
    pool->roomy = capacity >= ROOMY_BYTES;
    pool->largest_block = kit_smaller(capacity, on_device ? device->total_bytes : LARGEST_REQUEST);
}

void pool_set_threshold(mc_pool *pool, uint64_t threshold)
{
    pool->depot->pools_with_threshold +=
        (threshold != UINT64_MAX) - (pool->threshold != UINT64_MAX);
    pool->threshold = threshold;
}

static bool grows_by_pages(const mc_device_description *device, const mc_pool_options *options)
{
    return device->page_bytes && !device->coarse_grained && !always_chunks &&
           (options->kind == MC_MEMORY_DEVICE || device->maps_every_kind) &&
           !options->plain_chunks && !options->shareable && !options->memory &&
           !options->source.acquire;
}

void pool_start(mc_pool *pool, pool_depot *depot, const mc_pool_options *options)
{
    const mc_device_description *device = &depot->device->description;
    pool->table = depot->device->table;
    pool->depot = depot;
    pool->spec = (mc_memory_spec){options->kind, options->shareable, options->huge_pages,
                                  options->bind_to_node, options->numa_node};
    pool->source = options->source;
    pool->synchronous = device->synchronous;
    pool->ordered = !device->synchronous && options->kind == MC_MEMORY_DEVICE;
    pool->fixed = pool->prepaid = options->memory != NULL;
    /* On a CPU, even coarse-grained memory is the host's own, and queues can share a chunk. */
    pool->anchored =
        pool->ordered && device->coarse_grained && device->type != MC_DEVICE_CPU && !pool->fixed;
    pool->page =
        grows_by_pages(device, options) ? kit_larger(device->page_bytes, SMALLEST_PAGE) : 0;
    pool->marked =
        device->host_memory && device->synchronous && !never_marked && checker_is_present();
    pool->threshold = UINT64_MAX;
    pool->clean.pool = pool;
    for (pool_extent *nobody = pool->nobody; nobody < pool->nobody + 2; nobody++)
        nobody->in_bin = (fit_link){&nobody->in_bin, &nobody->in_bin};
    pool_set_limit(pool, UINT64_MAX);
    LIST_INSERT_HEAD(&depot->pools, pool, link);
}

/* Creating */

static mc_status refuse(const char *cause)
{
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%s", cause);
}

static mc_status check_kind(mc_device *device, mc_memory_kind kind)
{
    if ((unsigned)kind >= KIND_COUNT) return refuse("there is no such kind of memory");
    if (kind == MC_MEMORY_DEVICE) return MC_OK;
    return kit_backend.context_supports(
        device->context, kind == MC_MEMORY_HOST ? MC_CAN_HOST_MEMORY : MC_CAN_SHARED_MEMORY);
}

static mc_status check_options(mc_device *device, const mc_pool_options *options)
{
    bool placed = options->huge_pages || options->bind_to_node;
    KIT_TRY(check_kind(device, options->kind));
    if (!options->source.acquire != !options->source.release)
        return refuse("a source needs both acquire and release");
    if (!options->memory != !options->memory_size)
        return refuse("memory and memory_size go together");
    if (!!options->memory + !!options->source.acquire + (placed || options->shareable) > 1)
        return refuse("memory, source, and sharing or placement exclude each other");
    if (options->shareable && options->kind != MC_MEMORY_DEVICE)
        return refuse("only device memory can be shareable");
    if (options->shareable) KIT_TRY(kit_backend.context_supports(device->context, MC_CAN_SHARE));
    return placed ? kit_backend.context_supports(device->context, MC_CAN_PLACE) : MC_OK;
}

static mc_status take_callers_memory(mc_pool *pool, uintptr_t start, size_t size)
{
    if (size > LARGEST_REQUEST || start > UINTPTR_MAX - size - GRAIN)
        return refuse("the memory runs past the end of the address space");
    uintptr_t first = kit_round_up(start, GRAIN), end = (start + size) / GRAIN * GRAIN;
    if (end <= first) return refuse("the memory has no aligned 256 bytes");
    KIT_TRY(extent_stock(pool));
    KIT_TRY(chunk_add_callers(pool, (void *)first, end - first));
    pool_set_limit(pool, UINT64_MAX);
    return MC_OK;
}

static void discard(mc_pool *pool)
{
    pool_set_threshold(pool, UINT64_MAX);
    LIST_REMOVE(pool, link);
    extent_free_records(pool);
    free(pool);
}

static mc_status create_locked(pool_depot *depot, const mc_pool_options *options, mc_pool **result)
{
    mc_pool *pool = calloc(1, sizeof *pool);
    if (!pool) return kit_fail_host_memory();
    pool_start(pool, depot, options);
    mc_status status =
        pool->fixed ? take_callers_memory(pool, (uintptr_t)options->memory, options->memory_size)
                    : MC_OK;
    if (status == MC_OK)
        *result = pool;
    else
        discard(pool);
    return status;
}

static mc_status create(mc_device *device, const mc_pool_options *options, mc_pool **pool)
{
    KIT_REQUIRE(pool);
    *pool = NULL;
    KIT_REQUIRE(options);
    KIT_TRY(check_options(device, options));
    return UNDER_LOCK(device->depot, create_locked(device->depot, options, pool));
}

mc_status kit_pool_create_with(mc_device *device, const mc_pool_options *options, mc_pool **pool)
{
    return kit_finish(create(device, options, pool), "mc_pool_create_with");
}

mc_status kit_pool_create(mc_device *device, mc_memory_kind kind, mc_pool **pool)
{
    return kit_finish(create(device, &(mc_pool_options){.kind = kind}, pool),
                      "mc_pool_create(kind=%d)", kind);
}

static mc_status get_default(mc_device *device, mc_memory_kind kind, mc_pool **pool)
{
    KIT_REQUIRE(pool);
    *pool = NULL;
    KIT_TRY(check_kind(device, kind));
    KIT_TRY(depot_enter(device->depot));
    *pool = &device->depot->defaults[kind];
    if (!(*pool)->table) pool_start(*pool, device->depot, &(mc_pool_options){.kind = kind});
    depot_unlock(device->depot);
    return MC_OK;
}

mc_status kit_pool_default(mc_device *device, mc_memory_kind kind, mc_pool **pool)
{
    return kit_finish(get_default(device, kind, pool), "mc_pool_default(kind=%d)", kind);
}

/* Destroying */

static bool is_idle(const mc_pool *pool)
{
    for (pool_region *region = LIST_FIRST(&pool->regions); region;
         region = LIST_NEXT(region, link)) {
        const pool_extent *idle = region_idle_extent(region);
        if (!idle || idle->lane != &pool->clean) return false;
    }
    return true;
}

static mc_status destroy(mc_pool *pool)
{
    if (pool == &pool->depot->defaults[pool->spec.kind])
        return refuse("a default pool lives as long as the process");
    size_t live = cache_count_live(pool);
    if (live) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the pool has %zu live blocks", live);
    KIT_TRY(reclaim_everything(pool->depot, pool, false));
    if (!is_idle(pool))
        return refuse("the pool has blocks that belong to a graph, or wait for a capture to end");
    while (!LIST_EMPTY(&pool->regions))
        KIT_TRY(budget_release(LIST_FIRST(&pool->regions)));
    cache_end_for_pool(pool);
    slab_free_retired(pool->depot);
    while (!LIST_EMPTY(&pool->lanes))
        lane_destroy(LIST_FIRST(&pool->lanes));
    discard(pool);
    return MC_OK;
}

mc_status kit_pool_destroy(mc_pool *pool)
{
    return kit_finish(UNDER_LOCK(pool->depot, destroy(pool)), "mc_pool_destroy");
}
