/* How a parallel group advances along its part: over a long stretch of one segment by a plain fold,
 * else over one tile of items and all the segments that end in it, by a scan of spans. */
#include "span.h"

MC_BLOCK_SCAN(mc_spans, mc_span, mc_join_spans, MC_GROUP_SIZE, MC_ITEMS)
MC_BLOCK_SCAN(mc_fewest, uint64_t, mc_smaller, MC_GROUP_SIZE, 1)

typedef struct {
    union {
        mc_storage fold;
        mc_spans_storage spans;
        mc_fewest_storage fewest;
    } shared;
    uint8_t heads[MC_TILE];
} mc_walk_storage;

/* Marks where segments start within the next `count` items, and gives the first segment that does
 * not end there. */
MC_PRIMITIVE uint64_t mc_mark_heads(MC_LOCAL mc_walk_storage *storage, const mc_arguments *args,
                                    const mc_walk *walk, uint32_t count)
{
    for (uint32_t i = mc_local_id(); i < count; i += MC_GROUP_SIZE)
        storage->heads[i] = 0;
    mc_barrier();
    uint64_t segment = walk->at.segment + mc_local_id();
    for (; segment < walk->end.segment; segment += MC_GROUP_SIZE) {
        uint64_t end = mc_end_of(args, walk, segment) - walk->at.item;
        if (end > count) break;
        if (end < count) storage->heads[end] = 1;
    }
    mc_barrier();
    segment = mc_smaller(segment, walk->end.segment);
    return mc_fewest_reduce_value(&storage->shared.fewest, segment, MC_GROUP_SIZE);
}

/* Leaves in the tile's slots each item's total since its segment's start, or the tile's. */
MC_PRIMITIVE void mc_scan_segments(MC_LOCAL mc_walk_storage *storage, const mc_arguments *args,
                                   uint64_t begin, uint32_t count)
{
    mc_item items[MC_ITEMS];
    mc_value values[MC_ITEMS];
    mc_span spans[MC_ITEMS];
    mc_read_tile(&storage->shared.fold, args, begin, count, items, values);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++) {
        spans[i].value = values[i];
        spans[i].heads = storage->heads[mc_blocked_index(MC_GROUP_SIZE, MC_ITEMS, i)];
    }
    mc_spans_inclusive(&storage->shared.spans, spans, count);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++)
        values[i] = spans[i].value;
    mc_tile_put(&storage->shared.fold.tile, values, MC_BLOCKED);
    mc_barrier();
}

/* A segment's values in this part up to the scanned tile's item `end`. */
MC_PRIMITIVE mc_maybe mc_total_of(MC_LOCAL mc_walk_storage *storage, const mc_arguments *args,
                                  const mc_walk *walk, uint64_t segment, uint64_t end)
{
    bool continues = segment == walk->at.segment;
    mc_maybe total = walk->carry;
    total.exists &= continues;
    if (end <= (continues ? walk->at.item : mc_end_of(args, walk, segment - 1))) return total;
    mc_value value = *mc_tile_slot(&storage->shared.fold.tile, (uint32_t)(end - walk->at.item) - 1);
    total.value = total.exists ? mc_combine(total.value, value) : value;
    total.exists = 1;
    return total;
}

MC_PRIMITIVE void mc_advance(MC_LOCAL mc_walk_storage *storage, const mc_arguments *args,
                             mc_walk *walk)
{
    uint64_t begin = walk->at.item, end = mc_end_of(args, walk, walk->at.segment);
    if (end - begin >= MC_TILE) {
        mc_carry_on(walk, mc_fold(&storage->shared.fold, args, begin, end), end);
        return;
    }
    uint32_t count = (uint32_t)mc_smaller(walk->end.item - begin, MC_TILE);
    uint64_t open = mc_mark_heads(storage, args, walk, count);
    mc_scan_segments(storage, args, begin, count);
    for (uint64_t next = walk->at.segment + mc_local_id(); next < open; next += MC_GROUP_SIZE)
        mc_close(args, walk, next,
                 mc_total_of(storage, args, walk, next, mc_end_of(args, walk, next)));
    walk->carry = mc_total_of(storage, args, walk, open, begin + count);
    walk->at.segment = open;
    walk->at.item = begin + count;
    mc_barrier();
}
