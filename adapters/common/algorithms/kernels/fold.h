/* The engine that folds a range of items into one state, with a whole group. The file that includes
 * it is a policy, and has defined:
 *
 *   mc_state, mc_join(a, b)      what is accumulated, and how; associative
 *   mc_item, mc_read(args, i)    an item's own `state`, and whatever else is worth loading with it
 *   MC_COMMUTES, MC_IS_EXACT     whether operands may swap; whether grouping never shows
 *   MC_FOLDS_SERIALLY            if it has a better mc_fold_serially(args, begin, end)
 *
 * Nothing here needs an identity, so no range is empty and mc_join sees no padding. */

#if MC_IS_SERIAL
MC_BLOCK_SCAN(mc_states, mc_state, mc_join, 1, 1)
typedef union {
    mc_states_storage scan;
} mc_storage;
#else
MC_BLOCK_SCAN(mc_states, mc_state, mc_join, MC_GROUP_SIZE, MC_ITEMS)
MC_BLOCK_TILE(mc_tile, mc_state, MC_GROUP_SIZE, MC_ITEMS)
typedef union {
    mc_states_storage scan;
    mc_tile_storage tile;
} mc_storage;

/* Reads striped `items`, so that neighbouring lanes read neighbouring addresses, and gives their
 * states blocked. */
MC_PRIMITIVE void mc_read_tile(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                               uint64_t begin, uint32_t count, mc_item *items, mc_state *states)
{
    uint64_t first = begin + mc_local_id();
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++)
        if (mc_is_valid(mc_striped_index(MC_GROUP_SIZE, MC_ITEMS, i), count, MC_TILE))
            items[i] = mc_read(args, first + i * MC_GROUP_SIZE);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++)
        states[i] = items[i].state;
    mc_tile_striped_to_blocked(&storage->tile, states);
}
#endif

#if MC_IS_SERIAL && defined(MC_FOLDS_SERIALLY)
#define mc_fold(storage, args, begin, end) mc_fold_serially(args, begin, end)

#elif MC_IS_SERIAL
#define MC_LANES 32
#define MC_CHAINS 4

/* A compiler turns an exact fold into vector code by itself. Others need their lanes spelt out, and
 * those that keep their order fold several stretches side by side, which hides each one's latency.
 */
MC_HOT_FUNCTION mc_state mc_fold_tile(const mc_arguments *args, uint64_t i, uint64_t end)
{
    mc_state total = mc_read(args, i++).state;
#if MC_COMMUTES && !MC_IS_EXACT
    if (end - i >= 2 * MC_LANES) {
        mc_state lanes[MC_LANES];
        MC_UNROLL_32
        for (uint32_t lane = 0; lane < MC_LANES; lane++)
            lanes[lane] = mc_read(args, i + lane).state;
        for (i += MC_LANES; end - i >= MC_LANES; i += MC_LANES) {
            MC_UNROLL_32
            for (uint32_t lane = 0; lane < MC_LANES; lane++)
                lanes[lane] = mc_join(lanes[lane], mc_read(args, i + lane).state);
        }
        for (uint32_t lane = 0; lane < MC_LANES; lane++)
            total = mc_join(total, lanes[lane]);
    }
#elif MC_IS_EXACT
    MC_INTERLEAVE
#elif MC_RESULT_IS_FLOAT || (!MC_RESULT_IS_SCALAR && MC_RESULT_BYTES <= 16)
    uint64_t length = (end - i) / MC_CHAINS;
    if (length >= MC_LANES) {
        mc_state chains[MC_CHAINS];
        MC_UNROLL_8
        for (uint32_t chain = 0; chain < MC_CHAINS; chain++)
            chains[chain] = mc_read(args, i + chain * length).state;
        for (uint64_t next = i + 1; next < i + length; next++) {
            MC_UNROLL_8
            for (uint32_t chain = 0; chain < MC_CHAINS; chain++)
                chains[chain] = mc_join(chains[chain], mc_read(args, next + chain * length).state);
        }
        for (uint32_t chain = 0; chain < MC_CHAINS; chain++, i += length)
            total = mc_join(total, chains[chain]);
    }
#endif
    for (; i < end; i++)
        total = mc_join(total, mc_read(args, i).state);
    return total;
}

/* Tile by tile, so that a float sum does not add small items to a large total. */
MC_HOT_FUNCTION mc_state mc_fold(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                                 uint64_t begin, uint64_t end)
{
    if (MC_IS_EXACT || end - begin <= MC_TILE) return mc_fold_tile(args, begin, end);
    mc_state total = mc_fold_tile(args, begin, begin + MC_TILE);
    while ((begin += MC_TILE) < end)
        total = mc_join(total, mc_fold_tile(args, begin, mc_smaller(begin + MC_TILE, end)));
    return total;
}

#elif MC_COMMUTES
/* Each work-item keeps to its own stripe, and the group meets once. */
MC_PRIMITIVE mc_state mc_fold(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                              uint64_t begin, uint64_t end)
{
    uint32_t holders = (uint32_t)mc_smaller(end - begin, MC_GROUP_SIZE);
    mc_state total = mc_read(args, begin + mc_min_u32(mc_local_id(), holders - 1)).state;
    uint64_t next = begin + MC_GROUP_SIZE + mc_local_id();
    for (; next + (MC_TILE - MC_GROUP_SIZE) < end; next += MC_TILE) {
        mc_state states[MC_ITEMS];
        MC_UNROLL
        for (uint32_t i = 0; i < MC_ITEMS; i++)
            states[i] = mc_read(args, next + i * MC_GROUP_SIZE).state;
        total = mc_join(total, mc_states_fold(states, MC_TILE));
    }
    MC_PORT_UNROLL_4
    for (; next < end; next += MC_GROUP_SIZE)
        total = mc_join(total, mc_read(args, next).state);
    return mc_states_reduce_value(&storage->scan, total, holders);
}

#else
MC_PRIMITIVE mc_state mc_fold(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                              uint64_t begin, uint64_t end)
{
    mc_state total;
    for (uint64_t next = begin; next < end; next += MC_TILE) {
        uint32_t count = (uint32_t)mc_smaller(end - next, MC_TILE);
        mc_item items[MC_ITEMS];
        mc_state states[MC_ITEMS];
        mc_read_tile(storage, args, next, count, items, states);
        mc_state tile = mc_states_reduce(&storage->scan, states, count);
        total = next == begin ? tile : mc_join(total, tile);
    }
    return total;
}
#endif

/* Joins `count` states that an earlier kernel stored. */
MC_PRIMITIVE mc_state mc_join_stored(MC_LOCAL mc_storage *storage, MC_GLOBAL const mc_state *states,
                                     uint32_t count)
{
    uint32_t share = (count + MC_GROUP_SIZE - 1) / MC_GROUP_SIZE;
    uint32_t i = mc_min_u32(mc_local_id() * share, count - 1), end = mc_min_u32(i + share, count);
    mc_state total = states[i];
    while (++i < end)
        total = mc_join(total, states[i]);
    return mc_states_reduce_value(&storage->scan, total, (count + share - 1) / share);
}
