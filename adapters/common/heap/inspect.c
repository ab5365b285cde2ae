/* A heap's figures, and the walk over its blocks. */
#include "heap/image.h"

static uint64_t sum_over_runs(const heap_image *image, mc_heap_key key)
{
    uint64_t blocks = 0, bytes = 0, free_pages = image->ref->page_count;
    for (const heap_run *run = image->runs; run < image->runs + image->run_count; run++) {
        blocks += heap_run_live_blocks(run);
        bytes += heap_run_live_blocks(run) * heap_run_block_size(run);
        free_pages -= run->pages;
    }
    if (key == MC_HEAP_FREE_BYTES) return free_pages * MC_HEAP_PAGE;
    return key == MC_HEAP_LIVE_BLOCKS ? blocks : bytes;
}

static mc_status get(mc_heap *heap, mc_heap_key key, uint64_t *value)
{
    KIT_REQUIRE(value);
    heap_image image;
    mc_heap_header header;
    switch (key) {
    case MC_HEAP_SIZE:
        *value = heap->options.size;
        return MC_OK;
    case MC_HEAP_CAPACITY:
        *value = (uint64_t)heap->plan.header.page_count * MC_HEAP_PAGE;
        return MC_OK;
    case MC_HEAP_FAILED_MALLOCS:
    case MC_HEAP_BAD_FREES:
        KIT_TRY(kit_device_wait(heap->device));
        KIT_TRY(heap_read_header(heap, &header));
        *value = key == MC_HEAP_BAD_FREES ? header.bad_frees : header.failed_mallocs;
        return MC_OK;
    case MC_HEAP_LIVE_BLOCKS:
    case MC_HEAP_LIVE_BYTES:
    case MC_HEAP_FREE_BYTES:
        KIT_TRY(heap_image_read(&image, heap, MC_HEAP_LENGTHS));
        *value = sum_over_runs(&image, key);
        heap_image_destroy(&image);
        return MC_OK;
    }
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such key");
}

mc_status kit_heap_get(mc_heap *heap, mc_heap_key key, uint64_t *value)
{
    heap_enter(heap);
    mc_status status = get(heap, key, value);
    heap_leave(heap);
    return kit_finish(status, "mc_heap_get(key=%d)", key);
}

static mc_status count_available(mc_heap *heap, size_t block_size, uint64_t *count)
{
    KIT_REQUIRE(count);
    heap_image image;
    KIT_TRY(heap_image_take(&image, heap, MC_HEAP_LENGTHS));
    *count = mc_heap_survey(image.ref, block_size);
    heap_image_destroy(&image);
    return MC_OK;
}

mc_status kit_heap_available(mc_heap *heap, size_t block_size, uint64_t *count)
{
    return kit_finish(count_available(heap, block_size, count), "mc_heap_available(block_size=%zu)",
                      block_size);
}

static mc_status list_classes(mc_heap *heap, mc_heap_class_use *classes, size_t capacity,
                              size_t *count)
{
    KIT_REQUIRE(count);
    if (capacity) KIT_REQUIRE(classes);
    heap_image image;
    KIT_TRY(heap_image_take(&image, heap, MC_HEAP_LENGTHS));
    mc_heap_class_use uses[MC_HEAP_LARGE + 1] = {0};
    for (const heap_run *run = image.runs; run < image.runs + image.run_count; run++) {
        mc_heap_class_use *use = &uses[mc_state_class(run->state)];
        use->block_size = mc_state_is_slab(run->state) ? heap_run_block_size(run) : 0;
        use->live_blocks += heap_run_live_blocks(run);
        use->free_blocks += heap_run_capacity(run) - heap_run_live_blocks(run);
        use->reserved_bytes += (uint64_t)run->pages * MC_HEAP_PAGE;
    }
    heap_image_destroy(&image);
    *count = 0;
    for (unsigned size_class = 1; size_class <= MC_HEAP_LARGE; size_class++) {
        if (!uses[size_class].reserved_bytes) continue;
        if (*count < capacity) classes[*count] = uses[size_class];
        ++*count;
    }
    return MC_OK;
}

mc_status kit_heap_classes(mc_heap *heap, mc_heap_class_use *classes, size_t capacity,
                           size_t *count)
{
    return kit_finish(list_classes(heap, classes, capacity, count), "mc_heap_classes");
}

static bool walk_run(const heap_image *image, const heap_run *run, mc_heap_visitor *visit,
                     void *data)
{
    char *first = heap_plan_page(&image->plan, run->start);
    uint64_t size = heap_run_block_size(run);
    if (!mc_state_is_slab(run->state)) return visit(first, size, data);
    const uint32_t *slots = mc_heap_slots(image->ref, run->start);
    for (uint32_t base = 0, capacity = heap_run_capacity(run); base < capacity; base += 32) {
        uint32_t bits = slots[base / 32] & mc_low_bits(mc_min_u32(capacity - base, 32));
        for (; bits; bits &= bits - 1)
            if (!visit(first + (base + mc_lowest_bit(bits)) * size, size, data)) return false;
    }
    return true;
}

static mc_status walk(mc_heap *heap, mc_heap_visitor *visit, void *data)
{
    KIT_REQUIRE(visit);
    heap_image image;
    KIT_TRY(heap_image_take(&image, heap, MC_HEAP_SLOTS));
    for (size_t i = 0; i < image.run_count; i++)
        if (!walk_run(&image, &image.runs[i], visit, data)) break;
    heap_image_destroy(&image);
    return MC_OK;
}

mc_status kit_heap_walk(mc_heap *heap, mc_heap_visitor *visit, void *data)
{
    return kit_finish(walk(heap, visit, data), "mc_heap_walk");
}
