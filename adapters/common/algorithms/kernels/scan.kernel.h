/* Plain scans. `variant` is 1 for an exclusive one, which always has a seed. */
#include "values.h"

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

#define mc_finish(args, total) ((void)0)

#include "sweep.h"
