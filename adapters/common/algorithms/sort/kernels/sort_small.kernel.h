/* The radix sort of one tile, by one group in one launch and with no scratch memory. */
#include "items.h"
#include "rank.h"

MC_BLOCK_RADIX_SORT(mc_sorter, mc_key, mc_value, mc_ordinal, MC_GROUP_SIZE, MC_ITEMS)
MC_BLOCK_TILE(mc_key_tile, mc_key, MC_GROUP_SIZE, MC_ITEMS)
MC_BLOCK_TILE(mc_value_tile, mc_value, MC_GROUP_SIZE, MC_ITEMS)

/* Signed integers have `sign` inverted while they are sorted. */
MC_PRIMITIVE void mc_invert_signs(mc_key *keys, uint64_t sign)
{
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++)
        keys[i] ^= (mc_key)sign;
}

MC_KERNEL void mc_sort_small(MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values, uint32_t n,
                             uint64_t sign, bool descending, uint32_t begin_bit, uint32_t end_bit)
{
    MC_LOCAL_STORAGE mc_sorter_storage storage;
    mc_key own_keys[MC_ITEMS] = {0};
    mc_value own_values[MC_ITEMS];
    mc_key_tile_load_blocked(keys, n, own_keys);
    if (MC_HAS_VALUES) mc_value_tile_load_blocked(values, n, own_values);
    mc_invert_signs(own_keys, sign);
    mc_sorter_sort_to_striped(&storage, own_keys, MC_CARRIED(own_values), n, begin_bit, end_bit,
                              descending);
    mc_invert_signs(own_keys, sign);
    mc_key_tile_store_striped(keys, n, own_keys);
    if (MC_HAS_VALUES) mc_value_tile_store_striped(values, n, own_values);
}
