/* The engine that gives each item the state of all items before it. Beyond what parts.h needs, the
 * policy has defined:
 *
 *   mc_start(args, &state)       gives the state before the first item, and whether there is one
 *   mc_write(args, i, item, before, after, limit)
 *   MC_LIMIT                     what `limit` is: see arguments.h
 *   MC_ADDS_FLOATS               if the state is a float sum
 *   MC_MOVES_BACK                1 if an item may be written to an earlier position
 *   MC_WRITES_NOTHING(state)     if it can tell that from a part's state
 *   MC_SWEEPS_SERIALLY           if it has a better mc_sweep_serially(args, begin, end, carry)
 *
 * An item is read and written by one work-item, so an output may replace its input. */
#include "parts.h"

#if MC_IS_SERIAL && defined(MC_SWEEPS_SERIALLY)
#define mc_sweep(storage, args, begin, count, carries, carry, limit) \
    mc_sweep_serially(args, begin, (begin) + (count), carry)

#elif MC_IS_SERIAL
MC_HOT_FUNCTION mc_state mc_sweep(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                                  uint64_t begin, uint32_t count, bool carries, mc_state carry,
                                  mc_state limit)
{
    uint64_t i = begin;
    if (!carries) {
        mc_item item = mc_read(args, i);
        carry = item.state;
        mc_write(args, i++, item, carry, carry, limit);
    }
    mc_state before = carry;
#ifdef MC_ADDS_FLOATS
    mc_state within = -0.0f; /* kept apart, or a large carry would swallow small items */
#endif
    MC_UNROLL_8
    for (; i < begin + count; i++) {
        mc_item item = mc_read(args, i);
#ifdef MC_ADDS_FLOATS
        mc_state after = carry + (within += item.state);
#else
        mc_state after = mc_join(before, item.state);
#endif
        mc_write(args, i, item, before, after, limit);
        before = after;
    }
    return before;
}

#else
/* Takes blocked, scanned `states` back to the striped `items`. */
MC_PRIMITIVE void mc_write_tile(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                                uint64_t begin, uint32_t count, const mc_item *items,
                                const mc_state *states, mc_state carry, mc_state limit)
{
    mc_tile_put(&storage->tile, states, MC_BLOCKED);
    mc_barrier();
    uint64_t first = begin + mc_local_id();
    MC_UNROLL
    for (uint32_t i = 0; i < MC_ITEMS; i++) {
        uint32_t index = mc_striped_index(MC_GROUP_SIZE, MC_ITEMS, i);
        if (!mc_is_valid(index, count, MC_TILE)) continue;
        mc_state before = carry;
        if (index) before = *mc_tile_slot(&storage->tile, index - 1);
        mc_write(args, first + i * MC_GROUP_SIZE, items[i], before,
                 *mc_tile_slot(&storage->tile, index), limit);
    }
}

MC_PRIMITIVE mc_state mc_sweep(MC_LOCAL mc_storage *storage, const mc_arguments *args,
                               uint64_t begin, uint32_t count, bool carries, mc_state carry,
                               mc_state limit)
{
    mc_item items[MC_ITEMS];
    mc_state states[MC_ITEMS], before;
    mc_read_tile(storage, args, begin, count, items, states);
    mc_state total = mc_states_begin(&storage->scan, states, count, &before);
    mc_states_finish_inclusive(states, count, before, carries, carry);
    mc_write_tile(storage, args, begin, count, items, states, carry, limit);
    mc_barrier();
    return carries ? mc_join(carry, total) : total;
}
#endif

/* `scratch` holds the parts' states, unless the only part has no need of them. */
MC_KERNEL void mc_sweep_parts(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_storage storage;
    const mc_arguments args = MC_ARGUMENTS;
    MC_GLOBAL const mc_state *parts = (MC_GLOBAL const mc_state *)scratch;
    uint32_t part = (uint32_t)mc_group_id();
    uint64_t begin = part * part_items, end = mc_smaller(begin + part_items, n);
#ifdef MC_WRITES_NOTHING
    if (end < n && MC_WRITES_NOTHING(parts[part])) return;
#endif
    mc_state carry;
    bool carries = mc_start(&args, &carry);
    if (part) {
        mc_state earlier = mc_join_stored(&storage, parts, part);
        carry = carries ? mc_join(carry, earlier) : earlier;
        carries = true;
    }
    mc_state limit = carry;
#if MC_LIMIT != MC_NO_LIMIT
    if (MC_IS_SERIAL && !parts)
        limit = mc_fold(&storage, &args, 0, n);
    else if (MC_LIMIT == MC_END_OF_PART)
        limit = mc_join(carry, parts[part]);
    else
        limit = mc_join_stored(&storage, parts, (uint32_t)mc_group_count());
#endif
    for (; begin < end; begin += MC_TILE, carries = true)
        carry = mc_sweep(&storage, &args, begin, (uint32_t)mc_smaller(end - begin, MC_TILE),
                         carries, carry, limit);
    if (end == n && mc_local_id() == 0) mc_finish(&args, carry);
}

#if defined(__CUDACC__) && !MC_IS_SERIAL && MC_LIMIT == MC_NO_LIMIT && MC_STATE_BYTES <= 32
#include "look_back.h"
#endif
