/* Counting what a heap has left. The host runs this on a copy of the metadata. */
#ifndef MC_KERNEL_HEAP_SURVEY_H
#define MC_KERNEL_HEAP_SURVEY_H

/* The free blocks in the slabs of class `first` and larger ones. */
MC_FUNCTION uint64_t mc_survey_slabs(mc_heap_ref heap, uint32_t first)
{
    mc_heap_words heads = mc_heap_array(heap, MC_HEAP_HEADS);
    uint64_t room = 0;
    for (uint32_t page = 0; page < heap->page_count; page += 32) {
        for (uint32_t bits = mc_atomic_load(heads + page / 32); bits; bits &= bits - 1) {
            uint32_t state = mc_atomic_load(mc_heap_state(heap, page + mc_lowest_bit(bits)));
            uint32_t size_class = mc_state_class(state);
            if (size_class >= first && size_class < MC_HEAP_LARGE)
                room += mc_state_room(state, size_class);
        }
    }
    return room;
}

/* The blocks that a free run of `count` pages yields, when it is cut into runs of `pages`. */
MC_FUNCTION uint64_t mc_survey_run(uint32_t count, uint32_t pages, uint32_t size_class)
{
    if (size_class == MC_HEAP_LARGE) return count / pages;
    return (uint64_t)(count / pages) * mc_heap_blocks_in(pages, size_class) +
           mc_heap_blocks_in(count % pages, size_class);
}

/* How many mallocs of `size` bytes succeed one after another, if nothing else uses the heap. */
MC_COLD_FUNCTION uint64_t mc_heap_survey(mc_heap_ref heap, uint64_t size)
{
    uint64_t last_byte = mc_heap_last_byte(size, heap->alignment_mask), blocks = 0;
    if (last_byte / MC_HEAP_PAGE >= heap->page_count) return 0;
    uint32_t size_class = MC_HEAP_LARGE, pages = (uint32_t)(last_byte / MC_HEAP_PAGE) + 1;
    if (last_byte < MC_HEAP_MAX_SMALL) {
        size_class = mc_heap_class_of((uint32_t)last_byte);
        pages = heap->plans[size_class].slab_pages;
        blocks = mc_survey_slabs(heap, size_class);
    }

    /* A first ticket that fits cuts the free run around the rover in two. */
    uint32_t rover = pages <= MC_PAGES_MAX_TICKET ? mc_atomic_load(&heap->rover) : 0;
    uint32_t end = heap->page_count;
    for (uint32_t page = 0; (page = mc_pages_next(heap, page, end, false)) < end;) {
        uint32_t count = mc_pages_free_from(heap, page, end - page);
        if (page < rover && rover + pages <= page + count) count = rover - page;
        blocks += mc_survey_run(count, pages, size_class);
        page += mc_max_u32(count, 1);
    }
    return blocks;
}

#endif
