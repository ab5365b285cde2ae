// What the lanes of a warp, and the warps of a block, do together.
#pragma once
#pragma GCC system_header

#define __activemask() mc_sim_active_mask()
#define __syncthreads() ((void)mc_sim_barrier(false))
#define __syncthreads_count(vote) ((int)mc_sim_barrier(vote))
#define __syncthreads_or(vote) ((int)(mc_sim_barrier(vote) != 0))
#define __syncthreads_and(vote) ((int)(mc_sim_barrier(!(vote)) == 0))

__forceinline__ void __syncwarp(unsigned mask = ~0U)
{
    mc_sim_collective(Collective::sync, mask, 0, 0);
}

__forceinline__ unsigned __ballot_sync(unsigned mask, int vote)
{
    return unsigned(mc_sim_collective(Collective::ballot, mask, vote != 0, 0));
}

__forceinline__ int __any_sync(unsigned mask, int vote)
{
    return __ballot_sync(mask, vote) != 0;
}

__forceinline__ int __all_sync(unsigned mask, int vote)
{
    return __ballot_sync(mask, !vote) == 0;
}

template <class T> __forceinline__ unsigned __match_any_sync(unsigned mask, T value)
{
    unsigned long word = mc_sim::reinterpret<unsigned long>(value);
    return unsigned(mc_sim_collective(Collective::match, mask, word, 0));
}

template <class T> __forceinline__ unsigned __match_all_sync(unsigned mask, T value, int *same)
{
    *same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *same ? mask : 0;
}

// `source` is in terms of `lane`, and of `first` and `last`, which bound its segment of the warp.
#define MC_SIM_SHUFFLE(name, source) \
    template <class T> __forceinline__ T name(unsigned mask, T value, int operand, int width = 32) \
    { \
        int lane = int(mc_sim_lane()), first = lane & -width, last = first + width - 1; \
        unsigned long word = mc_sim::reinterpret<unsigned long>(value); \
        operand &= 31; \
        return mc_sim::reinterpret<T>(mc_sim_collective(Collective::shuffle, mask, word, source)); \
    }

MC_SIM_SHUFFLE(__shfl_sync, first + (operand & (width - 1)))
MC_SIM_SHUFFLE(__shfl_up_sync, lane - operand >= first ? lane - operand : lane)
MC_SIM_SHUFFLE(__shfl_down_sync, lane + operand <= last ? lane + operand : lane)
MC_SIM_SHUFFLE(__shfl_xor_sync, (lane ^ operand) <= last ? lane ^ operand : lane)

#if __CUDA_ARCH__ >= 800
#define MC_SIM_REDUCE(T, name, kind) \
    __forceinline__ T name(unsigned mask, T value) \
    { \
        return T(mc_sim_collective(Collective::kind, mask, long(value), 0)); \
    }

MC_SIM_REDUCE(int, __reduce_add_sync, sum)
MC_SIM_REDUCE(int, __reduce_min_sync, minimum)
MC_SIM_REDUCE(int, __reduce_max_sync, maximum)
MC_SIM_REDUCE(unsigned, __reduce_add_sync, sum)
MC_SIM_REDUCE(unsigned, __reduce_min_sync, minimum)
MC_SIM_REDUCE(unsigned, __reduce_max_sync, maximum)
MC_SIM_REDUCE(unsigned, __reduce_and_sync, bits_and)
MC_SIM_REDUCE(unsigned, __reduce_or_sync, bits_or)
MC_SIM_REDUCE(unsigned, __reduce_xor_sync, bits_xor)
#endif
