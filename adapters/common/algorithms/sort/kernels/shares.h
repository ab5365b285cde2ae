/* For kernels in which each group walks a share of `share` consecutive items. */

MC_PRIMITIVE uint64_t mc_share_begin(uint64_t share)
{
    return mc_group_id() * share;
}

MC_PRIMITIVE uint32_t mc_share_count(uint64_t share, uint64_t n)
{
    return (uint32_t)mc_smaller(share, n - mc_share_begin(share));
}

/* Loops over the indices below `count` that fall to this work-item. */
#define MC_MY_INDICES(index, count) \
    uint32_t index = mc_team_rank(MC_GROUP_SIZE); \
    index < (count); \
    index += MC_GROUP_SIZE

MC_PRIMITIVE void mc_clear_counters(MC_LOCAL uint32_t *counters, uint32_t count)
{
    for (MC_MY_INDICES(i, count))
        counters[i] = 0;
    mc_team_sync(MC_GROUP_SIZE);
}

MC_PRIMITIVE void mc_count_one(MC_LOCAL uint32_t *counter)
{
    if (MC_GROUP_SIZE == 1)
        ++*counter;
    else
        mc_port_local_add(counter, 1);
}

MC_PRIMITIVE void mc_add_counters(MC_GLOBAL uint64_t *totals, MC_LOCAL const uint32_t *counters,
                                  uint32_t count)
{
    mc_team_sync(MC_GROUP_SIZE);
    for (MC_MY_INDICES(i, count))
        if (counters[i]) mc_atomic_add_u64(totals + i, counters[i]);
}
