/* The port for NVRTC and nvcc, from compute capability 7.0. */
#ifndef MC_KERNEL_PORT_CUDA_H
#define MC_KERNEL_PORT_CUDA_H

#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef unsigned long uintptr_t;
#else
#include <stddef.h>
#include <stdint.h>
#endif

#define MC_KERNEL extern "C" __global__ MC_PORT_GROUP_BOUND
#define MC_PORT_GROUP_BOUND /* for programs whose kernels all have one group size */
#define MC_FUNCTION static __device__ inline
#define MC_HOT_FUNCTION static __device__ __forceinline__
#define MC_COLD_FUNCTION static __device__ inline
#define MC_PORT_UNCACHED_FUNCTION MC_HOT_FUNCTION
#define MC_PORT_KEEP_LOOP _Pragma("unroll 1")
#define MC_PORT_UNROLL_4 _Pragma("unroll 4")
#define MC_GLOBAL
#define MC_LOCAL
#define MC_LOCAL_STORAGE __shared__

#define mc_group_id() (blockIdx.x + gridDim.x * (blockIdx.y + (size_t)gridDim.y * blockIdx.z))
#define mc_group_count() ((size_t)gridDim.x * gridDim.y * gridDim.z)
#define mc_local_id() (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define mc_group_size() (blockDim.x * blockDim.y * blockDim.z)
#define mc_barrier() __syncthreads()
#define mc_fence() __threadfence()

/* Two numbers that callers running at the same time seldom share. */
#define mc_port_worker() ((uint32_t)mc_group_id())
#define mc_port_item() mc_local_id()

/* Orders memory around an atomic. */
#define mc_port_order() __threadfence()

#define mc_atomic_load(p) (*(const volatile uint32_t *)(p))
#define mc_atomic_store(p, value) ((void)(*(volatile uint32_t *)(p) = (value)))
#define mc_atomic_add(p, value) atomicAdd(p, (uint32_t)(value))
#define mc_atomic_sub(p, value) atomicSub(p, (uint32_t)(value))
#define mc_atomic_and(p, value) atomicAnd(p, (uint32_t)(value))
#define mc_atomic_or(p, value) atomicOr(p, (uint32_t)(value))
#define mc_atomic_xor(p, value) atomicXor(p, (uint32_t)(value))
#define mc_atomic_min(p, value) atomicMin(p, (uint32_t)(value))
#define mc_atomic_max(p, value) atomicMax(p, (uint32_t)(value))
#define mc_atomic_exchange(p, value) atomicExch(p, (uint32_t)(value))
#define mc_atomic_cas(p, expected, desired) atomicCAS(p, (uint32_t)(expected), (uint32_t)(desired))

#define mc_popcount(x) ((uint32_t)__popc(x))
#define mc_lowest_bit(x) ((uint32_t)__ffs((int)(x)) - 1)
#define mc_highest_bit(x) (31 - (uint32_t)__clz((int)(x)))

/* `lanes` is a mask of the warp's lanes, all of which make the same call. */
#define MC_WARP_SIZE 32
#define mc_port_lane() (mc_local_id() % 32)
#define mc_port_active_lanes() __activemask()
#define mc_port_match(lanes, value) __match_any_sync(lanes, (unsigned long long)(value))
#define mc_port_ballot(lanes, condition) __ballot_sync(lanes, condition)
#define mc_port_shuffle(lanes, value, lane) __shfl_sync(lanes, (uint32_t)(value), (int)(lane))
#define mc_port_sync(lanes) __syncwarp(lanes)

/* For long code that needs the lane now and then: nothing that follows from it stays in a register.
 */
MC_HOT_FUNCTION uint32_t mc_port_lane_anew(void)
{
#ifdef __CUDACC_VER_MAJOR__
    uint32_t lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
#else
    return mc_port_lane();
#endif
}

MC_HOT_FUNCTION uint32_t mc_port_or(uint32_t lanes, uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(lanes, value);
#else
    uint32_t all = 0;
    for (uint32_t rest = mc_port_ballot(lanes, value); rest; rest &= rest - 1)
        all |= mc_port_shuffle(lanes, value, mc_lowest_bit(rest));
    return all;
#endif
}

#endif
