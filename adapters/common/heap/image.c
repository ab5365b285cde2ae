#include "heap/image.h"

#include <stdlib.h>
#include <string.h>

static size_t metadata_bytes(const heap_plan *plan, unsigned last_array)
{
    return heap_plan_array_end(plan, last_array) - plan->header.arrays[0];
}

mc_status heap_image_create(heap_image *image, const heap_plan *plan, unsigned last_array)
{
    *image = (heap_image){.plan = *plan};
    image->ref = calloc(1, sizeof plan->header + metadata_bytes(plan, last_array));
    if (!image->ref) return kit_fail_host_memory();
    *image->ref = plan->header;
    for (unsigned array = 0; array < MC_HEAP_ARRAYS; array++)
        image->ref->arrays[array] += sizeof plan->header - plan->header.arrays[0];
    return MC_OK;
}

void heap_image_destroy(heap_image *image)
{
    free(image->ref);
    free(image->runs);
}

static mc_status add_run(heap_image *image, uint32_t start, uint32_t *free_from)
{
    uint32_t state = *mc_heap_state(image->ref, start);
    if (!mc_state_class(state)) return heap_fail_damaged("the run at page %u has no class", start);
    uint32_t pages =
        mc_state_is_slab(state) ? mc_state_pages(state) : *mc_heap_length(image->ref, start);
    if (start < *free_from || pages == 0 || (uint64_t)start + pages > image->ref->page_count)
        return heap_fail_damaged("the run of %u pages at page %u is out of place", pages, start);
    if (mc_state_is_slab(state) && mc_state_count(state) > mc_state_capacity(state))
        return heap_fail_damaged("the slab at page %u counts more blocks than it holds", start);
    image->runs[image->run_count++] = (heap_run){start, pages, state};
    *free_from = start + pages;
    return MC_OK;
}

static mc_status list_runs(heap_image *image)
{
    const uint32_t *heads = mc_heap_array(image->ref, MC_HEAP_HEADS);
    uint32_t words = (image->ref->page_count + 31) / 32, free_from = 0;
    size_t count = 0;
    for (uint32_t word = 0; word < words; word++)
        count += mc_popcount(heads[word]);
    image->runs = calloc(count + 1, sizeof *image->runs);
    if (!image->runs) return kit_fail_host_memory();
    for (uint32_t word = 0; word < words; word++)
        for (uint32_t bits = heads[word]; bits; bits &= bits - 1)
            KIT_TRY(add_run(image, word * 32 + mc_lowest_bit(bits), &free_from));
    return MC_OK;
}

static mc_status fill(heap_image *image, mc_heap *heap, unsigned last_array)
{
    const heap_plan *plan = &image->plan;
    mc_heap_header found, expected = plan->header;
    KIT_TRY(heap_read_header(heap, &found));
    image->ref->rover = expected.rover = found.rover;
    image->ref->failed_mallocs = expected.failed_mallocs = found.failed_mallocs;
    image->ref->bad_frees = expected.bad_frees = found.bad_frees;
    expected.failed_size = found.failed_size;
    if (memcmp(&found, &expected, sizeof found) != 0)
        return heap_fail_damaged("its header at %p was overwritten", heap->ref);
    KIT_TRY(heap_copy(heap, mc_heap_array(image->ref, 0), plan->base + plan->header.arrays[0],
                      metadata_bytes(plan, last_array)));
    return list_runs(image);
}

mc_status heap_image_read(heap_image *image, mc_heap *heap, unsigned last_array)
{
    KIT_TRY(kit_device_wait(heap->device));
    KIT_TRY(heap_image_create(image, &heap->plan, last_array));
    mc_status status = fill(image, heap, last_array);
    if (status != MC_OK) heap_image_destroy(image);
    return status;
}

mc_status heap_image_take(heap_image *image, mc_heap *heap, unsigned last_array)
{
    heap_enter(heap);
    mc_status status = heap_image_read(image, heap, last_array);
    heap_leave(heap);
    return status;
}

uint64_t heap_run_block_size(const heap_run *run)
{
    return mc_state_is_slab(run->state) ? mc_heap_class_size(mc_state_class(run->state))
                                        : (uint64_t)run->pages * MC_HEAP_PAGE;
}

uint32_t heap_run_capacity(const heap_run *run)
{
    return mc_state_is_slab(run->state) ? mc_state_capacity(run->state) : 1;
}

uint32_t heap_run_live_blocks(const heap_run *run)
{
    return mc_state_is_slab(run->state) ? mc_state_count(run->state) : 1;
}

bool heap_run_is_live(const heap_image *image, const heap_run *run, uint64_t slot)
{
    if (slot >= heap_run_capacity(run)) return false;
    mc_place place = {run->start, run->state, (uint32_t)slot};
    return !mc_state_is_slab(run->state) || mc_slot_is_set(image->ref, place);
}
