/* The allocations that do more than find a block: zeroed, pitched and resized. */
#include <stdio.h>
#include <string.h>

#include "allocate.h"
#include "budget.h"
#include "depot.h"
#include "extent.h"
#include "marks.h"
#include "memory/peers.h"
#include "order.h"
#include "range.h"

#define LARGEST_HOST_WRITE (4 * MIB)

/* Saturates, so that a product which is too large is refused as any such size is. */
static size_t product(size_t a, size_t b)
{
    size_t result;
    return __builtin_mul_overflow(a, b, &result) ? SIZE_MAX : result;
}

/* Whether the caller may look at a block as soon as it has it. */
static bool is_due_on_return(const mc_pool *pool, const mc_queue *queue)
{
    return !pool->synchronous && (!queue || pool->spec.kind != MC_MEMORY_DEVICE);
}

/* The host may write a new block of these kinds, and saves a wait for the driver by doing so. On a
 * GPU, shared pages would have to migrate. */
static bool host_writes_sooner(const mc_pool *pool, size_t size)
{
    bool on_cpu = pool->depot->device->description.type == MC_DEVICE_CPU;
    return !pool->synchronous && size <= LARGEST_HOST_WRITE &&
           (pool->spec.kind == MC_MEMORY_HOST || (pool->spec.kind == MC_MEMORY_SHARED && on_cpu));
}

/* Frees a new block if the step before has failed. */
static mc_status undo(mc_status status, mc_pool *pool, mc_queue *queue, void *ptr)
{
    if (status != MC_OK) pool_free(pool->depot, pool, queue, ptr);
    return status;
}

static mc_status zero(mc_pool *pool, mc_queue *queue, void *ptr, size_t size)
{
    static const uint32_t pattern = 0;
    if (host_writes_sooner(pool, size)) {
        memset(ptr, 0, size);
        return MC_OK;
    }
    size_t unit = pool->marked ? 1 : sizeof pattern;
    size = kit_round_up(size, unit);
    if (queue && !is_due_on_return(pool, queue))
        return kit_backend.stream_fill(queue->stream, ptr, &pattern, unit, size);
    mc_stream *stream;
    KIT_TRY(kit_service_stream(pool->depot->device, &stream));
    KIT_TRY(kit_backend.stream_fill(stream, ptr, &pattern, unit, size));
    return KIT_INSIST(kit_backend.stream_sync(stream));
}

static mc_status allocate_zeroed(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                 void **ptr)
{
    KIT_TRY(pool_allocate(pool, queue, size, alignment, ptr));
    mc_status status = size ? undo(zero(pool, queue, *ptr, size), pool, queue, *ptr) : MC_OK;
    if (status != MC_OK) *ptr = NULL;
    return status;
}

mc_status kit_pool_calloc(mc_pool *pool, mc_queue *queue, size_t count, size_t item_size,
                          size_t alignment, void **ptr)
{
    return kit_finish(allocate_zeroed(pool, queue, product(count, item_size), alignment, ptr),
                      "mc_pool_calloc(count=%zu, item_size=%zu, alignment=%zu)", count, item_size,
                      alignment);
}

static mc_status allocate_pitched(mc_pool *pool, mc_queue *queue, size_t width, size_t height,
                                  size_t *pitch, void **ptr)
{
    if (ptr) *ptr = NULL;
    KIT_REQUIRE(pitch);
    *pitch = 0;
    size_t row = width > LARGEST_REQUEST ? width : kit_round_up(width, GRAIN);
    KIT_TRY(pool_allocate(pool, queue, product(row, height), 0, ptr));
    *pitch = row;
    return MC_OK;
}

mc_status kit_pool_alloc_pitched(mc_pool *pool, mc_queue *queue, size_t width, size_t height,
                                 size_t *pitch, void **ptr)
{
    return kit_finish(allocate_pitched(pool, queue, width, height, pitch, ptr),
                      "mc_pool_alloc_pitched(width=%zu, height=%zu)", width, height);
}

/* Resizing in place, under the lock */

static void shrink(pool_extent *extent, mc_queue *queue, size_t size)
{
    pool_block rest = {.extent = extent_split(extent, size)};
    pool_count_live(extent->region->pool, 0, -(int64_t)rest.extent->size);
    order_release(&rest, queue);
}

static bool enlarge(pool_extent *extent, mc_queue *queue, size_t size)
{
    mc_pool *pool = extent->region->pool;
    pool_lane *lane = lane_for(pool, queue);
    size_t more = size - extent->size;
    if (!lane) return false;
    range_extend_after(extent, lane, more);
    pool_extent *next = extent->after;
    if (!extent_is_free_for(next, lane) || next->size < more || extent_stock(pool) != MC_OK)
        return false;
    pool_lane *source = next->lane;
    next = extent_cut(next, next->start, more);
    if (budget_map(next) != MC_OK) {
        extent_release(next, source);
        return false;
    }
    extent_absorb_next(extent);
    pool_count_live(pool, 0, (int64_t)more);
    return true;
}

static bool slot_suits(size_t slot_size, size_t size)
{
    return size <= slot_size && kit_round_up(size, GRAIN) >= slot_size / 2;
}

/* A block with a hold keeps its bounds, since its claims are on all of it. */
static bool resize(const pool_block *block, mc_queue *queue, bool captured, size_t size)
{
    mc_pool *pool = block_pool(block);
    size_t usable = block_size(block);
    if (size > pool->largest_block) return size <= usable;
    size = kit_round_up(size, GRAIN);
    if (!block->extent) return slot_suits(usable, size);
    if (captured || block->extent->use == EXTENT_HELD || size == usable ||
        extent_stock(pool) != MC_OK)
        return size <= usable;
    if (size > usable) return enlarge(block->extent, queue, size);
    shrink(block->extent, queue, size);
    return true;
}

typedef struct {
    mc_pool *pool;
    mc_queue *queue;
    bool captured;
    size_t size, alignment;
    void *old;
    size_t old_size;
    bool in_place;
} resizing;

static mc_status try_in_place(resizing *job)
{
    pool_block block;
    KIT_TRY(block_at(job->pool->depot, job->old, &block));
    if (block_pool(&block) != job->pool) return pool_refuse_other_pool();
    job->old_size = block_usable_size(&block);
    size_t footprint = marks_footprint(job->pool, job->size);
    job->in_place = (uintptr_t)job->old % job->alignment == 0 &&
                    resize(&block, job->queue, job->captured, footprint);
    if (job->in_place && job->pool->marked) marks_resize(block.extent, job->size);
    return MC_OK;
}

/* A slot never changes its size, so that needs no lock. */
static mc_status try_to_stay(resizing *job)
{
    pool_sighting seen;
    if (!block_sight(job->pool->depot, job->old, &seen) || seen.start != job->old ||
        seen.pool != job->pool || job->alignment != GRAIN || job->size > job->pool->largest_block)
        return UNDER_LOCK(job->pool->depot, try_in_place(job));
    job->old_size = seen.size;
    job->in_place = slot_suits(seen.size, job->size);
    return MC_OK;
}

/* Moving */

static mc_status copy_over(const resizing *job, void *to)
{
    size_t size = kit_smaller(job->size, job->old_size);
    if (host_writes_sooner(job->pool, size)) {
        memcpy(to, job->old, size);
        return MC_OK;
    }
    mc_stream *stream = job->queue ? job->queue->stream : NULL;
    if (!stream) KIT_TRY(kit_service_stream(job->pool->depot->device, &stream));
    KIT_TRY(kit_backend.stream_copy(stream, to, job->old, size));
    return is_due_on_return(job->pool, job->queue) ? KIT_INSIST(kit_backend.stream_sync(stream))
                                                   : MC_OK;
}

/* The pool has just reclaimed all it can, which may have made room beside the block. */
static mc_status stay_after_all(resizing *job)
{
    char cause[512];
    snprintf(cause, sizeof cause, "%s", kit_cause());
    KIT_TRY(UNDER_LOCK(job->pool->depot, try_in_place(job)));
    bool fits = job->size <= job->old_size && (uintptr_t)job->old % job->alignment == 0;
    return job->in_place || fits ? MC_OK : kit_fail(MC_ERROR_OUT_OF_MEMORY, "%s", cause);
}

/* A block that grows by small steps would otherwise be copied at most of them. */
static mc_status find_new_place(const resizing *job, void **ptr)
{
    bool creeps = job->size > job->old_size && job->size - job->old_size < job->old_size / 2;
    if (creeps && !job->captured &&
        pool_allocate_before_room(job->pool, job->queue, job->size, job->alignment, ptr))
        return MC_OK;
    return pool_allocate(job->pool, job->queue, job->size, job->alignment, ptr);
}

static mc_status move(resizing *job, void **ptr)
{
    mc_pool *pool = job->pool;
    if (job->captured && is_due_on_return(pool, job->queue))
        return kit_fail(
            MC_ERROR_UNSUPPORTED,
            "a host or shared block, and one with no queue, cannot move during a capture");
    void *moved;
    mc_status status = find_new_place(job, &moved);
    if (status == MC_ERROR_OUT_OF_MEMORY) return stay_after_all(job);
    KIT_TRY(status);
    KIT_TRY(undo(copy_over(job, moved), pool, job->queue, moved));
    KIT_TRY(undo(pool_free(pool->depot, pool, job->queue, job->old), pool, job->queue, moved));
    *ptr = moved;
    return MC_OK;
}

static mc_status reallocate(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                            void **ptr)
{
    KIT_REQUIRE(ptr);
    if (!*ptr) return pool_allocate(pool, queue, size, alignment, ptr);
    KIT_TRY(pool_check_request(pool, queue, alignment));
    if (!size) {
        KIT_TRY(pool_free(pool->depot, pool, queue, *ptr));
        *ptr = NULL;
        return MC_OK;
    }
    mc_device *device = pool->depot->device;
    size_t partial = LOAD(device->partial_waits);
    if (!queue && !pool->synchronous) KIT_TRY(kit_wait_for_memory_users(device));
    resizing job = {.pool = pool,
                    .queue = queue,
                    .captured = queue ? kit_queue_capture_id(queue) != 0
                                      : LOAD(device->partial_waits) != partial,
                    .size = size,
                    .alignment = kit_larger(alignment, GRAIN),
                    .old = *ptr};
    /* Whether it moves or not, the host may then read what the queue has written. */
    if (queue && is_due_on_return(pool, queue))
        KIT_TRY(job.captured ? kit_backend.stream_sync_uncaptured(queue->stream)
                             : timeline_wait(queue));
    KIT_TRY(kit_queue_before_free(queue));
    KIT_TRY(try_to_stay(&job));
    return job.in_place ? MC_OK : move(&job, ptr);
}

mc_status kit_pool_realloc(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                           void **ptr)
{
    return kit_finish(reallocate(pool, queue, size, alignment, ptr),
                      "mc_pool_realloc(%p, size=%zu, alignment=%zu)", ptr ? *ptr : NULL, size,
                      alignment);
}
