/* One slab, named by its first page.
 *
 * A block is taken in two steps: reserve a count in the state with one add, then claim that many
 * bits in the slots with one or. It is freed in reverse, so a reservation always finds its bits.
 * A nonzero count keeps the slab alive. Whoever brings the count to zero swaps the whole state for
 * 0 and returns the pages; that swap fails if anyone has reserved meanwhile. No empty slab is kept,
 * so empty memory serves any size. */
#ifndef MC_KERNEL_HEAP_SLABS_H
#define MC_KERNEL_HEAP_SLABS_H

/* The most that one add asks for, which bounds the overshoot of native CPU workers. */
#define MC_SLAB_MAX_RESERVE 256u

/* A reservation. */
typedef struct {
    uint32_t slab;
    uint32_t state; /* just before it */
    uint32_t count; /* 0 for none */
} mc_grant;

MC_HOT_FUNCTION mc_grant mc_grant_none(void)
{
    mc_grant none = {0, 0, 0};
    return none;
}

/* Lets searches find a slab that has room. Crumbs that a new slab has left over are listed as such,
 * and sought only when nothing else is left. Room that was freed always counts as ample, so that a
 * heap in use does not spread. */
MC_FUNCTION void mc_slab_list(mc_heap_ref heap, uint32_t slab, uint32_t size_class, uint32_t worth)
{
    mc_port_order(); /* the room, before the hints are read */
    mc_tree_raise(heap, size_class, slab / MC_HEAP_LEAF_PAGES, worth);
}

/* Takes `count` off a state. Overshoot may have hidden a slab's room or its emptiness from others,
 * so it is taken back this way too, whatever run starts at the page by now. */
MC_FUNCTION void mc_slab_unreserve(mc_heap_ref heap, uint32_t slab, uint32_t count)
{
    mc_heap_words word = mc_heap_state(heap, slab);
    uint32_t state = mc_atomic_sub(word, count) - count;
    if (!mc_state_is_slab(state)) return;
    if (mc_state_count(state) == 0 && mc_atomic_cas(word, state, 0) == state) {
        mc_run_close(heap, slab, mc_state_pages(state));
        return;
    }
    uint32_t size_class = mc_state_class(state);
    if (mc_state_worth(state, size_class) &&
        mc_state_worth(state + count, size_class) != MC_ROOM_AMPLE)
        mc_slab_list(heap, slab, size_class, MC_ROOM_AMPLE);
}

/* Reserves up to `want` blocks, if a slab of this class with room starts at the page. */
MC_HOT_FUNCTION mc_grant mc_slab_reserve(mc_heap_ref heap, uint32_t slab, uint32_t size_class,
                                         uint32_t want)
{
    mc_heap_words word = mc_heap_state(heap, slab);
    want = mc_min_u32(want, mc_state_room(mc_atomic_load(word), size_class));
    want = mc_min_u32(want, MC_SLAB_MAX_RESERVE);
    if (!want) return mc_grant_none();
    mc_grant grant = {slab, mc_atomic_add(word, want), 0};
    grant.count = mc_min_u32(want, mc_state_room(grant.state, size_class));
    if (grant.count < want) mc_slab_unreserve(heap, slab, want - grant.count);
    return grant;
}

/* The pages for up to `slabs` slabs of `pages` each; or for a shorter one, if no run is that long.
 */
MC_FUNCTION mc_run mc_slab_take_pages(mc_heap_ref heap, uint32_t size_class, uint32_t pages,
                                      uint32_t slabs)
{
    uint32_t least = pages, most = pages * slabs;
    MC_PORT_KEEP_LOOP
    for (bool whole = true;; whole = false) {
        mc_run run = mc_pages_take(heap, least, most, whole);
        if (run.count || !whole) return run;
        least = mc_heap_pages_for(mc_heap_class_size(size_class));
        most = pages;
    }
}

/* Up to `want` blocks of the slab that `run` is about to become. */
MC_HOT_FUNCTION mc_grant mc_slab_first_grant(mc_run run, uint32_t size_class, uint32_t want)
{
    mc_grant grant = {run.start, mc_state_make(size_class, run.count), 0};
    grant.count = mc_min_u32(want, mc_state_capacity(grant.state));
    return grant;
}

/* A new slab with up to `want` blocks reserved. The caller makes any room that is left known. */
MC_FUNCTION mc_grant mc_slab_create(mc_heap_ref heap, uint32_t size_class, uint32_t pages,
                                    uint32_t want)
{
    mc_run run = mc_slab_take_pages(heap, size_class, pages, 1);
    if (!run.count) return mc_grant_none();
    mc_grant grant = mc_slab_first_grant(run, size_class, want);
    mc_run_open(heap, grant.slab, grant.state + grant.count);
    return grant;
}

MC_HOT_FUNCTION bool mc_grant_leaves_room(mc_grant grant)
{
    return grant.count && mc_state_worth(grant.state + grant.count, mc_state_class(grant.state));
}

/* Some bits of one word of a slab's slots. */
typedef struct {
    uint32_t word;
    uint32_t bits;
} mc_slot_set;

MC_HOT_FUNCTION uint32_t mc_slab_vacancies(mc_heap_words slots, uint32_t capacity, uint32_t word)
{
    return mc_low_bits(mc_min_u32(capacity - word * 32, 32)) & ~mc_atomic_load(slots + word);
}

/* The first step of a free. Gives how many of the blocks were live. A bit that others see cleared
 * late only looks taken, so nothing need order it before the second step. */
MC_HOT_FUNCTION uint32_t mc_slab_clear(mc_heap_ref heap, uint32_t slab, mc_slot_set set)
{
    return mc_popcount(mc_atomic_and(mc_heap_slots(heap, slab) + set.word, ~set.bits) & set.bits);
}

/* The second step, for `frees` calls of which `freed` found a live block. */
MC_HOT_FUNCTION void mc_slab_settle(mc_heap_ref heap, uint32_t slab, uint32_t freed, uint32_t frees)
{
    if (freed < frees) mc_atomic_add_u64(&heap->bad_frees, frees - freed);
    if (freed) mc_slab_unreserve(heap, slab, freed);
}

#endif
