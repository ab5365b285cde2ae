/* Plain scans. `variant` is 1 for an exclusive one, which always has a seed. */
#include "values.h"

#include "running_sums.h"

#define MC_LIMIT MC_NO_LIMIT
#if MC_OP == MC_SUM && MC_RESULT_IS_FLOAT
#define MC_ADDS_FLOATS
#endif

MC_HOT_FUNCTION bool mc_start(const mc_arguments *args, mc_state *state)
{
    *state = mc_seed(args);
    return args->has_seed;
}

MC_HOT_FUNCTION void mc_write(const mc_arguments *args, uint64_t i, mc_item item, mc_state before,
                              mc_state after, mc_state limit)
{
    mc_set_result(args, i, args->variant ? before : after);
}

#ifdef MC_SUM_LANES
#define MC_SWEEPS_SERIALLY

/* Without an initial value the seed is zero, so there is always a carry. */
MC_HOT_FUNCTION mc_state mc_sweep_serially(const mc_arguments *args, uint64_t i, uint64_t end,
                                           mc_state carry)
{
    mc_sums sums = 0; /* kept apart, or a large carry would swallow small floats */
    for (; i + MC_SUM_LANES <= end; i += MC_SUM_LANES) {
        mc_sums before = sums, after = mc_running_sums(mc_values_at(args, i), &sums);
        mc_set_results(args, i, carry + (args->variant ? MC_SHIFT_LANES(after, before, 1) : after));
    }
    mc_value sum = sums[0];
    for (; i < end; i++) {
        mc_value before = sum;
        sum += mc_value_at(args, i);
        mc_set_result(args, i, (mc_value)(carry + (args->variant ? before : sum)));
    }
    return (mc_value)(carry + sum);
}
#endif

#define mc_finish(args, total) ((void)0)

#include "sweep.h"
