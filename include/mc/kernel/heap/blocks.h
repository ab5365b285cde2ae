/* Taking large blocks, and freeing any, with nothing cached. The lanes of a warp that free into the
 * same word share their atomics. */
#ifndef MC_KERNEL_HEAP_BLOCKS_H
#define MC_KERNEL_HEAP_BLOCKS_H

MC_HOT_FUNCTION uint32_t mc_large_pages(uint64_t last_byte)
{
    return mc_max_u32((uint32_t)(last_byte / MC_HEAP_PAGE) + 1, MC_HEAP_MIN_LARGE_PAGES);
}

/* Makes a block of pages that the caller has taken. */
MC_HOT_FUNCTION MC_GLOBAL char *mc_large_open(mc_heap_ref heap, uint32_t start, uint32_t pages)
{
    mc_atomic_store(mc_heap_length(heap, start), pages);
    mc_run_open(heap, start, mc_state_make(MC_HEAP_LARGE, 1));
    return mc_heap_page_address(heap, start);
}

/* A run of its own, whose address is a multiple of `alignment_mask` + 1. */
MC_COLD_FUNCTION MC_GLOBAL char *mc_large_malloc(mc_heap_ref heap, uint64_t last_byte,
                                                 uint64_t alignment_mask)
{
    uint64_t slack = alignment_mask / MC_HEAP_PAGE;
    if (last_byte / MC_HEAP_PAGE + slack >= heap->page_count) return (MC_GLOBAL char *)0;
    uint32_t pages = mc_large_pages(last_byte);
    mc_run run = mc_pages_take(heap, pages + (uint32_t)slack, pages + (uint32_t)slack, true);
    if (!run.count) return (MC_GLOBAL char *)0;
    if (slack) {
        uint64_t address = (uint64_t)mc_heap_page_address(heap, run.start);
        uint32_t before = (uint32_t)((-address & alignment_mask) / MC_HEAP_PAGE);
        if (before) mc_pages_release(heap, run.start, before);
        run.start += before;
        if (before < slack) mc_pages_release(heap, run.start + pages, (uint32_t)slack - before);
    }
    return mc_large_open(heap, run.start, pages);
}

/* Makes the caller's large block `pages` long where it lies, if the pages behind it allow that. */
MC_FUNCTION bool mc_large_resize(mc_heap_ref heap, uint32_t start, uint32_t pages)
{
    uint32_t old = mc_atomic_load(mc_heap_length(heap, start));
    if (pages > old && (mc_pages_free_from(heap, start + old, pages - old) < pages - old ||
                        !mc_pages_claim(heap, start + old, pages - old)))
        return false;
    mc_atomic_store(mc_heap_length(heap, start), pages);
    if (pages < old) mc_pages_release(heap, start + pages, old - pages);
    return true;
}

/* Clears a large block's state, and gives its pages; or 0 if another free came first. */
MC_FUNCTION uint32_t mc_large_retire(mc_heap_ref heap, uint32_t start)
{
    mc_heap_words word = mc_heap_state(heap, start);
    uint32_t state = mc_atomic_load(word);
    MC_PORT_KEEP_LOOP
    for (uint32_t seen; mc_state_class(state) == MC_HEAP_LARGE; state = seen) {
        seen = mc_atomic_cas(word, state, mc_state_count(state));
        if (seen == state) return mc_atomic_load(mc_heap_length(heap, start));
    }
    return 0;
}

MC_COLD_FUNCTION bool mc_large_free(mc_heap_ref heap, uint32_t start)
{
    uint32_t pages = mc_large_retire(heap, start);
    if (pages) mc_run_close(heap, start, pages);
    return pages;
}

/* Where a block would lie that starts at an address. Its slot's bit tells whether it is live. */
typedef struct {
    uint32_t run;
    uint32_t state; /* 0 if no block can start there */
    uint32_t slot;
} mc_place;

/* The last run that starts at `page`, or less than a slab's length below it. */
MC_HOT_FUNCTION uint32_t mc_run_at_or_below(mc_heap_ref heap, uint32_t page)
{
    mc_heap_words heads = mc_heap_array(heap, MC_HEAP_HEADS) + page / 32;
    uint32_t here = mc_atomic_load(heads), before = mc_atomic_load(heads - (page >= 32));
    uint32_t window =
        (uint32_t)(((uint64_t)here << 32 | (page >= 32 ? before : 0)) >> 1 >> page % 32);
    return window ? page - 31 + mc_highest_bit(window) : MC_HEAP_NONE;
}

MC_HOT_FUNCTION mc_place mc_block_place(mc_heap_ref heap, MC_GLOBAL const void *block)
{
    mc_place place = {0, 0, 0};
    uint64_t offset = (uint64_t)block - (uint64_t)mc_heap_page_address(heap, 0);
    if (offset / MC_HEAP_PAGE >= heap->page_count) return place;
    place.run = mc_run_at_or_below(heap, (uint32_t)(offset / MC_HEAP_PAGE));
    if (place.run == MC_HEAP_NONE) return place;
    uint32_t state = mc_atomic_load(mc_heap_state(heap, place.run));
    uint32_t within = (uint32_t)offset - place.run * MC_HEAP_PAGE;
    if (mc_state_is_slab(state)) {
        uint32_t size = mc_heap_class_size(mc_state_class(state));
        place.slot = within / size;
        if (within % size == 0 && within + size <= mc_state_pages(state) * MC_HEAP_PAGE)
            place.state = state;
    } else if (within == 0 && mc_state_class(state) == MC_HEAP_LARGE) {
        place.state = state;
    }
    return place;
}

MC_HOT_FUNCTION bool mc_slot_is_set(mc_heap_ref heap, mc_place place)
{
    return mc_atomic_load(mc_heap_slots(heap, place.run) + place.slot / 32) >> place.slot % 32 & 1;
}

MC_HOT_FUNCTION void mc_block_free(mc_heap_ref heap, mc_place place)
{
    if (mc_state_is_slab(place.state)) {
        mc_slot_set set = {place.slot / 32, 1u << place.slot % 32};
        uint64_t word = (uint64_t)(mc_heap_slots(heap, place.run) + set.word);
        uint32_t lanes = mc_port_match(mc_port_active_lanes(), word);
        set.bits = mc_port_or(lanes, set.bits);
        mc_port_sync(lanes);
        if (mc_heap_rank(lanes) == 0) {
            mc_port_order(); /* each block's use, before its next malloc */
            mc_slab_settle(heap, place.run, mc_slab_clear(heap, place.run, set),
                           mc_popcount(lanes));
        }
        mc_port_sync(lanes); /* a freed block serves its freer at once */
    } else if (!place.state || !mc_large_free(heap, place.run)) {
        mc_atomic_add_u64(&heap->bad_frees, 1);
    }
}

#endif
