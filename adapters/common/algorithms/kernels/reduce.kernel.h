/* Reduce and transform-reduce. */
#include "values.h"

MC_HOT_FUNCTION void mc_finish(const mc_arguments *args, mc_state total)
{
    mc_set_result(args, 0, total);
}

#include "total.h"
