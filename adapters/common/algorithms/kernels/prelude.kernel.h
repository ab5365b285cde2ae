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

/* For a CPU's hottest loops, which OpenCL compilers otherwise leave rolled. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define MC_UNROLL_8 _Pragma("unroll 8")
#define MC_UNROLL_32 _Pragma("unroll 32")
#define MC_INTERLEAVE _Pragma("clang loop interleave_count(4)")
#else
#define MC_UNROLL_8
#define MC_UNROLL_32 MC_UNROLL
#define MC_INTERLEAVE
#endif
