/* Creating, resetting and destroying heaps. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "heap/memory.h"

static mc_status check_options(mc_device *device, const mc_heap_options *options)
{
    static const mc_heap_options zero;
    if (memcmp(options->reserved, zero.reserved, sizeof zero.reserved) != 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the options' reserved fields are not zero");
    if (options->size < MC_HEAP_MIN_SIZE)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "a heap needs at least %zu bytes",
                        MC_HEAP_MIN_SIZE);
    if (MAX(options->size, options->max_size) > MC_HEAP_MAX_SIZE)
        return kit_fail(MC_ERROR_OUT_OF_MEMORY, "a heap has at most %zu bytes", MC_HEAP_MAX_SIZE);
    if (options->alignment > MC_HEAP_PAGE || !powerof2(options->alignment))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "alignment %zu is no power of two up to %u",
                        options->alignment, MC_HEAP_PAGE);
    if ((unsigned)options->on_exhaustion > MC_HEAP_FAIL_WAIT)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "on_exhaustion has the unknown value %d",
                        options->on_exhaustion);
    if ((uintptr_t)options->memory > UINTPTR_MAX - options->size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the memory at %p wraps around",
                        options->memory);
    if (!options->max_size || options->max_size == options->size) return MC_OK;
    if (options->max_size < options->size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "max_size %zu is below the size",
                        options->max_size);
    if (options->memory)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "a heap in the caller's memory cannot grow");
    return kit_backend.context_supports(device->context, MC_CAN_MAP_PAGES);
}

/* Zero means empty in every array but the tree of the free pages. */
static mc_status format(mc_heap *heap)
{
    const heap_plan *plan = &heap->plan;
    char *metadata = plan->base + plan->header.arrays[MC_HEAP_HINTS];
    const uint32_t zero = 0, all_free = MC_PAGES_MAX_BOUND;
    mc_stream *stream;
    KIT_TRY(kit_service_stream(heap->device, &stream));
    mc_status status = kit_backend.stream_fill(stream, metadata, &zero, sizeof zero,
                                               (size_t)(plan->base + plan->end - metadata));
    if (status == MC_OK)
        status = kit_backend.stream_fill(stream, metadata, &all_free, sizeof all_free,
                                         plan->header.tree_nodes * sizeof all_free);
    if (status == MC_OK) status = heap_copy(heap, plan->base, &plan->header, sizeof plan->header);
    if (status != MC_OK) kit_backend.stream_sync(stream); /* the memory may be freed next */
    return status;
}

static mc_status set_up(mc_heap *heap)
{
    KIT_TRY(heap_memory_obtain(heap));
    heap_plan_make(&heap->plan, heap->memory, heap->options.size, heap->options.alignment,
                   kit_device_exact(heap->device));
    heap->ref = heap->plan.base;
    mc_status status = format(heap);
    if (status != MC_OK) heap_memory_return(heap);
    return status;
}

static mc_status create(mc_device *device, const mc_heap_options *options, mc_heap **heap)
{
    KIT_REQUIRE(heap);
    *heap = NULL;
    KIT_REQUIRE(options);
    if (options->size == 0) return MC_OK;
    KIT_TRY(check_options(device, options));
    mc_heap *created = calloc(1, sizeof *created);
    if (!created) return kit_fail_host_memory();
    created->table = device->table;
    created->device = device;
    created->options = *options;
    if (options->max_size == options->size) created->options.max_size = 0;
    mc_status status = set_up(created);
    if (status != MC_OK) {
        free(created);
        return status;
    }
    heap_watch(created);
    *heap = created;
    return MC_OK;
}

mc_status kit_heap_create(mc_device *device, size_t size, mc_heap **heap)
{
    const mc_heap_options options = {.size = size};
    return kit_finish(create(device, &options, heap), "mc_heap_create(size=%zu)", size);
}

mc_status kit_heap_create_with(mc_device *device, const mc_heap_options *options, mc_heap **heap)
{
    return kit_finish(create(device, options, heap), "mc_heap_create_with(size=%zu)",
                      options ? options->size : 0);
}

mc_status kit_heap_reset(mc_heap *heap)
{
    heap_enter(heap);
    mc_status status = kit_device_wait(heap->device);
    if (status == MC_OK) status = format(heap);
    if (status == MC_OK) heap_forget_failures(heap);
    heap_leave(heap);
    return kit_finish(status, "mc_heap_reset");
}

/* A device that has failed runs no more kernels, so the heap goes whatever the wait says. */
mc_status kit_heap_destroy(mc_heap *heap)
{
    heap_enter(heap);
    heap_unwatch(heap);
    mc_status waited = kit_finish(kit_device_wait(heap->device), "mc_heap_destroy");
    mc_status returned = heap_memory_return(heap);
    free(heap);
    return waited != MC_OK ? waited : kit_finish(returned, "mc_heap_destroy");
}
