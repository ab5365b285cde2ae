/* What every algorithm's program has after <mc/kernel.h>, and before the user's source. */
#include "half.h"

MC_HOT_FUNCTION uint64_t mc_smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

MC_HOT_FUNCTION uint64_t mc_larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}
