/* A group's step in a radix pass. It orders a tile by digit in local memory, so that neighbouring
 * work-items write neighbouring places. */

/* Without votes, ranking takes a word of local memory for each item, and less of that is sure. */
#if MC_LOOKS_BACK
#define MC_PASS_ITEMS MC_ITEMS
#else
#define MC_PASS_ITEMS ((MC_ITEMS + 1) / 2)
#endif
#define MC_PASS_TILE (MC_GROUP_SIZE * MC_PASS_ITEMS)

MC_BLOCK_RADIX_RANK(mc_ranker, MC_DIGIT_BITS, MC_GROUP_SIZE, MC_PASS_ITEMS)
MC_BLOCK_TILE(mc_key_tile, mc_key, MC_GROUP_SIZE, MC_PASS_ITEMS)
MC_BLOCK_TILE(mc_value_tile, mc_value, MC_GROUP_SIZE, MC_PASS_ITEMS)

typedef struct {
    union {
        mc_digit_sums_storage sums;
        mc_ranker_storage ranker;
        mc_key_tile_storage keys;
        mc_value_tile_storage values;
    } in_turn;
    uint64_t next[MC_DIGITS];       /* the place for each digit's next key */
    uint64_t offsets[MC_DIGITS];    /* from an index in the ordered tile to its place */
    uint32_t starts[MC_DIGITS + 1]; /* of each digit in the ordered tile */
} mc_scatter_storage;

/* A tile's place in the chain. One that is not `chained` is given `next`. */
typedef struct {
    MC_GLOBAL uint64_t *notes;
    uint64_t own_stamp;
    bool chained;
} mc_link;

MC_PRIMITIVE void mc_find_offsets(MC_LOCAL mc_scatter_storage *storage, mc_link link)
{
    for (MC_MY_INDICES(digit, MC_DIGITS)) {
        uint64_t place = MC_LOOKS_BACK && link.chained
                             ? mc_look_back(link.notes + digit, link.own_stamp)
                             : storage->next[digit];
        storage->offsets[digit] = place - storage->starts[digit];
        place += storage->starts[digit + 1] - storage->starts[digit];
        if (MC_LOOKS_BACK)
            mc_leave_note(link.notes + digit, link.own_stamp + 1, place);
        else
            storage->next[digit] = place;
    }
    mc_barrier();
}

MC_PRIMITIVE void mc_scatter_tile(MC_LOCAL mc_scatter_storage *storage, mc_pass pass,
                                  uint64_t first, uint32_t count, mc_link link)
{
    mc_key keys[MC_PASS_ITEMS] = {0};
    uint32_t digits[MC_PASS_ITEMS], ranks[MC_PASS_ITEMS];
    mc_key_tile_load_warp_striped(pass.from.keys + first, count, keys);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_PASS_ITEMS; i++)
        digits[i] = (uint32_t)mc_read_field(pass.digit, keys[i]);
    mc_ranker_rank(&storage->in_turn.ranker, digits, count, ranks, storage->starts);
    if (MC_LOOKS_BACK && link.chained)
        for (MC_MY_INDICES(digit, MC_DIGITS))
            mc_leave_note(link.notes + digit, link.own_stamp,
                          storage->starts[digit + 1] - storage->starts[digit]);

    /* Earlier tiles get time to finish while the keys move. */
    mc_key_tile_scatter_to_striped(&storage->in_turn.keys, keys, ranks);
    mc_find_offsets(storage, link);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_PASS_ITEMS; i++) {
        uint32_t index = mc_striped_index(MC_GROUP_SIZE, MC_PASS_ITEMS, i);
        digits[i] = (uint32_t)mc_read_field(pass.digit, keys[i]);
        if (mc_is_valid(index, count, MC_PASS_TILE))
            pass.to.keys[storage->offsets[digits[i]] + index] = keys[i];
    }

#if MC_HAS_VALUES
    mc_value values[MC_PASS_ITEMS];
    mc_value_tile_load_warp_striped(pass.from.values + first, count, values);
    mc_value_tile_scatter_to_striped(&storage->in_turn.values, values, ranks);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_PASS_ITEMS; i++) {
        uint32_t index = mc_striped_index(MC_GROUP_SIZE, MC_PASS_ITEMS, i);
        if (mc_is_valid(index, count, MC_PASS_TILE))
            pass.to.values[storage->offsets[digits[i]] + index] = values[i];
    }
#endif
}

MC_PRIMITIVE void mc_scatter_share(MC_LOCAL mc_scatter_storage *storage, mc_pass pass,
                                   uint64_t first, uint32_t count)
{
    mc_link alone = {(MC_GLOBAL uint64_t *)0, 0, false};
    for (uint32_t done = 0; done < count; done += MC_PASS_TILE)
        mc_scatter_tile(storage, pass, first + done, mc_min_u32(count - done, MC_PASS_TILE), alone);
}
