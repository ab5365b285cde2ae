// What NVRTC gives a program without any #include, for the host's g++.
#pragma once
#pragma GCC system_header

#include "interface.h"

// The compiler finds kernels by this attribute, which also gives each a stack frame of its own.
#define __global__ __attribute__((noipa))
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define NULL 0

#define threadIdx (mc_sim_thread_index())
#define blockIdx (mc_sim_block_index())
#define blockDim (mc_sim_block_size())
#define gridDim (mc_sim_grid_size())
constexpr int warpSize = 32;

typedef decltype(sizeof 0) size_t;
typedef long ptrdiff_t;

// The linker lays out thread-local variables for us, and the code asks __tls_get_addr where they
// are. This one answers with the running block's memory.
#define __shared__ thread_local
extern "C" __attribute__((visibility("hidden"), no_sanitize_thread)) void *
__tls_get_addr(const size_t *module_and_offset)
{
    return mc_sim_shared_memory() + module_and_offset[1];
}

namespace mc_sim
{
template <class To, class From> __forceinline__ To reinterpret(From from)
{
    union {
        unsigned long word;
        From from;
        To to;
    } bits = {0};
    bits.from = from;
    return bits.to;
}

template <class T> __forceinline__ T next_argument(const char *&cursor)
{
    const T *argument = reinterpret_cast<const T *>(cursor);
    cursor += (sizeof(T) + ARGUMENT_ALIGNMENT - 1) / ARGUMENT_ALIGNMENT * ARGUMENT_ALIGNMENT;
    return *argument;
}

template <auto kernel> struct Kernel;
template <class... Parameters, void (*kernel)(Parameters...)> struct Kernel<kernel> {
    __forceinline__ Kernel(Parameters... arguments)
    {
        kernel(arguments...);
    }
    static void call(const char *cursor)
    {
        Kernel{next_argument<Parameters>(cursor)...}; // braces evaluate from left to right
    }
    static constexpr KernelEntry entry = {call, {sizeof...(Parameters), {sizeof(Parameters)...}}};
};
} // namespace mc_sim

#include "arithmetic.h"
#include "atomics.h"
#include "warp.h"
