/* What every algorithm's program has after <mc/kernel.h>, and before the user's source. */

/* PoCL prints the number of warnings, be they about a user's body or a loop left as it was. */
#if defined(__clang__) && defined(__OPENCL_C_VERSION__)
#pragma clang diagnostic ignored "-Weverything"
#endif

/* A GPU's compiler that does not know the group size may take more registers than a group has.
 * NVIDIA's always has enough for 256 threads. */
#if defined(__CUDACC_VER_MAJOR__) && MC_GROUP_SIZE > 256
#undef MC_PORT_GROUP_BOUND
#define MC_PORT_GROUP_BOUND __launch_bounds__(MC_GROUP_SIZE)
#elif defined(__OPENCL_C_VERSION__) && MC_GROUP_SIZE > 1
#undef MC_PORT_GROUP_BOUND
#define MC_PORT_GROUP_BOUND __attribute__((reqd_work_group_size(MC_GROUP_SIZE, 1, 1)))
#endif

#include "half.h"

/* A body that can end without returning would give garbage, and compilers only warn of it. */
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_error implicit_return_from_non_void_function
#else
#pragma GCC diagnostic error "-Wreturn-type"
#endif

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
#define MC_UNROLL_8 _Pragma("unroll 8")
#define MC_UNROLL_32 _Pragma("unroll 32")
#define MC_INTERLEAVE _Pragma("clang loop interleave_count(4)")
#define MC_KEEP_LOOP
#else
#define MC_UNROLL_8
#define MC_UNROLL_32 MC_UNROLL
#define MC_INTERLEAVE
#define MC_KEEP_LOOP _Pragma("GCC unroll 1") /* unrolled first, it would not be vectorised */
#endif
