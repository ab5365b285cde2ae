/* Radix passes that read the items once, after one count of every digit. */

#define MC_SURVEY_ITEMS 4

MC_PRIMITIVE void mc_count_key(MC_LOCAL uint32_t *counters, mc_survey *survey, mc_field field,
                               mc_key key, mc_key next_key)
{
    mc_rank bits = mc_read_field(field, key);
    mc_survey_pair(survey, bits, mc_read_field(field, next_key));
    MC_UNROLL
    for (uint32_t pass = 0; pass < MC_KEY_BYTES; pass++)
        if (field.mask >> pass * MC_DIGIT_BITS)
            mc_count_one(counters + pass * MC_DIGITS + (bits >> pass * MC_DIGIT_BITS) % MC_DIGITS);
}

MC_KERNEL void mc_survey_keys(MC_GLOBAL mc_radix_state *state, MC_GLOBAL const mc_key *keys,
                              uint64_t n, uint64_t share, uint64_t flip, uint32_t begin_bit,
                              uint32_t end_bit)
{
    MC_LOCAL_STORAGE uint32_t counters[MC_KEY_BYTES * MC_DIGITS];
    mc_clear_counters(counters, MC_KEY_BYTES * MC_DIGITS);
    mc_field field = mc_field_of(flip, begin_bit, end_bit);
    mc_survey survey = {0, 0};
    uint32_t count = mc_share_count(share, n), last = mc_surveyed_count(share, n) - 1;
    keys += mc_share_begin(share);

    /* Several loads are under way before the first is counted. */
    uint32_t index = mc_team_rank(MC_GROUP_SIZE);
    for (; index + (MC_SURVEY_ITEMS - 1) * MC_GROUP_SIZE < last;
         index += MC_SURVEY_ITEMS * MC_GROUP_SIZE) {
        mc_key own[MC_SURVEY_ITEMS], following[MC_SURVEY_ITEMS];
        MC_UNROLL
        for (uint32_t i = 0; i < MC_SURVEY_ITEMS; i++) {
            own[i] = keys[(size_t)index + i * MC_GROUP_SIZE];
            following[i] = keys[(size_t)index + i * MC_GROUP_SIZE + 1];
        }
        MC_UNROLL
        for (uint32_t i = 0; i < MC_SURVEY_ITEMS; i++)
            mc_count_key(counters, &survey, field, own[i], following[i]);
    }
    for (; index < count; index += MC_GROUP_SIZE)
        mc_count_key(counters, &survey, field, keys[index], keys[mc_min_u32(index + 1, last)]);

    mc_report(state, mc_findings_of(survey));
    mc_add_counters((MC_GLOBAL uint64_t *)state->totals, counters, MC_KEY_BYTES * MC_DIGITS);
}

MC_KERNEL void mc_sweep(MC_GLOBAL mc_radix_state *state, MC_GLOBAL uint64_t *notes,
                        MC_GLOBAL mc_key *keys, MC_GLOBAL mc_value *values,
                        MC_GLOBAL mc_key *spare_keys, MC_GLOBAL mc_value *spare_values, uint64_t n,
                        uint64_t flip, uint32_t begin_bit, uint32_t end_bit, uint32_t pass)
{
    MC_LOCAL_STORAGE mc_scatter_storage storage;
    MC_LOCAL_STORAGE uint32_t ticket;
    uint32_t findings = state->findings;
    if (!mc_pass_is_needed(findings, pass)) return;

    /* Tiles are handed out in the order in which groups start. The atomic orders nothing else. */
    if (mc_team_rank(MC_GROUP_SIZE) == 0) ticket = mc_atomic_add(&state->tickets[pass], 1);
    mc_barrier();
    uint64_t tile = ticket, first = tile * MC_TILE;
    if (tile == 0) mc_place_digits(&storage.in_turn.sums, state->totals[pass], storage.next);

    mc_items items = {keys, values}, spare = {spare_keys, spare_values};
    mc_pass plan = mc_plan_pass(items, spare, findings, flip, begin_bit, end_bit, pass);
    mc_link link = {notes + tile * MC_DIGITS, mc_own_stamp(pass), tile > 0};
    if (n - first >= MC_TILE)
        mc_scatter_tile(&storage, plan, first, MC_TILE, link);
    else
        mc_scatter_tile(&storage, plan, first, (uint32_t)(n - first), link);
}
