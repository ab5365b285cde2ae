/* Selection, unique and partitions: the state counts the items of each part but the last.
 *
 * The mc_key of an item is in `in`. Its cargo, which only moves, is `extent` words: the item itself
 * if it is flagged and wider than a word, or a unique key's value. Flags are in `data`, and so is
 * the first predicate's data; the second's is in `beside`, where there is no cargo. */
#include "arguments.h"

#define MC_BY_FLAGS 0
#define MC_BY_PREDICATE 1
#define MC_BY_RUN 2

#define MC_COMMUTES 1
#define MC_IS_EXACT 1
#if MC_PARTS > 1
#define MC_LIMIT MC_END_OF_ALL
#else
#define MC_LIMIT (MC_IS_SERIAL ? MC_END_OF_PART : MC_NO_LIMIT)
#define MC_MOVES_BACK 1
#define MC_WRITES_NOTHING(state) ((state).first == 0)
#endif

typedef struct {
    mc_count first;
#if MC_PARTS == 3
    mc_count second;
#endif
} mc_state;

typedef struct {
    mc_state state;
    mc_key key;
} mc_item;

MC_HOT_FUNCTION mc_state mc_join(mc_state a, mc_state b)
{
    a.first += b.first;
#if MC_PARTS == 3
    a.second += b.second;
#endif
    return a;
}

#if MC_BY == MC_BY_RUN
#include "heads.h"
#define MC_FOLDS_SERIALLY

MC_HOT_FUNCTION mc_state mc_fold_serially(const mc_arguments *args, uint64_t begin, uint64_t end)
{
    mc_state total = {mc_count_heads(args->in, begin, end)};
    return total;
}
#endif

MC_HOT_FUNCTION mc_item mc_read(const mc_arguments *args, uint64_t i)
{
    mc_item item;
#if MC_HAS_KEY
    item.key = ((MC_GLOBAL const mc_key *)args->in)[i];
#else
    item.key = 0;
#endif
#if MC_BY == MC_BY_FLAGS
    item.state.first = ((MC_GLOBAL const uint8_t *)args->data)[i] != 0;
#elif MC_BY == MC_BY_RUN
    item.state.first = mc_is_head(args->in, i);
#else
    item.state.first = mc_is_first(mc_key_load(item.key), i, args->data);
#endif
#if MC_PARTS == 3
    item.state.second = !item.state.first && mc_is_second(mc_key_load(item.key), i, args->beside);
#endif
    return item;
}

MC_HOT_FUNCTION bool mc_start(const mc_arguments *args, mc_state *state)
{
    const mc_state none = {0};
    *state = none;
    return true;
}

/* By masks, since a CPU would mispredict a branch. */
MC_HOT_FUNCTION mc_count mc_slot_of(mc_count i, mc_state own, mc_state before, mc_state total)
{
#if MC_PARTS == 1
    return before.first;
#else
    mc_count later = i - before.first;
#if MC_PARTS == 3
    later += total.second - before.second;
    later ^= (later ^ before.second) & -own.second;
#endif
    later += total.first;
    return later ^ ((later ^ before.first) & -own.first);
#endif
}

MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    uint64_t slot = mc_slot_of((mc_count)i, item.state, before, limit);
    /* A CPU would mispredict whether an item is kept. So there every item goes to the next slot, as
     * long as the part still has an owner for that slot: the owner comes last. */
    if (MC_PARTS == 1 && !(MC_IS_SERIAL ? slot < limit.first : item.state.first)) return;
    if (MC_HAS_KEY) ((MC_GLOBAL mc_key *)args->out)[slot] = item.key;
#if MC_HAS_CARGO
    if (MC_PARTS == 1 && args->extent > 4 && !item.state.first) return;
    MC_GLOBAL const mc_word *from = (MC_GLOBAL const mc_word *)args->beside + i * args->extent;
    MC_GLOBAL mc_word *to = (MC_GLOBAL mc_word *)args->out_beside + slot * args->extent;
    to[0] = from[0];
    for (uint64_t word = 1; word < args->extent; word++)
        to[word] = from[word];
#endif
}

MC_HOT_FUNCTION void mc_finish(const mc_arguments *args, mc_state total)
{
    args->counts[0] = total.first;
#if MC_PARTS == 3
    args->counts[1] = total.second;
#endif
}

#if MC_IS_SERIAL && MC_BY != MC_BY_FLAGS
MC_HOT_FUNCTION void mc_flag_items(const mc_arguments *args, uint64_t i, uint64_t end,
                                   MC_GLOBAL uint8_t *__restrict first,
                                   MC_GLOBAL uint8_t *__restrict second)
{
    for (; i < end; i++) {
#if MC_BY == MC_BY_RUN
        first[i] = mc_follows_other((MC_GLOBAL const mc_key *)args->in + i);
#else
        mc_state own = mc_read(args, i).state;
        first[i] = (uint8_t)own.first;
#if MC_PARTS == 3
        second[i] = (uint8_t)own.second;
#endif
#endif
    }
}

/* For an adapter that moves the items itself. `scratch` gets `n` flags for each part that is
 * counted. */
MC_KERNEL void mc_flag_parts(MC_PARAMETERS)
{
    const mc_arguments args = MC_ARGUMENTS;
    MC_GLOBAL uint8_t *flags = (MC_GLOBAL uint8_t *)scratch;
    uint64_t begin = mc_group_id() * part_items, end = mc_smaller(begin + part_items, n);
    if (MC_BY == MC_BY_RUN && begin == 0) flags[begin++] = 1;
    mc_flag_items(&args, begin, end, flags, flags + n);
}
#endif

#include "sweep.h"
