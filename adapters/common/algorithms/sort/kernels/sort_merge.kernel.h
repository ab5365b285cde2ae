/* The merge sort and the merge, with one group for each tile of the output. */
#include "runs.h"

MC_KERNEL void mc_sort_tiles(MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                             MC_GLOBAL mc_key *spare_keys, MC_GLOBAL mc_value *spare_values,
                             uint64_t n, bool into_spare)
{
    MC_LOCAL_STORAGE mc_run_storage storage;
    uint64_t first = (uint64_t)mc_group_id() * MC_TILE;
    mc_sort_tile(&storage, mc_items_at(keys, values, first),
                 mc_items_at(spare_keys, spare_values, first), into_spare,
                 (uint32_t)mc_smaller(n - first, MC_TILE));
}

/* Each pair of runs makes 2^`span_bits` tiles of the output, but for the last. Its runs stand as
 * far into `left` and `right` as it does in the output, and the left one has `run` items if it can.
 */
MC_PRIMITIVE uint64_t mc_pair_begin(uint64_t tile, uint32_t span_bits)
{
    return (tile >> span_bits << span_bits) * MC_TILE;
}

MC_PRIMITIVE mc_pair mc_pair_of_tile(mc_items left, mc_items right, mc_items out, uint64_t n,
                                     uint64_t run, uint32_t span_bits, uint64_t tile)
{
    uint64_t begin = mc_pair_begin(tile, span_bits);
    uint64_t count = mc_smaller(n - begin, (uint64_t)MC_TILE << span_bits);
    uint64_t left_count = mc_smaller(run, count);
    mc_pair pair = {mc_items_from(left, begin), mc_items_from(right, begin),
                    mc_items_from(out, begin), left_count, count - left_count};
    return pair;
}

/* With many tiles, their searches are better made side by side than with a group waiting for each.
 */
MC_KERNEL void mc_split_tiles(MC_GLOBAL uint64_t *splits, MC_GLOBAL mc_key *left_keys,
                              MC_GLOBAL mc_key *right_keys, uint64_t n, uint64_t run,
                              uint32_t span_bits)
{
    uint64_t tile = mc_global_id();
    if (tile * MC_TILE >= n) return;
    mc_items left = {left_keys, (MC_GLOBAL mc_value *)0}, right = {right_keys, left.values};
    splits[tile] = mc_split(mc_pair_of_tile(left, right, left, n, run, span_bits, tile),
                            tile * MC_TILE - mc_pair_begin(tile, span_bits));
}

/* `splits` may be NULL. */
MC_KERNEL void mc_merge_tiles(MC_GLOBAL const uint64_t *splits, MC_GLOBAL mc_key *left_keys,
                              MC_GLOBAL mc_value *left_values, MC_GLOBAL mc_key *right_keys,
                              MC_GLOBAL mc_value *right_values, MC_GLOBAL mc_key *out_keys,
                              MC_GLOBAL mc_value *out_values, uint64_t n, uint64_t run,
                              uint32_t span_bits)
{
    MC_LOCAL_STORAGE mc_run_storage storage;
    mc_items left = {left_keys, left_values}, right = {right_keys, right_values};
    mc_items out = {out_keys, out_values};
    uint64_t tile = mc_group_id(), first = tile * MC_TILE - mc_pair_begin(tile, span_bits);
    mc_pair pair = mc_pair_of_tile(left, right, out, n, run, span_bits, tile);
    bool is_last = first + MC_TILE >= pair.left_count + pair.right_count;
    mc_merge_tile(&storage, splits ? mc_tile_between(pair, first, splits[tile],
                                                     is_last ? pair.left_count : splits[tile + 1])
                                   : mc_find_tile(&storage, pair, first));
}
