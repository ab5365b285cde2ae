/* mc_heap_grow. The pages stay, and more follow them; the metadata moves to the new end. */
#include <string.h>

#include "heap/image.h"
#include "heap/memory.h"

/* The arrays that are indexed by page carry over. Hints and cursors are shaped anew. */
static void carry_over(heap_image *grown, const heap_image *old)
{
    for (unsigned array = MC_HEAP_TAKEN; array < MC_HEAP_ARRAYS; array++)
        memcpy(mc_heap_array(grown->ref, array), mc_heap_array(old->ref, array),
               heap_plan_array_end(&old->plan, array) - old->plan.header.arrays[array]);
    for (uint32_t node = 0; node < grown->ref->tree_nodes; node++)
        mc_heap_array(grown->ref, MC_HEAP_HINTS)[node] = MC_PAGES_MAX_BOUND;
    for (const heap_run *run = old->runs; run < old->runs + old->run_count; run++)
        if (heap_run_live_blocks(run) < heap_run_capacity(run))
            mc_slab_list(grown->ref, run->start, mc_state_class(run->state), MC_ROOM_AMPLE);
}

static mc_status move_metadata(mc_heap *heap, const heap_image *old, const heap_plan *plan)
{
    heap_image grown;
    KIT_TRY(heap_image_create(&grown, plan, MC_HEAP_SLOTS));
    carry_over(&grown, old);
    mc_heap_header header = plan->header;
    header.failed_mallocs = old->ref->failed_mallocs;
    header.bad_frees = old->ref->bad_frees;
    mc_status status = heap_copy(heap, plan->base + header.arrays[0], mc_heap_array(grown.ref, 0),
                                 plan->end - header.arrays[0]);
    if (status == MC_OK) status = heap_copy(heap, plan->base, &header, sizeof header);
    heap_image_destroy(&grown);
    return status;
}

static mc_status adopt_plan(mc_heap *heap, const heap_plan *plan, size_t size)
{
    heap_image old;
    KIT_TRY(heap_image_read(&old, heap, MC_HEAP_SLOTS));
    mc_status status = heap_memory_extend(heap, size);
    if (status == MC_OK) status = move_metadata(heap, &old, plan);
    if (status == MC_OK) {
        heap->plan = *plan;
    } else {
        /* The new metadata may overlap the old, and may have been written in part. */
        uint64_t first = old.plan.header.arrays[0];
        heap_copy(heap, old.plan.base + first, mc_heap_array(old.ref, 0), old.plan.end - first);
    }
    heap_image_destroy(&old);
    return status;
}

static mc_status grow(mc_heap *heap, size_t size)
{
    mc_heap_options *options = &heap->options;
    if (size == options->size) return MC_OK;
    KIT_TRY(kit_backend.context_supports(heap->device->context, MC_CAN_MAP_PAGES));
    if (size < options->size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the heap has %zu bytes and cannot shrink",
                        options->size);
    if (!options->max_size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "to let a heap grow, set max_size in its mc_heap_options");
    if (size > options->max_size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the heap was created with a max_size of %zu",
                        options->max_size);
    heap_plan plan;
    heap_plan_make(&plan, heap->memory, size, options->alignment, kit_device_exact(heap->device));
    if (plan.header.page_count > heap->plan.header.page_count)
        KIT_TRY(adopt_plan(heap, &plan, size));
    options->size = size;
    return MC_OK;
}

mc_status kit_heap_grow(mc_heap *heap, size_t size)
{
    heap_enter(heap);
    mc_status status = grow(heap, size);
    heap_leave(heap);
    return kit_finish(status, "mc_heap_grow(size=%zu)", size);
}
