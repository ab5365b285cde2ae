/* The port for C and C++ on the host: the native CPU adapter's programs, and plain threads. */
#ifndef MC_KERNEL_PORT_CPU_H
#define MC_KERNEL_PORT_CPU_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MC_FUNCTION static inline __attribute__((unused))
#define MC_HOT_FUNCTION static inline __attribute__((always_inline))
#define MC_COLD_FUNCTION static __attribute__((noinline, unused))
#define MC_PORT_UNCACHED_FUNCTION MC_COLD_FUNCTION
#define MC_PORT_KEEP_LOOP
#define MC_PORT_UNROLL_4
#define MC_GLOBAL
#define MC_LOCAL
#define MC_LOCAL_STORAGE static __thread

/* The adapter puts its own MC_KERNEL, work-item ids, mc_barrier and mc_port_thread_word before a
 * program's source, and says so with this macro. */
#ifndef MC_CPU_PROGRAM
#define MC_KERNEL
#define mc_group_id() ((size_t)0)
#define mc_group_count() ((size_t)1)
#define mc_local_id() 0u
#define mc_group_size() 1u
#define mc_barrier() ((void)0)
#else
int printf(const char *, ...); /* CUDA and OpenCL have it without a header */
#endif

/* Declared under another name, since <sched.h> has it only for _GNU_SOURCE. */
int mc_port_processor(void) __asm__("sched_getcpu");

/* Two numbers that callers running at the same time seldom share. Callers use the low bits of the
 * first, so the high ones are folded in: a container may have just the processors 0 and 64. */
MC_FUNCTION uint32_t mc_port_worker(void)
{
    uint32_t processor = (uint32_t)mc_port_processor();
    processor ^= processor >> 4;
    return processor ^ processor >> 2;
}

#define mc_port_item() 0u

/* Sequential consistency costs nothing more on x86-64, and ThreadSanitizer understands it where it
 * would not understand fences. So mc_port_order, which orders around an atomic, is empty. */
#define mc_port_order() ((void)0)
#define mc_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define mc_atomic_load(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define mc_atomic_store(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define mc_atomic_add(p, value) __atomic_fetch_add(p, value, __ATOMIC_SEQ_CST)
#define mc_atomic_sub(p, value) __atomic_fetch_sub(p, value, __ATOMIC_SEQ_CST)
#define mc_atomic_and(p, value) __atomic_fetch_and(p, value, __ATOMIC_SEQ_CST)
#define mc_atomic_or(p, value) __atomic_fetch_or(p, value, __ATOMIC_SEQ_CST)
#define mc_atomic_xor(p, value) __atomic_fetch_xor(p, value, __ATOMIC_SEQ_CST)
#define mc_atomic_exchange(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)

MC_FUNCTION uint32_t mc_atomic_cas(uint32_t *p, uint32_t expected, uint32_t desired)
{
    return __sync_val_compare_and_swap(p, expected, desired);
}

MC_FUNCTION uint32_t mc_atomic_min(uint32_t *p, uint32_t value)
{
    uint32_t old = mc_atomic_load(p);
    for (uint32_t seen; value < old && (seen = mc_atomic_cas(p, old, value)) != old;)
        old = seen;
    return old;
}

MC_FUNCTION uint32_t mc_atomic_max(uint32_t *p, uint32_t value)
{
    uint32_t old = mc_atomic_load(p);
    for (uint32_t seen; value > old && (seen = mc_atomic_cas(p, old, value)) != old;)
        old = seen;
    return old;
}

#define mc_popcount(x) ((uint32_t)__builtin_popcount(x))
#define mc_lowest_bit(x) ((uint32_t)__builtin_ctz(x))
#define mc_highest_bit(x) (31 - (uint32_t)__builtin_clz(x))

#define mc_port_copy __builtin_memcpy
#define mc_port_zero(to, size) __builtin_memset(to, 0, size)

#define MC_WARP_SIZE 1

#endif
