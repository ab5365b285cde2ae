/* What starts afresh at each run of the keys in `beside`: scans, and with MC_REDUCES reductions and
 * run lengths. A scan's `variant` is 1 if it is exclusive, and its seed goes before each run. */
#include "arguments.h"
#include "heads.h"
#include "operator.h"
#include "running_sums.h"
#include "span.h"

#define MC_COMMUTES 0
#define MC_IS_EXACT MC_OP_IS_EXACT
#define MC_FOLDS_SERIALLY
#define MC_LIMIT MC_NO_LIMIT
#define mc_join mc_join_spans

typedef mc_span mc_state;

typedef struct {
    mc_state state;
    mc_key key;
} mc_item;

MC_HOT_FUNCTION mc_value mc_own_value(const mc_arguments *args, uint64_t i, bool head)
{
#if MC_COUNTS_ITEMS
    return 1;
#else
    mc_value value = mc_value_at(args, i);
    return !MC_REDUCES && args->has_seed && head ? mc_combine(mc_seed(args), value) : value;
#endif
}

MC_HOT_FUNCTION mc_item mc_read(const mc_arguments *args, uint64_t i)
{
    bool head = mc_is_head(args->beside, i);
    mc_item item = {{mc_own_value(args, i, head), head},
                    ((MC_GLOBAL const mc_key *)args->beside)[i]};
    return item;
}

/* Only the last run's values matter, and a scan does not need the number of the others. */
MC_HOT_FUNCTION mc_state mc_fold_serially(const mc_arguments *args, uint64_t begin, uint64_t end)
{
    mc_count heads = MC_REDUCES ? mc_count_heads(args->beside, begin, end) : 1;
    uint64_t i = heads ? end - 1 : begin;
    while (i > begin && !mc_is_head(args->beside, i))
        i--;
    mc_state total = mc_read(args, i).state;
    MC_INTERLEAVE
    for (i++; i < end; i++)
        total.value = mc_combine(total.value, mc_own_value(args, i, false));
    if (MC_REDUCES) total.heads = heads;
    return total;
}

/* The first item is a head, so the operator never sees this value. */
MC_HOT_FUNCTION bool mc_start(const mc_arguments *args, mc_state *state)
{
    state->value = mc_seed(args);
    state->heads = 0;
    return true;
}

#if MC_REDUCES
#include "packed_runs.h"

/* A head writes its own run's key and the previous run's result. */
MC_HOT_FUNCTION void mc_open_run(const mc_arguments *args, mc_count run, mc_key key, mc_value last)
{
    if (args->out_beside) ((MC_GLOBAL mc_key *)args->out_beside)[run] = key;
    if (run) mc_set_result(args, run - 1, last);
}

MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    if (item.state.heads) mc_open_run(args, before.heads, item.key, before.value);
}

#define MC_WRITES_NOTHING(state) ((state).heads == 0)
#define MC_SWEEPS_SERIALLY
#define MC_STRETCH 32

/* A bit for each head among up to MC_STRETCH keys after the very first. */
MC_HOT_FUNCTION uint32_t mc_head_bits(const mc_arguments *args, uint64_t begin, uint32_t count)
{
    MC_GLOBAL const mc_key *keys = (MC_GLOBAL const mc_key *)args->beside + begin;
    uint32_t heads = 0;
    MC_INTERLEAVE
    for (uint32_t i = 0; i < count; i++)
        heads |= (uint32_t)mc_follows_other(keys + i) << i;
    return heads;
}

/* Up to MC_STRETCH items after the very first. A CPU would mispredict the end of every run, so it
 * finds the heads as bits, notes the total before every item, and then visits just the heads. */
MC_HOT_FUNCTION void mc_sweep_stretch(const mc_arguments *args, uint64_t begin, uint32_t count,
                                      uint32_t heads, mc_value *total, mc_count *runs)
{
    MC_GLOBAL const mc_key *keys = (MC_GLOBAL const mc_key *)args->beside + begin;
    if (!heads) {
        MC_INTERLEAVE
        for (uint32_t i = 0; i < count; i++)
            *total = mc_combine(*total, mc_own_value(args, begin + i, false));
        return;
    }
    mc_value before[MC_STRETCH];
    MC_UNROLL_32
    for (uint32_t i = 0; i < count; i++) {
        mc_value value = mc_own_value(args, begin + i, false);
        before[i] = *total;
        *total = heads >> i & 1 ? value : mc_combine(*total, value);
    }
    for (; heads; heads &= heads - 1) {
        uint32_t i = mc_lowest_bit(heads);
        mc_open_run(args, (*runs)++, keys[i], before[i]);
    }
}

#if defined(MC_SUM_LANES) && MC_OP_IS_EXACT
/* A whole stretch of integers. Their sum runs on across heads, and a run's result is the difference
 * between the sums before its own head and before the next. */
MC_HOT_FUNCTION void mc_sweep_whole_stretch(const mc_arguments *args, uint64_t begin,
                                            uint32_t heads, mc_value *total, mc_count *runs)
{
    MC_GLOBAL const mc_key *keys = (MC_GLOBAL const mc_key *)args->beside + begin;
    union {
        mc_sums vectors[MC_STRETCH / MC_SUM_LANES];
        mc_value items[MC_STRETCH];
    } before;
    mc_sums carries = 0;
    MC_UNROLL_8
    for (uint32_t i = 0; i < MC_STRETCH / MC_SUM_LANES; i++) {
        mc_sums values =
            MC_COUNTS_ITEMS ? (mc_sums)1 : mc_values_at(args, begin + i * MC_SUM_LANES);
        before.vectors[i] = mc_running_sums(values, &carries) - values;
    }
    mc_value before_run = -*total;
    for (; heads; heads &= heads - 1) {
        uint32_t i = mc_lowest_bit(heads);
        mc_open_run(args, (*runs)++, keys[i], before.items[i] - before_run);
        before_run = before.items[i];
    }
    *total = carries[0] - before_run;
}
#else
#define mc_sweep_whole_stretch(args, begin, heads, total, runs) \
    mc_sweep_stretch(args, begin, MC_STRETCH, heads, total, runs)
#endif

/* A whole stretch in which every item is a head is only copied. */
MC_HOT_FUNCTION void mc_copy_stretch(const mc_arguments *args, uint64_t begin, mc_value *total,
                                     mc_count *runs)
{
    MC_GLOBAL const mc_key *keys = (MC_GLOBAL const mc_key *)args->beside + begin;
    uint64_t first = *runs;
    if (args->out_beside)
        for (uint32_t i = 0; i < MC_STRETCH; i++)
            ((MC_GLOBAL mc_key *)args->out_beside)[first + i] = keys[i];
    mc_set_result(args, first - 1, *total);
    /* The last run may go on, perhaps in another part, so its result is not ours to write yet. */
    for (uint32_t i = 0; i < MC_STRETCH - 1; i++)
        mc_set_result(args, first + i, mc_own_value(args, begin + i, true));
    *total = mc_own_value(args, begin + MC_STRETCH - 1, true);
    *runs += MC_STRETCH;
}

MC_HOT_FUNCTION mc_state mc_sweep_serially(const mc_arguments *args, uint64_t begin, uint64_t end,
                                           mc_state carry)
{
    mc_value total = carry.value;
    mc_count runs = carry.heads;
    if (begin == 0) {
        mc_open_run(args, runs++, *(MC_GLOBAL const mc_key *)args->beside, total);
        total = mc_own_value(args, begin++, true);
    }
#ifdef MC_PACKED_ITEMS
    for (uint64_t stop = end - (end - begin) % MC_SUM_LANES, next; begin < stop; begin = next) {
        next = mc_smaller(begin + MC_PACKED_ITEMS, stop);
        mc_sweep_packing(args, begin, next, &total, &runs);
    }
#else
    for (; begin + MC_STRETCH <= end; begin += MC_STRETCH) {
        mc_prefetch_after((MC_GLOBAL const mc_key *)args->beside + begin,
                          MC_STRETCH * sizeof(mc_key));
        if (!MC_COUNTS_ITEMS)
            mc_prefetch_after((MC_GLOBAL const mc_source *)args->in + begin,
                              MC_STRETCH * sizeof(mc_source));
        uint32_t heads = mc_head_bits(args, begin, MC_STRETCH);
        if (heads == ~0u)
            mc_copy_stretch(args, begin, &total, &runs);
        else
            mc_sweep_whole_stretch(args, begin, heads, &total, &runs);
    }
#endif
    uint32_t rest = (uint32_t)(end - begin);
    mc_sweep_stretch(args, begin, rest, mc_head_bits(args, begin, rest), &total, &runs);
    mc_state after = {total, runs};
    return after;
}

MC_HOT_FUNCTION void mc_finish(const mc_arguments *args, mc_state total)
{
    mc_set_result(args, total.heads - 1, total.value);
    *args->counts = total.heads;
}

#else
MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    mc_value earlier = item.state.heads ? mc_seed(args) : before.value;
    mc_set_result(args, i, args->variant ? earlier : after.value);
}

#define mc_finish(args, total) ((void)0)
#endif

#include "sweep.h"
