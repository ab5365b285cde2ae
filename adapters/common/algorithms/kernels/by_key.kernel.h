/* What starts afresh at each run of the keys in `beside`: scans, and with MC_REDUCES reductions and
 * run lengths. A scan's `variant` is 1 if it is exclusive, and its seed goes before each run. */
#include "arguments.h"
#include "heads.h"
#include "operator.h"
#include "span.h"

#define MC_COMMUTES 0
#define MC_IS_EXACT MC_OP_IS_EXACT
#define MC_FOLDS_SERIALLY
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
    while (++i < end)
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
#define MC_LIMIT MC_COMPACTING_LIMIT

/* A head writes its own run's key and the previous run's result. */
MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    if (!mc_writes_slot(item.state.heads, before.heads, limit.heads)) return;
    if (args->out_beside) ((MC_GLOBAL mc_key *)args->out_beside)[before.heads] = item.key;
    if (i) mc_set_result(args, before.heads - 1, before.value);
}

MC_HOT_FUNCTION void mc_finish(const mc_arguments *args, mc_state total)
{
    mc_set_result(args, total.heads - 1, total.value);
    *args->counts = total.heads;
}

#else
#define MC_LIMIT MC_NO_LIMIT

MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    mc_value earlier = item.state.heads ? mc_seed(args) : before.value;
    mc_set_result(args, i, args->variant ? earlier : after.value);
}

#define mc_finish(args, total) ((void)0)
#endif

#include "sweep.h"
