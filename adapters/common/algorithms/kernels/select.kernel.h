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

MC_HOT_FUNCTION uint64_t mc_slot_of(uint64_t i, mc_state own, mc_state before, mc_state total)
{
#if MC_PARTS == 1
    return before.first;
#elif MC_PARTS == 2
    return own.first ? before.first : total.first + (i - before.first);
#else
    uint64_t last = total.second + (i - before.first - before.second);
    return own.first ? before.first : total.first + (own.second ? before.second : last);
#endif
}

MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    uint64_t slot = mc_slot_of(i, item.state, before, limit);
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

#include "sweep.h"
