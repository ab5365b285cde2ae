/* Finds `room` candidates that include the first k keys, and keeps their order. A search fixes the
 * digits of the k-th rank from the highest down, and stops once all keys up to its range fit. */
#include "layout.h"

#include "rank.h"
#include "shares.h"

MC_KERNEL void mc_count_range(MC_GLOBAL mc_search_state *state, MC_GLOBAL const mc_key *keys,
                              uint64_t n, uint64_t share, uint64_t flip, uint32_t begin_bit,
                              uint32_t end_bit, uint32_t shift)
{
    MC_LOCAL_STORAGE uint32_t counters[MC_DIGITS];
    mc_field field = mc_field_of(flip, begin_bit, end_bit);
    mc_rank low = (mc_rank)state->low >> shift;
    uint32_t count = state->settled ? 0 : mc_share_count(share, n);
    keys += mc_share_begin(share);
    mc_clear_counters(counters, MC_DIGITS);
    MC_PORT_UNROLL_4
    for (MC_MY_INDICES(i, count)) {
        mc_rank digit = (mc_read_field(field, keys[i]) >> shift) - low;
        if (digit < MC_DIGITS) mc_count_one(counters + digit);
    }
    mc_add_counters(state->counts, counters, MC_DIGITS);
}

MC_KERNEL void mc_narrow_range(MC_GLOBAL mc_search_state *state, uint64_t k, uint64_t room,
                               uint32_t shift)
{
    MC_LOCAL_STORAGE uint64_t counts[MC_DIGITS];
    for (MC_MY_INDICES(digit, MC_DIGITS)) {
        counts[digit] = state->counts[digit];
        state->counts[digit] = 0;
    }
    mc_team_sync(MC_GROUP_SIZE);
    if (mc_team_rank(MC_GROUP_SIZE) || state->settled) return;
    uint64_t below = state->below, digit = 0;
    while (digit < MC_DIGITS - 1 && below + counts[digit] < k)
        below += counts[digit++];
    state->settled = below + counts[digit] <= room;
    if (state->settled) below += counts[digit++];
    state->below = below;
    state->low += digit << shift;
}

MC_PRIMITIVE mc_tally mc_add_tallies(mc_tally a, mc_tally b)
{
    mc_tally sum = {a.certain + b.certain, a.optional + b.optional};
    return sum;
}

MC_PRIMITIVE mc_tally mc_tally_of(mc_rank bits, mc_rank low, bool settled)
{
    mc_tally tally = {bits < low, settled ? bits >= low : bits == low};
    return tally;
}

MC_PRIMITIVE uint64_t mc_taken(mc_tally tally, uint64_t vacancies)
{
    return tally.certain + mc_smaller(tally.optional, vacancies);
}

/* A work-item tallies this many keys, and goes over them again only if it takes any. */
#define MC_OWN_KEYS (MC_GROUP_SIZE == 1 ? 64 : MC_ITEMS)
MC_BLOCK_SCAN(mc_tallies, mc_tally, mc_add_tallies, MC_GROUP_SIZE, 1)

MC_KERNEL void mc_tally_shares(MC_GLOBAL const mc_search_state *state, MC_GLOBAL mc_tally *tallies,
                               MC_GLOBAL const mc_key *keys, uint64_t n, uint64_t share,
                               uint64_t flip, uint32_t begin_bit, uint32_t end_bit)
{
    MC_LOCAL_STORAGE mc_tallies_storage storage;
    mc_field field = mc_field_of(flip, begin_bit, end_bit);
    mc_rank low = (mc_rank)state->low;
    bool settled = state->settled;
    uint32_t count = mc_share_count(share, n);
    keys += mc_share_begin(share);
    mc_tally sum = {0, 0};
    MC_PORT_UNROLL_4
    for (MC_MY_INDICES(i, count))
        sum = mc_add_tallies(sum, mc_tally_of(mc_read_field(field, keys[i]), low, settled));
    sum = mc_tallies_reduce_value(&storage, sum, MC_GROUP_SIZE);
    if (mc_team_rank(MC_GROUP_SIZE) == 0) tallies[mc_group_id()] = sum;
}

/* `positions` may be NULL. */
MC_KERNEL void mc_take_candidates(MC_GLOBAL const mc_search_state *state,
                                  MC_GLOBAL const mc_tally *tallies, MC_GLOBAL const mc_key *keys,
                                  uint64_t n, uint64_t share, uint64_t flip, uint32_t begin_bit,
                                  uint32_t end_bit, uint64_t room, MC_GLOBAL mc_key *candidates,
                                  MC_GLOBAL uint64_t *positions)
{
    MC_LOCAL_STORAGE mc_tallies_storage storage;
    mc_field field = mc_field_of(flip, begin_bit, end_bit);
    mc_rank low = (mc_rank)state->low;
    bool settled = state->settled;
    uint64_t vacancies = room - state->below;
    mc_tally seen = {0, 0};
    for (MC_MY_INDICES(earlier, mc_group_id()))
        seen = mc_add_tallies(seen, tallies[earlier]);
    seen = mc_tallies_reduce_value(&storage, seen, MC_GROUP_SIZE);
    uint64_t goal = mc_taken(mc_add_tallies(seen, tallies[mc_group_id()]), vacancies);

    uint64_t first = mc_share_begin(share), end = first + mc_share_count(share, n);
    for (; first < end && mc_taken(seen, vacancies) < goal; first += MC_GROUP_SIZE * MC_OWN_KEYS) {
        uint64_t own = first + mc_blocked_index(MC_GROUP_SIZE, MC_OWN_KEYS, 0);
        uint64_t own_end = mc_smaller(own + MC_OWN_KEYS, end);
        mc_tally sum = {0, 0};
        for (uint64_t i = own; i < own_end; i++)
            sum = mc_add_tallies(sum, mc_tally_of(mc_read_field(field, keys[i]), low, settled));
        mc_tally before = sum;
        seen = mc_tallies_exclusive(&storage, &before, MC_GROUP_SIZE, seen);
        uint64_t place = mc_taken(before, vacancies);
        uint64_t end_place = mc_taken(mc_add_tallies(before, sum), vacancies);
        for (uint64_t i = own; place < end_place; i++) {
            before =
                mc_add_tallies(before, mc_tally_of(mc_read_field(field, keys[i]), low, settled));
            if (mc_taken(before, vacancies) == place) continue;
            if (positions) positions[place] = i;
            candidates[place++] = keys[i];
        }
    }
}
