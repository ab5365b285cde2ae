/* Runs of pages. The bits of MC_HEAP_TAKEN alone decide who owns a page.
 *
 * To take a run, a caller draws a ticket from the rover, so that callers at the same time try
 * neighbouring places instead of the same one. If that place is taken, it searches on through
 * tree 0, whose leaves bound the longest free run from any of their pages. Freeing pulls the rover
 * back, which keeps the heap packed towards its start. */
#ifndef MC_KERNEL_HEAP_PAGES_H
#define MC_KERNEL_HEAP_PAGES_H

/* Bounds saturate here; a longer run is found by trying each run of this length. */
#define MC_PAGES_MAX_BOUND MC_HEAP_LEAF_PAGES

/* Longer runs draw no ticket: those of all running work-items together must not wrap the rover. */
#define MC_PAGES_MAX_TICKET 1024u

/* Tickets lower the bound of the leaf this far behind them, where claims have mostly landed. */
#define MC_PAGES_SETTLED_LEAVES 4u

typedef struct {
    uint32_t start;
    uint32_t count; /* 0 for no run */
} mc_run;

/* The first page in [page, end) that is taken, or free; `end` or more if there is none. */
MC_FUNCTION uint32_t mc_pages_next(mc_heap_ref heap, uint32_t page, uint32_t end, bool taken)
{
    mc_heap_words bits = mc_heap_array(heap, MC_HEAP_TAKEN);
    MC_PORT_KEEP_LOOP
    for (; page < end; page = (page | 31) + 1) {
        uint32_t found = (mc_atomic_load(bits + page / 32) ^ (taken ? 0 : ~0u)) >> page % 32;
        if (found) return page + mc_lowest_bit(found);
    }
    return page;
}

/* How many pages from `page` on are free, up to `most`. */
MC_FUNCTION uint32_t mc_pages_free_from(mc_heap_ref heap, uint32_t page, uint32_t most)
{
    uint32_t end = mc_min_u32(page + most, heap->page_count);
    return page < end ? mc_min_u32(mc_pages_next(heap, page, end, true), end) - page : 0;
}

/* How many pages just below `page` are free. Stops counting once it has seen `enough`. */
MC_FUNCTION uint32_t mc_pages_free_below(mc_heap_ref heap, uint32_t page, uint32_t enough)
{
    mc_heap_words bits = mc_heap_array(heap, MC_HEAP_TAKEN);
    uint32_t low = page;
    MC_PORT_KEEP_LOOP
    while (low > 0 && page - low < enough) {
        uint32_t word = (low - 1) / 32;
        uint32_t taken = mc_atomic_load(bits + word) & mc_low_bits(low - word * 32);
        if (taken) return page - (word * 32 + mc_highest_bit(taken) + 1);
        low = word * 32;
    }
    return page - low;
}

/* The bits of [page, end) in the word of `page`. */
MC_HOT_FUNCTION uint32_t mc_pages_mask(uint32_t page, uint32_t end)
{
    return mc_low_bits(mc_min_u32(end - page, 32)) << page % 32;
}

MC_FUNCTION void mc_pages_clear(mc_heap_ref heap, uint32_t start, uint32_t end)
{
    mc_heap_words bits = mc_heap_array(heap, MC_HEAP_TAKEN);
    MC_PORT_KEEP_LOOP
    for (uint32_t page = start; page < end; page = (page | 31) + 1)
        mc_atomic_and(bits + page / 32, ~mc_pages_mask(page, end));
}

/* Tells the tree and the rover that pages in [start, end) have become free. */
MC_COLD_FUNCTION void mc_pages_announce(mc_heap_ref heap, uint32_t start, uint32_t end)
{
    mc_port_order(); /* the cleared bits, before the neighbours and the hints are read */
    uint32_t below = mc_pages_free_below(heap, start, MC_PAGES_MAX_BOUND);
    uint32_t low = start - below;
    uint32_t high = end + mc_pages_free_from(heap, end, MC_PAGES_MAX_BOUND);

    /* In the middle of a free run the rover would split it; page 0 is never that. */
    uint32_t restart = below < MC_PAGES_MAX_BOUND ? low : 0;
    if (mc_atomic_load(&heap->rover) > restart) mc_atomic_min(&heap->rover, restart);

    MC_PORT_KEEP_LOOP
    for (uint32_t page = low; page < end; page = (page | (MC_HEAP_LEAF_PAGES - 1)) + 1)
        mc_tree_raise(heap, 0, page / MC_HEAP_LEAF_PAGES,
                      mc_min_u32(high - page, MC_PAGES_MAX_BOUND));
}

MC_FUNCTION void mc_pages_release(mc_heap_ref heap, uint32_t start, uint32_t count)
{
    mc_port_order(); /* all use of the run, before its next owner's */
    mc_pages_clear(heap, start, start + count);
    mc_pages_announce(heap, start, start + count);
}

/* Takes all of these pages, or none. */
MC_FUNCTION bool mc_pages_claim(mc_heap_ref heap, uint32_t start, uint32_t count)
{
    mc_heap_words bits = mc_heap_array(heap, MC_HEAP_TAKEN);
    uint32_t end = start + count;
    MC_PORT_KEEP_LOOP
    for (uint32_t page = start; page < end; page = (page | 31) + 1) {
        uint32_t mask = mc_pages_mask(page, end);
        uint32_t won = mask & ~mc_atomic_or(bits + page / 32, mask);
        if (won == mask) continue;
        if (won) mc_atomic_and(bits + page / 32, ~won);
        if (won || page > start) {
            /* A search may have seen the bits meanwhile, and lowered a bound. */
            mc_pages_clear(heap, start, page);
            mc_pages_announce(heap, start, mc_min_u32((page | 31) + 1, end));
        }
        return false;
    }
    mc_port_order(); /* the last owner's use of the run, before ours */
    return true;
}

/* The first free run that starts in [page, end) and has `least` pages, cut to `most`. If there is
 * none, `count` is that of the longest, and `start` is where to search on. */
MC_FUNCTION mc_run mc_pages_first_fit(mc_heap_ref heap, uint32_t page, uint32_t end, uint32_t least,
                                      uint32_t most)
{
    mc_run run = {0, 0};
    MC_PORT_KEEP_LOOP
    while ((page = mc_pages_next(heap, page, end, false)) < end) {
        uint32_t count = mc_pages_free_from(heap, page, most);
        run.count = mc_max_u32(run.count, count);
        if (count >= least) break;
        page += count + 1;
    }
    run.start = page;
    return run;
}

MC_HOT_FUNCTION uint32_t mc_pages_leaf_end(mc_heap_ref heap, uint32_t leaf)
{
    return mc_min_u32((leaf + 1) * MC_HEAP_LEAF_PAGES, heap->page_count);
}

MC_FUNCTION uint32_t mc_pages_leaf_bound(mc_heap_ref heap, uint32_t leaf)
{
    return mc_pages_first_fit(heap, leaf * MC_HEAP_LEAF_PAGES, mc_pages_leaf_end(heap, leaf),
                              MC_PAGES_MAX_BOUND, MC_PAGES_MAX_BOUND)
        .count;
}

MC_COLD_FUNCTION void mc_pages_lower_leaf(mc_heap_ref heap, uint32_t leaf)
{
    mc_heap_words node = mc_tree_node(heap, 0, 0, leaf);
    uint32_t token = mc_hint_mark(node);
    mc_hint_lower(node, token, mc_pages_leaf_bound(heap, leaf));
}

/* Without this, one later search would have to lower every leaf that tickets have filled. */
MC_FUNCTION void mc_pages_lower_behind(mc_heap_ref heap, mc_run run)
{
    uint32_t leaf = mc_max_u32(run.start / MC_HEAP_LEAF_PAGES, MC_PAGES_SETTLED_LEAVES);
    MC_PORT_KEEP_LOOP
    for (; leaf < (run.start + run.count) / MC_HEAP_LEAF_PAGES; leaf++)
        mc_pages_lower_leaf(heap, leaf - MC_PAGES_SETTLED_LEAVES);
}

MC_HOT_FUNCTION bool mc_pages_may_have(mc_heap_ref heap, uint32_t count)
{
    return mc_tree_bound(heap, 0) >= mc_min_u32(count, MC_PAGES_MAX_BOUND);
}

/* The first fit from `page` on, else from the heap's start. */
MC_COLD_FUNCTION mc_run mc_pages_search(mc_heap_ref heap, uint32_t page, uint32_t least,
                                        uint32_t most)
{
    uint32_t need = mc_min_u32(least, MC_PAGES_MAX_BOUND);
    uint32_t leaf = page / MC_HEAP_LEAF_PAGES;
    bool from_start = page == 0, after = false;
    for (;;) {
        leaf = mc_tree_next(heap, 0, need, leaf, after);
        after = leaf != MC_HEAP_NONE;
        if (after) {
            page = mc_max_u32(page, leaf * MC_HEAP_LEAF_PAGES);
            mc_run run = mc_pages_first_fit(heap, page, mc_pages_leaf_end(heap, leaf), least, most);
            if (run.count >= least) return run;
            if (run.count < need) mc_pages_lower_leaf(heap, leaf);
            page = run.start;
        } else if (from_start) {
            mc_run none = {0, 0};
            return none;
        } else {
            from_start = true, page = leaf = 0;
        }
    }
}

/* A page near a run of `count`. Callers that search on from there spread over all that is left,
 * wherever it lies. */
MC_FUNCTION uint32_t mc_pages_sample(mc_heap_ref heap, uint32_t count, uint32_t random)
{
    uint32_t page = mc_heap_random_page(heap, random * 0x9e3779b1u);
    uint32_t leaf =
        mc_tree_pick(heap, 1u << mc_port_lane_anew(), 0, mc_min_u32(count, MC_PAGES_MAX_BOUND),
                     page / MC_HEAP_LEAF_PAGES, random, 0);
    if (leaf == MC_HEAP_NONE) return page;
    return mc_min_u32(leaf * MC_HEAP_LEAF_PAGES + page % MC_HEAP_LEAF_PAGES, heap->page_count - 1);
}

/* The caller's ticket ended at `drawn`, and it went to `page` instead. Alone, it takes the rover
 * along; in a crowd it only skips what is known to be taken. */
MC_FUNCTION void mc_pages_move_rover(mc_heap_ref heap, uint32_t drawn, uint32_t page)
{
    if (mc_atomic_cas(&heap->rover, drawn, page) != drawn && page > drawn)
        mc_atomic_max(&heap->rover, page);
}

/* Takes a run of `least` to `most` pages; with `whole`, a multiple of `least`. A caller that is
 * alone always gets the start of a free run, or the rover's page: mc_heap_survey counts on that. */
MC_COLD_FUNCTION mc_run mc_pages_take(mc_heap_ref heap, uint32_t least, uint32_t most, bool whole)
{
    bool tickets = whole && most <= MC_PAGES_MAX_TICKET;
    mc_run run = {0, 0};
    for (uint32_t attempt = 0; mc_pages_may_have(heap, least); attempt++) {
        uint32_t drawn = tickets ? mc_atomic_load(&heap->rover) : MC_HEAP_NONE;
        uint32_t page = MC_HEAP_NONE;
        if (drawn < heap->page_count) {
            page = mc_atomic_add(&heap->rover, most);
            drawn = page + most;
        }
        bool on_ticket = page < heap->page_count && mc_pages_free_from(heap, page, most) == most;
        run.start = page, run.count = most;
        if (!on_ticket) {
            if (page >= heap->page_count) page = 0;
            if (attempt > 1 && most <= MC_PAGES_MAX_TICKET)
                page = mc_pages_sample(heap, least, mc_heap_random(attempt));
            run = mc_pages_search(heap, page, least, most);
            if (whole) run.count -= run.count % least;
            if (tickets && attempt <= 1) mc_pages_move_rover(heap, drawn, run.start + run.count);
            if (!run.count) break;
        }
        if (mc_pages_claim(heap, run.start, run.count)) {
            if (on_ticket) mc_pages_lower_behind(heap, run);
            break;
        }
        run.count = 0;
    }
    return run;
}

/* Makes a run that the caller has taken known to frees, then to mallocs. */
MC_FUNCTION void mc_run_open(mc_heap_ref heap, uint32_t start, uint32_t state)
{
    mc_atomic_or(mc_heap_array(heap, MC_HEAP_HEADS) + start / 32, 1u << start % 32);
    mc_port_order(); /* the head, before anyone gets a block that is freed through it */
    mc_atomic_add(mc_heap_state(heap, start), state);
}

/* The first step in giving back a run whose state the caller has cleared. */
MC_HOT_FUNCTION void mc_run_forget(mc_heap_ref heap, uint32_t start)
{
    mc_port_order(); /* other work-items' frees, before the pages are passed on */
    mc_atomic_and(mc_heap_array(heap, MC_HEAP_HEADS) + start / 32, ~(1u << start % 32));
}

MC_COLD_FUNCTION void mc_run_close(mc_heap_ref heap, uint32_t start, uint32_t count)
{
    mc_run_forget(heap, start);
    mc_pages_release(heap, start, count);
}

#endif
