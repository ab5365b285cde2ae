/* The first k items of each share, sorted, for groups of one. A group collects the items that go
 * before the k-th of those that it has kept. When its room is full it sorts them, and keeps k
 * again. So most items cost one comparison, in vector code. Values are positions. */
#include "runs.h"

#define MC_GLANCE 64

MC_PRIMITIVE bool mc_any_before(MC_GLOBAL const mc_key *keys, mc_key bar)
{
    uint32_t found = 0;
    MC_KEEP_LOOP
    for (uint32_t i = 0; i < MC_GLANCE; i++)
        found |= mc_goes_before(keys[i], bar);
    return found;
}

/* `held` has twice `room` items for each group. Both `room` and a share are more than k. */
MC_KERNEL void mc_sieve_shares(MC_GLOBAL const mc_key *keys, uint64_t n, uint32_t k, uint32_t room,
                               MC_GLOBAL mc_key *held_keys, MC_GLOBAL mc_value *held_values,
                               MC_GLOBAL mc_key *out_keys, MC_GLOBAL mc_value *out_values)
{
    uint64_t share = n / mc_group_count(), next = mc_group_id() * share;
    uint64_t end = mc_group_id() + 1 == mc_group_count() ? n : next + share;
    mc_items held = mc_items_at(held_keys, held_values, mc_group_id() * 2 * room);
    mc_key bar = keys[next];
    for (uint32_t count = 0; next < end; count = k) {
        bool is_open = count == 0;
        while (next < end && count < room) {
            uint64_t stop = mc_smaller(next + mc_smaller(MC_GLANCE, room - count), end);
            if (!is_open && end - next >= MC_GLANCE && !mc_any_before(keys + next, bar)) {
                next += MC_GLANCE;
                continue;
            }
            for (; next < stop; next++) {
                held.keys[count] = keys[next];
                if (MC_HAS_VALUES) held.values[count] = (mc_value)next;
                count += is_open | mc_goes_before(keys[next], bar);
            }
        }
        mc_sort_tile((MC_LOCAL mc_run_storage *)0, held, mc_items_from(held, room), false, count);
        bar = held.keys[k - 1];
    }
    mc_items out = mc_items_at(out_keys, out_values, mc_group_id() * k);
    for (uint32_t i = 0; i < k; i++)
        mc_move_item(out, i, held, i);
}
