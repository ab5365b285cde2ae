/* The steps that find a slab with room for a class: at a cursor, in a tree, or in free pages.
 *
 * Every slab with room is listed in the tree, or held by a cursor with the class's unlisted hint
 * raised, or in the hands of a caller who is about to see to one of the two. */
#ifndef MC_KERNEL_HEAP_CLASSES_H
#define MC_KERNEL_HEAP_CLASSES_H

/* A cursor is (slab + 1) * 2, plus this while one caller makes its next slab. */
#define MC_CURSOR_REFILLING 1u

/* With this many pages left at the heap's end, blocks of twice a size would be near enough. */
#define MC_CLASS_THRIFT 16u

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

MC_HOT_FUNCTION uint32_t mc_class_slab_blocks(mc_heap_ref heap, uint32_t size_class)
{
    return mc_heap_blocks_in(heap->plans[size_class].slab_pages, size_class);
}

MC_HOT_FUNCTION mc_heap_words mc_class_unlisted(mc_heap_ref heap, uint32_t size_class)
{
    return mc_heap_array(heap, MC_HEAP_UNLISTED) + size_class;
}

/* The first class from `lender` to `last` that may have room, or 0. The hints are read in the order
 * in which room moves between them. */
MC_FUNCTION uint32_t mc_class_next_lender(mc_heap_ref heap, uint32_t lender, uint32_t last)
{
    MC_PORT_KEEP_LOOP
    for (; lender <= last; lender++)
        if (mc_hint_bound(mc_class_unlisted(heap, lender)) || mc_tree_bound(heap, lender))
            return lender;
    return 0;
}

/* The last class whose room is to be used up before `size_class` gets a new slab, or 0 for none.
 * Each class has a partly filled slab, and towards the heap's end those would never fill. So the
 * fewer pages are left there, the larger a block will do, up to half as large again. */
MC_FUNCTION uint32_t mc_class_last_near(mc_heap_ref heap, uint32_t size_class)
{
    uint32_t left = heap->page_count - mc_min_u32(mc_atomic_load(&heap->rover), heap->page_count);
    uint32_t size = mc_heap_class_size(size_class);
    size += size * MC_CLASS_THRIFT / (left + 2 * MC_CLASS_THRIFT);
    uint32_t last = mc_heap_class_of(mc_min_u32(size, MC_HEAP_MAX_SMALL)) - 1;
    return last > size_class ? last : 0;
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

/* The same, but a leaf without one is lowered. */
MC_FUNCTION uint32_t mc_class_try_leaf(mc_heap_ref heap, uint32_t size_class, uint32_t page)
{
    mc_heap_words node = mc_tree_node(heap, size_class, 0, page / MC_HEAP_LEAF_PAGES);
    uint32_t token = 0;
    MC_PORT_KEEP_LOOP
    for (bool marked = false;; marked = true) {
        uint32_t slab = mc_class_scan_leaf(heap, size_class, page);
        if (slab != MC_HEAP_NONE) return slab;
        if (marked) break;
        token = mc_hint_mark(node);
    }
    mc_hint_lower(node, token, MC_ROOM_NONE);
    return MC_HEAP_NONE;
}

/* One try at a slab with room, in a leaf listed at `worth`. It starts at the page `near`, or at
 * random in a crowd. All of `lanes` read the tree; each that has a `turn` then looks in a leaf. A
 * try that finds nothing has lowered a hint, unless someone has freed memory meanwhile. */
MC_FUNCTION uint32_t mc_class_find(mc_heap_ref heap, uint32_t lanes, uint32_t size_class,
                                   uint32_t worth, uint32_t near, uint32_t attempt, uint32_t turn)
{
    uint32_t random = 0;
    if (heap->scatter || near == MC_HEAP_NONE) {
        random = mc_lanes_first(lanes, mc_heap_random(near + attempt));
        near = mc_heap_random_page(heap, random * 0x9e3779b1u);
    }
    uint32_t leaf =
        mc_tree_pick(heap, lanes, size_class, worth, near / MC_HEAP_LEAF_PAGES, random, turn);
    if (leaf == MC_HEAP_NONE || turn == MC_HEAP_NONE) return MC_HEAP_NONE;
    uint32_t offset = (near + turn * 79) % MC_HEAP_LEAF_PAGES; /* the golden section of a leaf */
    return mc_class_try_leaf(heap, size_class, leaf * MC_HEAP_LEAF_PAGES + offset);
}

/* Points a cursor whose value is still `seen` at a listed slab. */
MC_FUNCTION void mc_cursor_move(mc_heap_ref heap, uint32_t size_class, uint32_t shard,
                                uint32_t seen, uint32_t slab)
{
    mc_heap_words cursor = mc_class_cursor(heap, size_class, shard);
    if (!(seen & MC_CURSOR_REFILLING) && mc_atomic_cas(cursor, seen, mc_cursor_make(slab)) == seen)
        mc_cursor_list(heap, size_class, seen);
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
                                          uint32_t shard, uint32_t seen, bool patient, bool *again)
{
    if (!mc_pages_may_have(heap, mc_heap_pages_for(mc_heap_class_size(size_class))))
        return mc_grant_none();
    bool elected =
        !(seen & MC_CURSOR_REFILLING) && mc_atomic_cas(mc_class_cursor(heap, size_class, shard),
                                                       seen, seen | MC_CURSOR_REFILLING) == seen;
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
        mc_atomic_exchange(mc_class_cursor(heap, size_class, shard), to_list);
        mc_port_order(); /* the cursor, before the hint is read */
        if (to_list) mc_hint_raise(mc_class_unlisted(heap, size_class), 1);
        to_list = seen; /* its page may have started a new slab since we found it full */
    }
    mc_cursor_list(heap, size_class, to_list);
    return grant;
}

#endif
