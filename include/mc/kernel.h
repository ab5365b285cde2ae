/* What runs inside kernels. The same header serves source given to mc_program_build, a .cu file,
 * an OpenCL program, and plain C or C++ threads. Write kernels in the C that all of them accept:
 * cast void pointers, and leave out `restrict`, _Static_assert and compound literals.
 *
 * Qualifiers
 *   MC_KERNEL          before a kernel, which returns void
 *   MC_FUNCTION        before a helper; MC_HOT_FUNCTION is always inlined, and MC_COLD_FUNCTION is
 *                      for one that seldom runs
 *   MC_GLOBAL          on a pointer to device memory: pool blocks and heap blocks
 *   MC_LOCAL_STORAGE   before a variable that a group shares; declare it at the top of a kernel
 *   MC_LOCAL           on a pointer to such a variable
 *
 * Work-items. A group of several dimensions, launched by the user, is counted row by row. Plain
 * threads are each item 0 of one group of one.
 *   size_t mc_global_id(), mc_global_size(), mc_group_id(), mc_group_count()
 *   uint32_t mc_local_id(), mc_group_size()
 *   MC_WARP_SIZE       a constant: the work-items that act together, or 1 where none do
 *   mc_barrier()       waits for the whole group, and orders its memory; all its items must call it
 *   mc_fence()         orders this item's accesses before and after, as the whole device sees them
 *
 * Atomics, on an MC_GLOBAL uint32_t *. They give the old value and need mc_fence() to order other
 * memory. Never spin on one: another work-item may not run until this one ends.
 *   mc_atomic_load(p), mc_atomic_store(p, value), mc_atomic_cas(p, expected, desired)
 *   mc_atomic_add, mc_atomic_sub, mc_atomic_and, mc_atomic_or, mc_atomic_xor, mc_atomic_min,
 *   mc_atomic_max and mc_atomic_exchange, each with (p, value)
 *   mc_atomic_add_u64(p, value) adds to an MC_GLOBAL uint64_t, for reading in a later kernel
 *
 * On uint32_t values
 *   mc_min_u32(a, b), mc_max_u32(a, b)
 *   mc_popcount(x); mc_lowest_bit(x) and mc_highest_bit(x) give a position, and need x != 0
 *
 * Also the fixed-width integer types, size_t, bool, NULL and C's maths functions. kernel/heap.h has
 * the heap's calls, and kernel/primitives.h the warp and block primitives.
 */
#ifndef MC_KERNEL_H
#define MC_KERNEL_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#include "kernel/port_opencl.h"
#elif defined(__CUDACC__)
#include "kernel/port_cuda.h"
#else
#include "kernel/port_cpu.h"
#endif

#include "kernel/common.h"
#include "kernel/heap.h"
#include "kernel/primitives.h"

#endif
