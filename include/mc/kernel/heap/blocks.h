/* Taking and freeing blocks with nothing cached. The lanes of a warp that want the same class, or
 * free into the same word, share their atomics. Where there are no warps, a lane is alone and the
 * sharing compiles away. */
#ifndef MC_KERNEL_HEAP_BLOCKS_H
#define MC_KERNEL_HEAP_BLOCKS_H

MC_HOT_FUNCTION MC_GLOBAL char *mc_slot_address(mc_heap_ref heap, uint32_t slab, uint32_t state,
                                                uint32_t slot)
{
    return mc_heap_page_address(heap, slab) + slot * mc_heap_class_size(mc_state_class(state));
}

/* Turns a grant into one block for each of `lanes`. A slab that is being filled has its free slots
 * right after its count, so the lanes try those with one or per word before any of them searches.
 */
MC_HOT_FUNCTION MC_GLOBAL char *mc_small_claim(mc_heap_ref heap, mc_grant grant, uint32_t lanes)
{
    mc_heap_words slots = mc_heap_slots(heap, grant.slab);
    uint32_t rank = mc_lane_rank(lanes), slot = mc_state_count(grant.state) + rank;
    bool leads = rank == 0 || slot % 32 == 0;
    uint32_t old = 0;
    if (leads) {
        old = mc_atomic_or(slots + slot / 32, mc_low_bits(grant.count - rank) << slot % 32);
        mc_port_order(); /* each block's last free, before its use */
    }
    uint32_t leaders = mc_port_ballot(lanes, leads) & mc_low_bits(mc_port_lane() + 1);
    old = mc_port_shuffle(lanes, old, mc_highest_bit(leaders));
    mc_port_sync(lanes);
    if (old >> slot % 32 & 1) {
        uint32_t capacity = mc_state_capacity(grant.state);
        mc_slot_set set = mc_slab_claim(slots, capacity, (slot + rank * 33) % capacity, 1);
        slot = set.word * 32 + mc_lowest_bit(set.bits);
        mc_port_order();
    }
    return mc_slot_address(heap, grant.slab, grant.state, slot);
}

/* With `borrow`, a block of a larger class will do when this one has run out. */
MC_HOT_FUNCTION MC_GLOBAL char *mc_small_malloc(mc_heap_ref heap, uint32_t size_class, bool borrow)
{
    uint32_t lanes =
        mc_port_match(mc_port_active_lanes(), (uint64_t)heap + size_class * 2 + borrow);
    uint32_t lot = mc_heap_blocks_in(heap->plans[size_class].slab_pages, size_class);
    for (;;) {
        /* Lanes that one slab cannot serve look for several side by side. */
        if (mc_popcount(lanes) > lot) lanes = mc_port_match(lanes, mc_lane_rank(lanes) / lot);
        uint32_t want = mc_popcount(lanes), leader = mc_lowest_bit(lanes);
        mc_grant grant = mc_grant_none();
        if (mc_port_lane() == leader) {
            mc_heap_words cursor = mc_class_cursor(heap, size_class, mc_port_worker());
            uint32_t slab = mc_cursor_slab(mc_atomic_load(cursor));
            if (slab != MC_HEAP_NONE) grant = mc_slab_reserve(heap, slab, size_class, want);
            if (!grant.count) {
                bool sparse = false;
                grant = mc_class_refill(heap, size_class, borrow, want, cursor, &sparse);
                if (sparse) lot = grant.count;
            }
        }
        grant.count = mc_port_shuffle(lanes, grant.count, leader);
        if (!grant.count) return (MC_GLOBAL char *)0;
        grant.slab = mc_port_shuffle(lanes, grant.slab, leader);
        grant.state = mc_port_shuffle(lanes, grant.state, leader);
        uint32_t served = lanes;
        if (grant.count < want) {
            lot = mc_port_shuffle(lanes, lot, leader);
            served = mc_port_ballot(lanes, mc_lane_rank(lanes) < grant.count);
        }
        if (served >> mc_port_lane() & 1) return mc_small_claim(heap, grant, served);
        lanes &= ~served;
    }
}

/* A run of its own, whose address is a multiple of `alignment_mask` + 1. */
MC_COLD_FUNCTION MC_GLOBAL char *mc_large_malloc(mc_heap_ref heap, uint64_t last_byte,
                                                 uint64_t alignment_mask)
{
    uint64_t slack = alignment_mask / MC_HEAP_PAGE;
    if (last_byte / MC_HEAP_PAGE + slack >= heap->page_count) return (MC_GLOBAL char *)0;
    uint32_t pages = mc_max_u32((uint32_t)(last_byte / MC_HEAP_PAGE) + 1, MC_HEAP_MIN_LARGE_PAGES);
    mc_run run = mc_pages_take(heap, pages + (uint32_t)slack, pages + (uint32_t)slack, true);
    if (!run.count) return (MC_GLOBAL char *)0;
    if (slack) {
        uint64_t address = (uint64_t)mc_heap_page_address(heap, run.start);
        uint32_t before = (uint32_t)((-address & alignment_mask) / MC_HEAP_PAGE);
        if (before) mc_pages_release(heap, run.start, before);
        run.start += before;
        if (before < slack) mc_pages_release(heap, run.start + pages, (uint32_t)slack - before);
    }
    mc_atomic_store(mc_heap_length(heap, run.start), pages);
    mc_run_open(heap, run.start, mc_state_make(MC_HEAP_LARGE, 1));
    return mc_heap_page_address(heap, run.start);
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

/* Of two frees at once, the old state tells which came first. */
MC_COLD_FUNCTION bool mc_large_free(mc_heap_ref heap, uint32_t start)
{
    mc_heap_words word = mc_heap_state(heap, start);
    uint32_t state = mc_atomic_load(word);
    MC_PORT_KEEP_LOOP
    for (uint32_t seen; mc_state_class(state) == MC_HEAP_LARGE; state = seen) {
        seen = mc_atomic_cas(word, state, mc_state_count(state));
        if (seen != state) continue;
        mc_run_close(heap, start, mc_atomic_load(mc_heap_length(heap, start)));
        return true;
    }
    return false;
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
        if (mc_lane_rank(lanes) == 0) {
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
