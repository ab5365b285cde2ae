/* Merging for whole groups, through local memory. */

/* name_sort_items: a team's sort of up to WIDTH * MC_ITEMS items. `to` may be `from`. */
#define MC_TEAM_SORTER(name, WIDTH) \
    MC_BLOCK_MERGE_SORT(name##_sorter, mc_key, mc_value, mc_goes_before, WIDTH, MC_ITEMS) \
    MC_BLOCK_TILE(name##_keys, mc_key, WIDTH, MC_ITEMS) \
    MC_BLOCK_TILE(name##_values, mc_value, WIDTH, MC_ITEMS) \
\
    typedef union { \
        name##_sorter_storage sorter; \
        name##_keys_storage keys; \
        name##_values_storage values; \
    } name##_storage; \
\
    MC_PRIMITIVE void name##_sort_items(MC_LOCAL name##_storage *storage, mc_items from, \
                                        mc_items to, uint32_t count) \
    { \
        mc_key keys[MC_ITEMS]; \
        mc_value values[MC_ITEMS]; \
        name##_keys_load(&storage->keys, from.keys, count, keys); \
        if (MC_HAS_VALUES) name##_values_load(&storage->values, from.values, count, values); \
        name##_sorter_sort(&storage->sorter, keys, MC_CARRIED(values), count); \
        name##_keys_store(&storage->keys, to.keys, count, keys); \
        if (MC_HAS_VALUES) name##_values_store(&storage->values, to.values, count, values); \
    }

MC_TEAM_SORTER(mc_group, MC_GROUP_SIZE)

typedef union {
    mc_group_storage group;
    mc_key keys[MC_TILE];
    mc_value values[MC_TILE];
    uint64_t splits[2];
} mc_run_storage;

MC_PRIMITIVE void mc_sort_tile(MC_LOCAL mc_run_storage *storage, mc_items items, mc_items spare,
                               bool into_spare, uint32_t count)
{
    mc_group_sort_items(&storage->group, items, into_spare ? spare : items, count);
}

MC_PRIMITIVE mc_pair mc_find_tile(MC_LOCAL mc_run_storage *storage, mc_pair pair, uint64_t first)
{
    uint32_t rank = mc_team_rank(MC_GROUP_SIZE);
    if (rank < 2) storage->splits[rank] = mc_split(pair, rank ? mc_tile_end(pair, first) : first);
    mc_barrier();
    mc_pair part = mc_tile_between(pair, first, storage->splits[0], storage->splits[1]);
    mc_barrier();
    return part;
}

/* Puts one array of both runs side by side in local memory. All loads go before the first store. */
#define MC_STAGE_RUNS(T, array) \
    MC_PRIMITIVE void mc_stage_##array(MC_LOCAL mc_run_storage *storage, mc_pair part, \
                                       uint32_t middle, uint32_t count) \
    { \
        T own[MC_ITEMS]; \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_ITEMS; i++) { \
            uint32_t index = mc_striped_index(MC_GROUP_SIZE, MC_ITEMS, i); \
            if (index < count) \
                own[i] = *(index < middle ? part.left.array + index \
                                          : part.right.array + (index - middle)); \
        } \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_ITEMS; i++) \
            storage->array[mc_striped_index(MC_GROUP_SIZE, MC_ITEMS, i)] = own[i]; \
        mc_barrier(); \
    }

MC_STAGE_RUNS(mc_key, keys)
MC_STAGE_RUNS(mc_value, values)

MC_PRIMITIVE void mc_merge_tile(MC_LOCAL mc_run_storage *storage, mc_pair part)
{
    uint32_t middle = (uint32_t)part.left_count, count = middle + (uint32_t)part.right_count;
    uint32_t first = mc_blocked_index(MC_GROUP_SIZE, MC_ITEMS, 0), sources[MC_ITEMS];
    mc_key keys[MC_ITEMS];
    mc_stage_keys(storage, part, middle, count);
    mc_group_sorter_merge(storage->keys, middle, count, first, keys, sources);
    mc_barrier();
    mc_group_keys_store(&storage->group.keys, part.out.keys, count, keys);
#if MC_HAS_VALUES
    mc_value values[MC_ITEMS];
    mc_stage_values(storage, part, middle, count);
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++)
        if (first + i < count) values[i] = storage->values[sources[i]];
    mc_barrier();
    mc_group_values_store(&storage->group.values, part.out.values, count, values);
#endif
}
