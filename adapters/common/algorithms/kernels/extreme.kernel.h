/* Arg-min and arg-max. A NaN enters as the identity at position n, which every item beats. */
#include "arguments.h"
#include "operator.h"

#define MC_COMMUTES 1
#define MC_IS_EXACT 1
#define MC_FOLDS_SERIALLY

typedef struct {
    mc_value value;
    mc_count index;
} mc_state;

typedef struct {
    mc_state state;
} mc_item;

MC_HOT_FUNCTION bool mc_beats(mc_value a, mc_value b)
{
    return MC_OP == MC_MIN ? a < b : b < a;
}

MC_HOT_FUNCTION mc_state mc_join(mc_state a, mc_state b)
{
    return mc_beats(b.value, a.value) || (b.value == a.value && b.index < a.index) ? b : a;
}

MC_HOT_FUNCTION mc_item mc_read(const mc_arguments *args, uint64_t i)
{
    mc_value value = mc_raw_value_at(args, i);
    mc_item item = {{mc_admit(value), (mc_count)(value == value ? i : args->n)}};
    return item;
}

/* Few stretches hold a new extreme, and vector code passes over the others. */
MC_HOT_FUNCTION mc_state mc_fold_serially(const mc_arguments *args, uint64_t begin, uint64_t end)
{
    mc_state best = mc_read(args, begin).state;
    for (; begin < end; begin += 256) {
        uint64_t stop = mc_smaller(begin + 256, end);
        uint32_t promising = best.index == args->n;
        for (uint64_t i = begin; i < stop; i++)
            promising |= mc_beats(mc_raw_value_at(args, i), best.value);
        if (!promising) continue;
        for (uint64_t i = begin; i < stop; i++)
            best = mc_join(best, mc_read(args, i).state);
    }
    return best;
}

MC_HOT_FUNCTION void mc_finish(const mc_arguments *args, mc_state total)
{
    if (args->out) mc_set_result(args, 0, total.value);
    if (args->counts) *args->counts = total.index;
}

#include "total.h"
