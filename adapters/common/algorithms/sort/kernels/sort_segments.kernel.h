/* The segmented sort. One work-item looks at each segment, and sorts it if it is tiny. The others
 * go into bins by size, so that each gets about one work-item for MC_ITEMS of its items. A long one
 * is merged in rounds, and starts in whichever arrays make it end in the user's.
 *
 * Bin b has `capacity` entries from bins[b * capacity], which is enough for valid offsets. */
#include "layout.h"

#include "runs.h"

typedef struct {
    uint64_t begin, count;
} mc_segment;

MC_PRIMITIVE mc_segment mc_segment_at(MC_GLOBAL const uint64_t *offsets, uint64_t n, size_t index)
{
    uint64_t end = mc_smaller(offsets[index + 1], n), begin = mc_smaller(offsets[index], end);
    mc_segment segment = {begin, end - begin};
    return segment;
}

MC_PRIMITIVE uint32_t mc_tiles_of(mc_segment segment)
{
    return (uint32_t)((segment.count + MC_TILE - 1) / MC_TILE);
}

MC_PRIMITIVE uint32_t mc_rounds_of(mc_segment segment)
{
    return segment.count > MC_TILE ? mc_highest_bit(mc_tiles_of(segment) - 1) + 1 : 0;
}

MC_PRIMITIVE uint32_t mc_bin_of(mc_segment segment)
{
    if (segment.count > MC_TILE) return MC_LONG_BIN;
    if (segment.count > 32 * MC_ITEMS) return MC_GROUP_BIN;
    return segment.count > 4 * MC_ITEMS ? MC_WARP_BIN : MC_QUAD_BIN;
}

MC_PRIMITIVE uint32_t mc_entries_in(MC_GLOBAL const mc_bin_state *state, uint32_t bin,
                                    uint32_t capacity)
{
    return mc_min_u32(state->entries[bin], capacity);
}

/* The atomics order nothing: later kernels read the bins. Each has one address for all lanes, which
 * lets a GPU's compiler make it once for a warp. */
MC_PRIMITIVE void mc_enter_segment(MC_GLOBAL mc_bin_state *state, MC_GLOBAL mc_bin_entry *bins,
                                   uint32_t capacity, uint32_t index, mc_segment segment)
{
    uint32_t bin = mc_bin_of(segment), tiles = mc_tiles_of(segment), slot = 0;
    MC_UNROLL
    for (uint32_t small = 0; small < MC_LONG_BIN; small++)
        if (bin == small) slot = mc_atomic_add(&state->entries[small], 1);
    if (bin == MC_LONG_BIN) {
        slot = mc_atomic_add(&state->entries[MC_LONG_BIN], tiles);
        mc_atomic_max(&state->most_rounds, mc_rounds_of(segment));
    }
    for (uint32_t tile = 0; tile < tiles && slot < capacity; tile++, slot++) {
        mc_bin_entry entry = {index, tile};
        bins[(size_t)bin * capacity + slot] = entry;
    }
}

#if MC_GROUP_SIZE == 1
MC_PRIMITIVE void mc_sort_tiny(mc_items items, mc_items spare, uint32_t count)
{
    mc_sort_tile((MC_LOCAL mc_run_storage *)0, items, spare, false, count);
}
#else
MC_PRIMITIVE void mc_sort_tiny(mc_items items, mc_items spare, uint32_t count)
{
    mc_key keys[MC_ITEMS];
    mc_value values[MC_ITEMS];
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++) {
        if (i < count) keys[i] = items.keys[i];
        if (i < count && MC_HAS_VALUES) values[i] = items.values[i];
    }
    /* The first step of the group's sort, as if the tile ended with this work-item's items. */
    mc_group_sorter_sort_by_exchanges(keys, MC_CARRIED(values),
                                      mc_blocked_index(MC_GROUP_SIZE, MC_ITEMS, count));
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++) {
        if (i < count) items.keys[i] = keys[i];
        if (i < count && MC_HAS_VALUES) items.values[i] = values[i];
    }
}
#endif

MC_KERNEL void mc_bin_segments(MC_GLOBAL mc_bin_state *state, MC_GLOBAL mc_bin_entry *bins,
                               uint32_t capacity, MC_GLOBAL mc_key *keys,
                               MC_GLOBAL mc_value *values, MC_GLOBAL mc_key *spare_keys,
                               MC_GLOBAL mc_value *spare_values, uint64_t n,
                               MC_GLOBAL const uint64_t *offsets, uint32_t segments, uint32_t share)
{
    uint32_t first = (uint32_t)mc_group_id() * share, end = mc_min_u32(first + share, segments);
    for (uint32_t i = first + mc_team_rank(MC_GROUP_SIZE); i < end; i += MC_GROUP_SIZE) {
        mc_segment segment = mc_segment_at(offsets, n, i);
        if (segment.count > MC_ITEMS)
            mc_enter_segment(state, bins, capacity, i, segment);
        else if (segment.count > 1)
            mc_sort_tiny(mc_items_at(keys, values, segment.begin),
                         mc_items_at(spare_keys, spare_values, segment.begin),
                         (uint32_t)segment.count);
    }
}

#if MC_GROUP_SIZE > 1
/* name_sort_bin: each team of WIDTH work-items takes segments from a bin. Idle ones keep step. */
#define MC_BIN_SORTER(name, WIDTH, BIN) \
    MC_TEAM_SORTER(name, WIDTH) \
\
    MC_PRIMITIVE void name##_sort_bin( \
        MC_LOCAL name##_storage *storages, MC_GLOBAL const mc_bin_state *state, \
        MC_GLOBAL const mc_bin_entry *bins, uint32_t capacity, mc_items items, uint64_t n, \
        MC_GLOBAL const uint64_t *offsets) \
    { \
        uint32_t teams = MC_GROUP_SIZE / (WIDTH), team = mc_team_rank(MC_GROUP_SIZE) / (WIDTH); \
        uint32_t entries = mc_entries_in(state, BIN, capacity); \
        for (size_t first = mc_group_id() * teams; first < entries; \
             first += mc_group_count() * teams) { \
            mc_segment segment = {0, 0}; \
            if (first + team < entries) \
                segment = mc_segment_at(offsets, n, \
                                        bins[(size_t)(BIN)*capacity + first + team].segment); \
            mc_items own = mc_items_from(items, segment.begin); \
            name##_sort_items(storages + team, own, own, (uint32_t)segment.count); \
        } \
    }

MC_BIN_SORTER(mc_quad, 4, MC_QUAD_BIN)
MC_BIN_SORTER(mc_warp, 32, MC_WARP_BIN)

MC_KERNEL void mc_sort_short(MC_GLOBAL const mc_bin_state *state,
                             MC_GLOBAL const mc_bin_entry *bins, uint32_t capacity,
                             MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values, uint64_t n,
                             MC_GLOBAL const uint64_t *offsets)
{
    MC_LOCAL_STORAGE union {
        mc_quad_storage quads[MC_GROUP_SIZE / 4];
        mc_warp_storage warps[MC_GROUP_SIZE / 32];
    } storage;
    mc_items items = {keys, values};
    mc_quad_sort_bin(storage.quads, state, bins, capacity, items, n, offsets);
    mc_barrier();
    mc_warp_sort_bin(storage.warps, state, bins, capacity, items, n, offsets);
}
#endif

/* Sorts the tiles of the long segments, and the segments of one tile. */
MC_KERNEL void mc_sort_pieces(MC_GLOBAL const mc_bin_state *state,
                              MC_GLOBAL const mc_bin_entry *bins, uint32_t capacity,
                              MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                              MC_GLOBAL mc_key *spare_keys, MC_GLOBAL mc_value *spare_values,
                              uint64_t n, MC_GLOBAL const uint64_t *offsets)
{
    MC_LOCAL_STORAGE mc_run_storage storage;
    size_t pieces = mc_entries_in(state, MC_LONG_BIN, capacity);
    size_t total = pieces + mc_entries_in(state, MC_GROUP_BIN, capacity);
    for (size_t i = mc_group_id(); i < total; i += mc_group_count()) {
        mc_bin_entry entry = bins[i < pieces ? (size_t)MC_LONG_BIN * capacity + i
                                             : (size_t)MC_GROUP_BIN * capacity + (i - pieces)];
        mc_segment segment = mc_segment_at(offsets, n, entry.segment);
        uint64_t first = mc_smaller((uint64_t)entry.tile * MC_TILE, segment.count);
        mc_sort_tile(&storage, mc_items_at(keys, values, segment.begin + first),
                     mc_items_at(spare_keys, spare_values, segment.begin + first),
                     mc_rounds_of(segment) % 2,
                     (uint32_t)mc_smaller(segment.count - first, MC_TILE));
    }
}

MC_KERNEL void mc_merge_pieces(MC_GLOBAL const mc_bin_state *state,
                               MC_GLOBAL const mc_bin_entry *bins, uint32_t capacity,
                               MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                               MC_GLOBAL mc_key *spare_keys, MC_GLOBAL mc_value *spare_values,
                               uint64_t n, MC_GLOBAL const uint64_t *offsets, uint32_t level)
{
    MC_LOCAL_STORAGE mc_run_storage storage;
    size_t pieces = level < state->most_rounds ? mc_entries_in(state, MC_LONG_BIN, capacity) : 0;
    uint64_t run = (uint64_t)MC_TILE << level;
    for (size_t i = mc_group_id(); i < pieces; i += mc_group_count()) {
        mc_bin_entry entry = bins[(size_t)MC_LONG_BIN * capacity + i];
        mc_segment segment = mc_segment_at(offsets, n, entry.segment);
        if (run >= segment.count || entry.tile >= mc_tiles_of(segment)) continue;
        mc_items items = mc_items_at(keys, values, segment.begin);
        mc_items spare = mc_items_at(spare_keys, spare_values, segment.begin);
        bool back = (mc_rounds_of(segment) - level) % 2;
        uint64_t begin = (entry.tile >> level & ~1u) * run;
        mc_pair pair =
            mc_pair_at(back ? spare : items, back ? items : spare, segment.count, run, begin);
        mc_merge_tile(&storage,
                      mc_find_tile(&storage, pair, (uint64_t)entry.tile * MC_TILE - begin));
    }
}
