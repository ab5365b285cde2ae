/* Segmented reduction. `beside` holds the offsets of `extent` segments, and the seed is the
 * identity.
 *
 * The work is a path that takes each segment's items and then its end, and every group walks an
 * equal part of it. So a huge segment is shared out, and so are a million empty ones. A part leaves
 * behind its tail, the values of a segment that goes on, and its head, the rest of one that began
 * in an earlier part. A second kernel joins those.
 *
 * Offsets come unchecked, so each is clamped to the items that its reader may touch. */
#include "values.h"

#include "fold.h"

typedef struct {
    mc_value value;
    uint32_t exists;
} mc_maybe;

typedef struct {
    mc_maybe rest;
    uint64_t segment;
    uint64_t earlier_parts; /* that have a tail of it; 0 if the part has no head */
} mc_head;

typedef char mc_head_fits_its_scratch[sizeof(mc_head) <= MC_HEAD_BYTES ? 1 : -1];

typedef struct {
    uint64_t segment, item;
} mc_path_point;

typedef struct {
    mc_path_point at, end;
    mc_maybe carry; /* this part's values of at.segment so far */
    mc_head head;
    MC_GLOBAL mc_head *stored_head;
} mc_walk;

MC_HOT_FUNCTION uint64_t mc_offset(const mc_arguments *args, uint64_t index, uint64_t lowest,
                                   uint64_t highest)
{
    return mc_smaller(mc_larger(((MC_GLOBAL const uint64_t *)args->beside)[index], lowest),
                      highest);
}

MC_HOT_FUNCTION mc_path_point mc_path_point_after(const mc_arguments *args, uint64_t steps,
                                                  uint64_t first, uint64_t last)
{
    uint64_t low = steps - mc_smaller(steps, last - first), high = mc_smaller(steps, args->extent);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (mc_offset(args, middle + 1, first, last) - first + middle < steps)
            low = middle + 1;
        else
            high = middle;
    }
    mc_path_point place = {high, mc_smaller(first + (steps - high), last)};
    return place;
}

/* Where a segment's items end, within what is left of the part. */
MC_HOT_FUNCTION uint64_t mc_end_of(const mc_arguments *args, const mc_walk *walk, uint64_t segment)
{
    if (segment >= walk->end.segment) return walk->end.item;
    return mc_offset(args, segment + 1, walk->at.item, walk->end.item);
}

MC_HOT_FUNCTION void mc_carry_on(mc_walk *walk, mc_value value, uint64_t item)
{
    walk->carry.value = walk->carry.exists ? mc_combine(walk->carry.value, value) : value;
    walk->carry.exists = 1;
    walk->at.item = item;
}

MC_HOT_FUNCTION void mc_close(const mc_arguments *args, const mc_walk *walk, uint64_t segment,
                              mc_maybe total)
{
    if (segment == walk->head.segment && walk->head.earlier_parts)
        walk->stored_head->rest = total;
    else
        mc_set_result(args, segment, total.exists ? total.value : mc_seed(args));
}

#if MC_IS_SERIAL
typedef struct {
    mc_storage fold;
} mc_walk_storage;

MC_HOT_FUNCTION void mc_advance(MC_LOCAL mc_walk_storage *storage, const mc_arguments *args,
                                mc_walk *walk)
{
    uint64_t end = mc_end_of(args, walk, walk->at.segment);
    if (end > walk->at.item)
        mc_carry_on(walk, mc_fold(&storage->fold, args, walk->at.item, end), end);
    if (walk->at.segment == walk->end.segment) return;
    mc_close(args, walk, walk->at.segment++, walk->carry);
    walk->carry.exists = 0;
}
#else
#include "segments_tile.h"
#endif

/* `scratch` gets the tails, and `out_beside` the heads. */
MC_KERNEL void mc_walk_parts(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_walk_storage storage;
    const mc_arguments args = MC_ARGUMENTS;
    uint64_t part = mc_group_id();
    uint64_t first = mc_offset(&args, 0, 0, n), last = mc_offset(&args, extent, first, n);
    mc_walk walk;
    walk.at = mc_path_point_after(&args, part * part_items, first, last);
    walk.end = mc_path_point_after(&args, (part + 1) * part_items, first, last);
    walk.end.segment = mc_larger(walk.end.segment, walk.at.segment);
    walk.end.item = mc_larger(walk.end.item, walk.at.item);
    walk.carry.value = mc_seed(&args);
    walk.carry.exists = 0;

    uint64_t start = mc_offset(&args, walk.at.segment, first, walk.at.item);
    bool has_head = start < walk.at.item && walk.at.segment < walk.end.segment;
    walk.head.rest = walk.carry;
    walk.head.segment = walk.at.segment;
    walk.head.earlier_parts = has_head ? part - (start - first + walk.at.segment) / part_items : 0;
    walk.stored_head = (MC_GLOBAL mc_head *)out_beside + part;
    if (mc_local_id() == 0) *walk.stored_head = walk.head;

    while (walk.at.segment < walk.end.segment || walk.at.item < walk.end.item)
        mc_advance(&storage, &args, &walk);
    if (mc_local_id() == 0) ((MC_GLOBAL mc_value *)scratch)[part] = walk.carry.value;
}

/* Group g finishes the head of part g + 1. */
MC_KERNEL void mc_join_heads(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_storage storage;
    const mc_arguments args = MC_ARGUMENTS;
    uint64_t part = mc_group_id() + 1;
    mc_head head = ((MC_GLOBAL const mc_head *)out_beside)[part];
    if (head.earlier_parts == 0) return;
    MC_GLOBAL const mc_value *tails = (MC_GLOBAL const mc_value *)scratch + part;
    mc_value total =
        mc_join_stored(&storage, tails - head.earlier_parts, (uint32_t)head.earlier_parts);
    if (head.rest.exists) total = mc_combine(total, head.rest.value);
    if (mc_local_id() == 0) mc_set_result(&args, head.segment, total);
}
