// CUDA's atomics and fences, with its overloads and no others.
#pragma once
#pragma GCC system_header

#define MC_SIM_ATOMIC(T, name, result) \
    __forceinline__ T name(T *address, T value) \
    { \
        T old = mc_sim::reinterpret<T>(mc_sim_atomic_read(address, sizeof(T))); \
        mc_sim_atomic_write(address, sizeof(T), mc_sim::reinterpret<unsigned long>((T)(result))); \
        return old; \
    }

#define MC_SIM_INTEGER_ATOMICS(T) \
    MC_SIM_ATOMIC(T, atomicAdd, old + value) \
    MC_SIM_ATOMIC(T, atomicExch, value) \
    MC_SIM_ATOMIC(T, atomicMin, value < old ? value : old) \
    MC_SIM_ATOMIC(T, atomicMax, value > old ? value : old) \
    MC_SIM_ATOMIC(T, atomicAnd, (old & value)) \
    MC_SIM_ATOMIC(T, atomicOr, old | value) \
    MC_SIM_ATOMIC(T, atomicXor, old ^ value) \
    __forceinline__ T atomicCAS(T *address, T expected, T desired) \
    { \
        T old = mc_sim_atomic_read(address, sizeof(T)); \
        old == expected ? mc_sim_atomic_write(address, sizeof(T), desired) : mc_sim_swap_failed(); \
        return old; \
    }

MC_SIM_INTEGER_ATOMICS(int)
MC_SIM_INTEGER_ATOMICS(unsigned)
MC_SIM_INTEGER_ATOMICS(unsigned long long)
MC_SIM_ATOMIC(int, atomicSub, old - value)
MC_SIM_ATOMIC(unsigned, atomicSub, old - value)
MC_SIM_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
MC_SIM_ATOMIC(unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
MC_SIM_ATOMIC(float, atomicAdd, old + value)
MC_SIM_ATOMIC(float, atomicExch, value)
MC_SIM_ATOMIC(double, atomicAdd, old + value)

#define __threadfence() mc_sim_fence()
#define __threadfence_block() mc_sim_fence()
#define __threadfence_system() mc_sim_fence()
#define __trap() mc_sim_trap()
