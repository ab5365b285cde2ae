/* The port for OpenCL C 1.2 and later. */
#ifndef MC_KERNEL_PORT_OPENCL_H
#define MC_KERNEL_PORT_OPENCL_H

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#ifndef NULL
#define NULL 0
#endif

#define MC_KERNEL __kernel MC_PORT_GROUP_BOUND
#define MC_PORT_GROUP_BOUND /* for programs whose kernels all have one group size */
#define MC_FUNCTION static inline __attribute__((unused))
#define MC_HOT_FUNCTION static inline __attribute__((always_inline, unused))
#define MC_COLD_FUNCTION static __attribute__((noinline, unused))
#define MC_PORT_UNCACHED_FUNCTION MC_FUNCTION
#define MC_PORT_KEEP_LOOP
#define MC_PORT_UNROLL_4
#define MC_GLOBAL __global
#define MC_LOCAL __local
#define MC_LOCAL_STORAGE __local

#define mc_group_id() \
    (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))
#define mc_group_count() (get_num_groups(0) * get_num_groups(1) * get_num_groups(2))
#define mc_local_id() \
    ((uint32_t)(get_local_id(0) + \
                get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))
#define mc_group_size() ((uint32_t)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define mc_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* Two numbers that callers running at the same time seldom share. */
#if defined(__x86_64__) || defined(__aarch64__)
#define mc_port_worker() ((uint32_t)((ulong)__builtin_frame_address(0) >> 23)) /* its stack */
#else
#define mc_port_worker() ((uint32_t)mc_group_id())
#endif
#define mc_port_item() mc_local_id()

#if defined(__NV_CL_C_VERSION) || defined(__x86_64__) || defined(__aarch64__)
#define MC_PORT_KNOWN_TARGET /* whose plain atomics and volatile accesses are device-wide */
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
#define MC_PORT_DEVICE_SCOPE
#endif

/* mem_fence promises order within a group only, so each target gets its device-wide fence. */
#if defined(__NV_CL_C_VERSION)
#define mc_fence() __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(MC_PORT_KNOWN_TARGET)
#define mc_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#elif !defined(MC_PORT_DEVICE_SCOPE)
#define mc_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst)
#define mc_fence() \
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#else
#define mc_fence() \
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#endif

/* Orders memory around an atomic. On x86-64 the atomic does that itself. */
#ifdef __x86_64__
#define mc_port_order() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#define mc_port_order() mc_fence()
#endif

/* From OpenCL C 2.0 on, the atomics of 1.2 promise to be atomic within a group only. */
#ifdef MC_PORT_DEVICE_SCOPE
#define mc_port_atomic(p) ((volatile __global atomic_uint *)(p))
#define mc_port_update(name, p, value) \
    atomic_fetch_##name##_explicit(mc_port_atomic(p), (uint32_t)(value), memory_order_relaxed, \
                                   memory_scope_device)
#define mc_atomic_exchange(p, value) \
    atomic_exchange_explicit(mc_port_atomic(p), (uint32_t)(value), memory_order_relaxed, \
                             memory_scope_device)

MC_HOT_FUNCTION uint32_t mc_atomic_cas(volatile __global uint32_t *p, uint32_t expected,
                                       uint32_t desired)
{
    atomic_compare_exchange_strong_explicit(mc_port_atomic(p), &expected, desired,
                                            memory_order_relaxed, memory_order_relaxed,
                                            memory_scope_device);
    return expected;
}
#else
#define mc_port_update(name, p, value) atomic_##name(p, (uint32_t)(value))
#define mc_atomic_exchange(p, value) atomic_xchg(p, (uint32_t)(value))
#define mc_atomic_cas(p, expected, desired) \
    atomic_cmpxchg(p, (uint32_t)(expected), (uint32_t)(desired))
#endif

#define mc_atomic_add(p, value) mc_port_update(add, p, value)
#define mc_atomic_sub(p, value) mc_port_update(sub, p, value)
#define mc_atomic_and(p, value) mc_port_update(and, p, value)
#define mc_atomic_or(p, value) mc_port_update(or, p, value)
#define mc_atomic_xor(p, value) mc_port_update(xor, p, value)
#define mc_atomic_min(p, value) mc_port_update(min, p, value)
#define mc_atomic_max(p, value) mc_port_update(max, p, value)

/* Elsewhere a volatile load may be served for ever from a compute unit's own cache. */
#if defined(MC_PORT_KNOWN_TARGET)
#define mc_atomic_load(p) (*(volatile __global uint32_t *)(p))
#define mc_atomic_store(p, value) ((void)(*(volatile __global uint32_t *)(p) = (value)))
#elif defined(MC_PORT_DEVICE_SCOPE)
#define mc_atomic_load(p) \
    atomic_load_explicit(mc_port_atomic(p), memory_order_relaxed, memory_scope_device)
#define mc_atomic_store(p, value) \
    atomic_store_explicit(mc_port_atomic(p), (uint32_t)(value), memory_order_relaxed, \
                          memory_scope_device)
#else
#define mc_atomic_load(p) mc_atomic_or((volatile __global uint32_t *)(p), 0)
#define mc_atomic_store(p, value) ((void)mc_atomic_exchange(p, value))
#endif

#define mc_popcount(x) popcount((uint32_t)(x))
#define mc_highest_bit(x) (31 - clz((uint32_t)(x)))

MC_FUNCTION uint32_t mc_lowest_bit(uint32_t x)
{
    return mc_highest_bit(x & -x);
}

/* OpenCL overloads where C has a suffix. */
#define sqrtf(x) sqrt((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define ceilf(x) ceil((float)(x))
#define expf(x) exp((float)(x))
#define logf(x) log((float)(x))
#define sinf(x) sin((float)(x))
#define cosf(x) cos((float)(x))
#define powf(x, y) pow((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))

/* Sub-group calls are not dependable under divergence, so each work-item acts alone. */
#define MC_WARP_SIZE 1

#endif
