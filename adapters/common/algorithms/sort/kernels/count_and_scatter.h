/* Radix passes in which no group waits for another. `table` has a row for each digit and a column
 * for each share: first the share's count, and after the scan that of all shares before it. */

MC_BLOCK_SCAN(mc_share_sums, uint64_t, MC_PLUS, MC_GROUP_SIZE, 1)

MC_KERNEL void mc_survey_keys(MC_GLOBAL mc_radix_state *state, MC_GLOBAL const mc_key *keys,
                              uint64_t n, uint64_t share, uint64_t flip, uint32_t begin_bit,
                              uint32_t end_bit)
{
    mc_report(state, mc_survey_neighbours(keys + mc_share_begin(share), mc_surveyed_count(share, n),
                                          mc_field_of(flip, begin_bit, end_bit)));
}

MC_KERNEL void mc_count_shares(MC_GLOBAL const mc_radix_state *state, MC_GLOBAL uint64_t *table,
                               MC_GLOBAL const mc_key *keys, MC_GLOBAL const mc_key *spare_keys,
                               uint64_t n, uint64_t share, uint64_t flip, uint32_t begin_bit,
                               uint32_t end_bit, uint32_t pass)
{
    MC_LOCAL_STORAGE uint32_t counters[MC_DIGITS];
    uint32_t findings = state->findings;
    uint32_t count = mc_pass_is_needed(findings, pass) ? mc_share_count(share, n) : 0;
    mc_field digit = mc_digit_of_pass(flip, begin_bit, end_bit, pass);
    keys = (mc_items_are_spare(findings, pass) ? spare_keys : keys) + mc_share_begin(share);
    mc_clear_counters(counters, MC_DIGITS);
    for (MC_MY_INDICES(i, count))
        mc_count_one(counters + mc_read_field(digit, keys[i]));
    mc_team_sync(MC_GROUP_SIZE);
    for (MC_MY_INDICES(row, MC_DIGITS))
        table[row * mc_group_count() + mc_group_id()] = counters[row];
}

/* One group for each digit. */
MC_KERNEL void mc_scan_shares(MC_GLOBAL mc_radix_state *state, MC_GLOBAL uint64_t *table,
                              uint32_t shares, uint32_t pass)
{
    MC_LOCAL_STORAGE mc_share_sums_storage storage;
    MC_GLOBAL uint64_t *row = table + mc_group_id() * shares;
    uint64_t total = 0;
    for (uint32_t first = 0; first < shares; first += MC_GROUP_SIZE) {
        uint32_t column = first + mc_team_rank(MC_GROUP_SIZE);
        uint64_t count = column < shares ? row[column] : 0;
        total = mc_share_sums_exclusive(&storage, &count, MC_GROUP_SIZE, total);
        if (column < shares) row[column] = count;
    }
    mc_team_sync(MC_GROUP_SIZE);
    if (mc_team_rank(MC_GROUP_SIZE) == 0) state->totals[pass][mc_group_id()] = total;
}

MC_KERNEL void mc_scatter_shares(MC_GLOBAL const mc_radix_state *state,
                                 MC_GLOBAL const uint64_t *table, MC_GLOBAL mc_key *keys,
                                 MC_GLOBAL mc_value *values, MC_GLOBAL mc_key *spare_keys,
                                 MC_GLOBAL mc_value *spare_values, uint64_t n, uint64_t share,
                                 uint64_t flip, uint32_t begin_bit, uint32_t end_bit, uint32_t pass)
{
    MC_LOCAL_STORAGE mc_scatter_storage storage;
    uint32_t findings = state->findings;
    mc_place_digits(&storage.in_turn.sums, state->totals[pass], storage.next);
    for (MC_MY_INDICES(row, MC_DIGITS))
        storage.next[row] += table[row * mc_group_count() + mc_group_id()];
    mc_items items = {keys, values}, spare = {spare_keys, spare_values};
    mc_scatter_share(&storage, mc_plan_pass(items, spare, findings, flip, begin_bit, end_bit, pass),
                     mc_share_begin(share),
                     mc_pass_is_needed(findings, pass) ? mc_share_count(share, n) : 0);
}
