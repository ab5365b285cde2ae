/* Hint trees: where to look for free pages, or for a slab with room, without a scan of the heap.
 *
 * A leaf covers MC_HEAP_LEAF_PAGES pages. Each node holds an upper bound on what lies below it:
 *     version (23 bits) | mark (1 bit) | bound (8 bits)
 * Whoever frees memory raises the bounds from the leaf to the root. Taking memory changes nothing;
 * a search that is misled lowers the bound. To lower one, it marks the node, looks below it, and
 * swaps the bound in only if the mark is still its own. Raising removes the mark, so a bound is
 * never too low, however long a work-item stalls between the two steps. */
#ifndef MC_KERNEL_HEAP_HINTS_H
#define MC_KERNEL_HEAP_HINTS_H

#define MC_HINT_BOUND 0xffu
#define MC_HINT_MARK 0x100u
#define MC_HINT_VERSION 0x200u

#define MC_TREE_MATCHES ((1u << MC_HEAP_FAN_OUT) - 1)

MC_HOT_FUNCTION uint32_t mc_hint_bound(mc_heap_words node)
{
    return mc_atomic_load(node) & MC_HINT_BOUND;
}

MC_HOT_FUNCTION uint32_t mc_hint_with_bound(uint32_t hint, uint32_t bound)
{
    return (hint & ~(MC_HINT_MARK | MC_HINT_BOUND)) | bound;
}

/* The caller has published what it freed, and ordered that before this. */
MC_FUNCTION void mc_hint_raise(mc_heap_words node, uint32_t bound)
{
    uint32_t hint = mc_atomic_load(node);
    while ((hint & MC_HINT_MARK) || (hint & MC_HINT_BOUND) < bound) {
        uint32_t raised = mc_hint_with_bound(hint, mc_max_u32(hint & MC_HINT_BOUND, bound));
        uint32_t seen = mc_atomic_cas(node, hint, raised);
        mc_port_order(); /* this node, before the parent's mark is read */
        if (seen == hint) return;
        hint = seen;
    }
}

/* Gives the token for mc_hint_lower. A mark that is already there serves as well as a new one. */
MC_FUNCTION uint32_t mc_hint_mark(mc_heap_words node)
{
    uint32_t hint = mc_atomic_load(node);
    if (!(hint & MC_HINT_MARK)) {
        uint32_t marked = (hint + MC_HINT_VERSION) | MC_HINT_MARK;
        uint32_t seen = mc_atomic_cas(node, hint, marked);
        hint = seen == hint ? marked : seen;
    }
    mc_port_order(); /* the mark, before what lies below is read */
    return hint;
}

MC_FUNCTION void mc_hint_lower(mc_heap_words node, uint32_t token, uint32_t bound)
{
    uint32_t lowered = mc_hint_with_bound(token, mc_min_u32(token & MC_HINT_BOUND, bound));
    if (token & MC_HINT_MARK) mc_atomic_cas(node, token, lowered);
}

/* Tree 0 is that of the free pages; each class has the tree of its number. Leaves are level 0. */
MC_HOT_FUNCTION mc_heap_words mc_tree_node(mc_heap_ref heap, uint32_t tree, uint32_t level,
                                           uint32_t index)
{
    uint32_t node = tree * heap->tree_nodes + heap->level_start[level] + index;
    return mc_heap_array(heap, MC_HEAP_HINTS) + node;
}

MC_HOT_FUNCTION uint32_t mc_tree_bound(mc_heap_ref heap, uint32_t tree)
{
    return mc_hint_bound(mc_heap_array(heap, MC_HEAP_HINTS) + ((tree + 1) * heap->tree_nodes - 1));
}

/* Goes all the way up, since whoever raised a node before may have stalled below its parent. */
MC_COLD_FUNCTION void mc_tree_raise(mc_heap_ref heap, uint32_t tree, uint32_t leaf, uint32_t bound)
{
    MC_PORT_KEEP_LOOP
    for (uint32_t level = 0; level <= heap->root_level; level++, leaf /= MC_HEAP_FAN_OUT)
        mc_hint_raise(mc_tree_node(heap, tree, level, leaf), bound);
}

/* Reads the nodes of `level` that share the parent `family`: four at a time, so that the loads
 * overlap, and of those fours every `step`th from `first` on. Gives a bit for each that reaches
 * `need`, and the highest bound above those bits. Other metadata follows the last family. */
MC_FUNCTION uint32_t mc_tree_read_family(mc_heap_ref heap, uint32_t tree, uint32_t level,
                                         uint32_t family, uint32_t need, uint32_t first,
                                         uint32_t step)
{
    uint32_t eldest = family * MC_HEAP_FAN_OUT, matches = 0, highest = 0;
    uint32_t count = mc_min_u32(heap->level_start[level + 1] - heap->level_start[level] - eldest,
                                MC_HEAP_FAN_OUT);
    MC_PORT_KEEP_LOOP
    for (uint32_t four = 4 * first; four < count; four += 4 * step) {
        mc_heap_words nodes = mc_tree_node(heap, tree, level, eldest + four);
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t bound = mc_hint_bound(nodes + i);
            if (four + i >= count) bound = 0;
            matches |= (uint32_t)(bound >= need) << (four + i);
            highest = mc_max_u32(highest, bound);
        }
    }
    return highest << MC_HEAP_FAN_OUT | matches;
}

/* A leaf that reaches `need`, picked by `random` below the first ancestor of `leaf` that does. All
 * of `lanes` call this alike, but for their `turn`: those with different ones get different leaves
 * of one family, as far as it has them. A node that misleads is lowered, and gives MC_HEAP_NONE. */
MC_COLD_FUNCTION uint32_t mc_tree_pick(mc_heap_ref heap, uint32_t lanes, uint32_t tree,
                                       uint32_t need, uint32_t leaf, uint32_t random, uint32_t turn)
{
    uint32_t level = mc_popcount(lanes) > 1 && heap->root_level;
    uint32_t index = level ? leaf / MC_HEAP_FAN_OUT : leaf;
    MC_PORT_KEEP_LOOP
    for (; level < heap->root_level; level++, index /= MC_HEAP_FAN_OUT)
        if (mc_port_ballot(lanes, mc_hint_bound(mc_tree_node(heap, tree, level, index)) >= need))
            break;

    uint32_t token = 0; /* marked while the family is read again for its parent's sake */
    while (level) {
        /* Merged by or, the highest bound is never too low, and is exact for 0 and 1. */
        uint32_t read =
            mc_port_or(lanes, mc_tree_read_family(heap, tree, level - 1, index, need,
                                                  mc_heap_rank(lanes), mc_popcount(lanes)));
        uint32_t matches = read & MC_TREE_MATCHES, count = mc_popcount(matches);
        if (matches) {
            uint32_t skips = (random >> 16) * count >> 16;
            if (--level == 0 && turn) skips = (skips + turn) % count;
            index = index * MC_HEAP_FAN_OUT + mc_nth_bit(matches, skips);
            random *= 0x9e3779b1u, token = 0;
            continue;
        }
        mc_heap_words parent = mc_tree_node(heap, tree, level, index);
        if (token) {
            if (mc_heap_rank(lanes) == 0) mc_hint_lower(parent, token, read >> MC_HEAP_FAN_OUT);
            return MC_HEAP_NONE;
        }
        if (mc_heap_rank(lanes) == 0) token = mc_hint_mark(parent);
        mc_port_sync(lanes); /* the mark, before every lane's reads */
        token = mc_lanes_first(lanes, token);
        if (!(token & MC_HINT_MARK)) return MC_HEAP_NONE;
    }
    return index;
}

/* The first leaf whose bound reaches `need`, from `leaf` on or, with `after`, behind it. */
MC_COLD_FUNCTION uint32_t mc_tree_next(mc_heap_ref heap, uint32_t tree, uint32_t need,
                                       uint32_t leaf, bool after)
{
    uint32_t level = 0, family = leaf / MC_HEAP_FAN_OUT, skipped = leaf % MC_HEAP_FAN_OUT + after;
    uint32_t token = 0; /* marked while the family is read again for its parent's sake */
    for (;;) {
        uint32_t read = mc_tree_read_family(heap, tree, level, family, need, 0, 1);
        uint32_t matches = read & MC_TREE_MATCHES;
        uint32_t ahead = matches >> skipped << skipped;
        if (ahead) {
            uint32_t index = family * MC_HEAP_FAN_OUT + mc_lowest_bit(ahead);
            if (level == 0) return index;
            level--, family = index, skipped = 0, token = 0;
            continue;
        }
        if (level == heap->root_level) return MC_HEAP_NONE;
        mc_heap_words parent = mc_tree_node(heap, tree, level + 1, family);
        if (token) {
            mc_hint_lower(parent, token, read >> MC_HEAP_FAN_OUT);
        } else if (!matches && mc_hint_bound(parent) >= need) {
            token = mc_hint_mark(parent);
            if (token & MC_HINT_MARK) continue;
        }
        level++, skipped = family % MC_HEAP_FAN_OUT + 1, family /= MC_HEAP_FAN_OUT, token = 0;
    }
}

#endif
