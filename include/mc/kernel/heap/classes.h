/* Finding a slab with room for a class: at the caller's cursor, else in the class's tree, else in
 * free pages, else wherever any is left.
 *
 * Every slab with room is listed in the tree, or held by a cursor with the class's unlisted hint
 * raised, or in the hands of a caller who is about to see to one of the two. */
#ifndef MC_KERNEL_HEAP_CLASSES_H
#define MC_KERNEL_HEAP_CLASSES_H

/* A cursor is (slab + 1) * 2, plus this while one caller makes its next slab. */
#define MC_CURSOR_REFILLING 1u

/* How often a caller looks for that slab before it makes one of its own. If every racing caller
 * made one at once, a GPU would turn the whole heap into slabs of one block each. */
#define MC_CURSOR_LOOKS 128u

/* After losing this many listed slabs to others, a caller turns to free pages. */
#define MC_CLASS_RACES 4u

MC_HOT_FUNCTION uint32_t mc_cursor_make(uint32_t slab)
{
    return (slab + 1) * 2;
}

MC_HOT_FUNCTION uint32_t mc_cursor_slab(uint32_t cursor)
{
    return cursor / 2 - 1;
}

MC_HOT_FUNCTION mc_heap_words mc_class_cursor(mc_heap_ref heap, uint32_t size_class, uint32_t shard)
{
    MC_GLOBAL mc_heap_class_plan *plan = &heap->plans[size_class];
    return mc_heap_array(heap, MC_HEAP_CURSORS) + (plan->first_cursor + (shard & plan->shard_mask));
}

MC_HOT_FUNCTION mc_heap_words mc_class_unlisted(mc_heap_ref heap, uint32_t size_class)
{
    return mc_heap_array(heap, MC_HEAP_UNLISTED) + size_class;
}

/* The next class after `size_class` that may have room, or MC_HEAP_LARGE. The hints are read in the
 * order in which room moves between them. */
MC_FUNCTION uint32_t mc_class_next_lender(mc_heap_ref heap, uint32_t size_class)
{
    MC_PORT_KEEP_LOOP
    while (++size_class < MC_HEAP_LARGE)
        if (mc_hint_bound(mc_class_unlisted(heap, size_class)) || mc_tree_bound(heap, size_class))
            break;
    return size_class;
}

/* Lists the slab of a cursor's value, if it has room. */
MC_FUNCTION void mc_cursor_list(mc_heap_ref heap, uint32_t size_class, uint32_t cursor)
{
    uint32_t slab = mc_cursor_slab(cursor);
    mc_port_order(); /* the cursor, before the state that was opened ahead of it */
    if (slab == MC_HEAP_NONE) return;
    uint32_t worth = mc_state_worth(mc_atomic_load(mc_heap_state(heap, slab)), size_class);
    if (worth) mc_slab_list(heap, slab, size_class, worth);
}

MC_FUNCTION void mc_class_list_cursors(mc_heap_ref heap, uint32_t size_class)
{
    mc_heap_words unlisted = mc_class_unlisted(heap, size_class);
    if (!mc_hint_bound(unlisted)) return;
    uint32_t token = mc_hint_mark(unlisted);
    MC_PORT_KEEP_LOOP
    for (uint32_t shard = 0; shard <= heap->plans[size_class].shard_mask; shard++)
        mc_cursor_list(heap, size_class, mc_atomic_load(mc_class_cursor(heap, size_class, shard)));
    mc_port_order(); /* the listings, before the hint that they replace */
    mc_hint_lower(unlisted, token, 0);
}

/* A slab with room in the leaf of `page`: the first from there on, else the first below. */
MC_FUNCTION uint32_t mc_class_scan_leaf(mc_heap_ref heap, uint32_t size_class, uint32_t page)
{
    mc_heap_words heads = mc_heap_array(heap, MC_HEAP_HEADS);
    uint32_t first = page - page % MC_HEAP_LEAF_PAGES;
    MC_PORT_KEEP_LOOP
    for (uint32_t passed = 0; passed < MC_HEAP_LEAF_PAGES;) {
        uint32_t from = first + (page + passed) % MC_HEAP_LEAF_PAGES;
        MC_PORT_KEEP_LOOP
        for (uint32_t bits = mc_atomic_load(heads + from / 32) >> from % 32; bits;
             bits &= bits - 1) {
            uint32_t slab = from + mc_lowest_bit(bits);
            if (mc_state_worth(mc_atomic_load(mc_heap_state(heap, slab)), size_class)) return slab;
        }
        passed += 32 - from % 32;
    }
    return MC_HEAP_NONE;
}

/* A slab with room, in a leaf listed at `worth`: the first from `page` on, else from the start. */
MC_COLD_FUNCTION uint32_t mc_class_search(mc_heap_ref heap, uint32_t size_class, uint32_t worth,
                                          uint32_t page)
{
    uint32_t leaf = page / MC_HEAP_LEAF_PAGES;
    bool from_start = leaf == 0;
    for (;;) {
        mc_heap_words node = mc_tree_node(heap, size_class, 0, leaf);
        if (mc_hint_bound(node) >= worth) {
            uint32_t token = 0;
            page = leaf * MC_HEAP_LEAF_PAGES + page % MC_HEAP_LEAF_PAGES;
            MC_PORT_KEEP_LOOP
            for (bool marked = false;; marked = true) {
                uint32_t slab = mc_class_scan_leaf(heap, size_class, page);
                if (slab != MC_HEAP_NONE) return slab;
                if (marked) break;
                token = mc_hint_mark(node);
            }
            mc_hint_lower(node, token, MC_ROOM_NONE);
        }
        leaf = mc_tree_next(heap, size_class, worth, leaf, true);
        if (leaf != MC_HEAP_NONE) continue;
        if (from_start) return MC_HEAP_NONE;
        from_start = true, leaf = 0;
    }
}

/* Reserves from a slab listed at `worth`. The search starts at the page `near`, or at random in a
 * crowd. Only a caller that would take crumbs keeps trying however many races it loses. */
MC_FUNCTION mc_grant mc_class_reserve_listed(mc_heap_ref heap, uint32_t size_class, uint32_t worth,
                                             uint32_t want, uint32_t near)
{
    for (uint32_t attempt = 0; mc_tree_bound(heap, size_class) >= worth; attempt++) {
        if (attempt == MC_CLASS_RACES && worth == MC_ROOM_AMPLE) break;
        if (attempt || heap->scatter || near == MC_HEAP_NONE)
            near = mc_tree_sample(heap, size_class, worth, mc_heap_random(near + attempt));
        uint32_t slab = mc_class_search(heap, size_class, worth, near);
        if (slab == MC_HEAP_NONE) break;
        mc_grant grant = mc_slab_reserve(heap, slab, size_class, want);
        if (grant.count) return grant;
    }
    return mc_grant_none();
}

/* The shortest slab that holds `want` blocks and wastes at most a thirty-second of itself. */
MC_FUNCTION uint32_t mc_class_snug_pages(mc_heap_ref heap, uint32_t size_class, uint32_t want)
{
    uint32_t size = mc_heap_class_size(size_class), most = heap->plans[size_class].slab_pages;
    uint32_t pages = mc_min_u32(mc_heap_pages_for(want * size), most);
    MC_PORT_KEEP_LOOP
    while (pages < most && pages * MC_HEAP_PAGE % size > pages * (MC_HEAP_PAGE / 32))
        pages++;
    return pages;
}

/* Reserves from a new slab, after the slab of the cursor's value `seen` had no room. One caller
 * makes a full-length slab for the cursor. Another makes a short one if it can fill half of that or
 * is no longer `patient`, and otherwise gets `*again`, to try the cursor anew. It does not loop
 * here, where it could hold up the lane of its own warp that makes the slab. */
MC_FUNCTION mc_grant mc_class_reserve_new(mc_heap_ref heap, uint32_t size_class, uint32_t want,
                                          mc_heap_words cursor, uint32_t seen, bool patient,
                                          bool *again)
{
    if (!mc_pages_may_have(heap, mc_heap_pages_for(mc_heap_class_size(size_class))))
        return mc_grant_none();
    bool elected = !(seen & MC_CURSOR_REFILLING) &&
                   mc_atomic_cas(cursor, seen, seen | MC_CURSOR_REFILLING) == seen;
    uint32_t pages = heap->plans[size_class].slab_pages;
    if (!elected) {
        pages = mc_class_snug_pages(heap, size_class, want);
        *again = patient && mc_heap_blocks_in(pages, size_class) >= 2 * want;
    }
    if (*again) return mc_grant_none();
    mc_grant grant = mc_slab_create(heap, size_class, pages, want);
    uint32_t to_list = mc_grant_leaves_room(grant) ? mc_cursor_make(grant.slab) : 0;
    if (elected) {
        mc_port_order(); /* the slab's state, before the cursor that leads to it */
        mc_atomic_exchange(cursor, to_list);
        mc_port_order(); /* the cursor, before the hint is read */
        if (to_list) mc_hint_raise(mc_class_unlisted(heap, size_class), 1);
        to_list = seen; /* its page may have started a new slab since we found it full */
    }
    mc_cursor_list(heap, size_class, to_list);
    return grant;
}

/* Reserves up to `want` blocks of the class or, with `borrow` and nothing else left, of a larger
 * one. Sets `*sparse` if they come from a listed slab, so that more would be found in small lots
 * too. */
MC_COLD_FUNCTION mc_grant mc_class_refill(mc_heap_ref heap, uint32_t size_class, bool borrow,
                                          uint32_t want, mc_heap_words cursor, bool *sparse)
{
    /* The first round tries the cursor, the tree and free pages. The second scrapes: it lists the
     * cursors, takes crumbs, and ends with free pages again, as slabs may have emptied since. */
    uint32_t lender = size_class, looks = 0;
    bool scraping = false;
    for (uint32_t seen = 0;;) {
        uint32_t before = seen;
        seen = mc_atomic_load(cursor);
        looks = seen == before ? looks + 1 : 0;
        uint32_t slab = mc_cursor_slab(seen);
        mc_grant grant = mc_grant_none();
        if (scraping)
            mc_class_list_cursors(heap, lender);
        else if (slab != MC_HEAP_NONE)
            grant = mc_slab_reserve(heap, slab, size_class, want);
        if (grant.count) return grant;

        grant = mc_class_reserve_listed(heap, lender, scraping ? MC_ROOM_CRUMBS : MC_ROOM_AMPLE,
                                        want, slab);
        *sparse = grant.count != 0;
        if (grant.count) {
            if (lender == size_class && !(seen & MC_CURSOR_REFILLING) &&
                mc_atomic_cas(cursor, seen, mc_cursor_make(grant.slab)) == seen)
                mc_cursor_list(heap, size_class, seen);
            return grant;
        }
        if (scraping && borrow) {
            lender = mc_class_next_lender(heap, lender);
            if (lender < MC_HEAP_LARGE) continue;
        }

        bool again = false;
        grant = mc_class_reserve_new(heap, size_class, want, cursor, seen, looks < MC_CURSOR_LOOKS,
                                     &again);
        if (grant.count || (scraping && !again)) return grant;
        scraping = !again;
        lender = size_class;
    }
}

#endif
