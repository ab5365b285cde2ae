// What compiled kernels and the executor know of each other. Kernels see no standard header.
#pragma once

struct uint3 {
    unsigned x, y, z;
};

constexpr unsigned ARGUMENT_ALIGNMENT = 16;

struct KernelParameters {
    unsigned count;
    unsigned sizes[64];
};

// A module exports one for each kernel, as mc_sim_kernel_<name>.
struct KernelEntry {
    void (*call)(const char *arguments);
    KernelParameters parameters;
};

// The reductions come last.
enum class Collective {
    sync,
    ballot,
    match,
    shuffle,
    sum,
    minimum,
    maximum,
    bits_and,
    bits_or,
    bits_xor
};

#pragma GCC visibility push(default)
extern "C" {
// Constant for the lane that calls them.
__attribute__((const)) uint3 mc_sim_thread_index();
__attribute__((const)) uint3 mc_sim_block_index();
__attribute__((const)) uint3 mc_sim_block_size();
__attribute__((const)) uint3 mc_sim_grid_size();
__attribute__((const)) unsigned mc_sim_lane();
__attribute__((const)) char *mc_sim_shared_memory();

// Other lanes may run during each of these. Values travel in the low bytes of a word.
unsigned long mc_sim_atomic_read(const void *address, unsigned size);
void mc_sim_fence();
unsigned mc_sim_active_mask();
unsigned long mc_sim_collective(Collective kind, unsigned mask, unsigned long value,
                                unsigned source_lane);
unsigned mc_sim_barrier(bool vote); // gives the number of true votes

// No other lane runs between mc_sim_atomic_read and these, one of which ends the atomic.
void mc_sim_atomic_write(void *address, unsigned size, unsigned long value);
void mc_sim_swap_failed();

[[noreturn]] void mc_sim_trap();
}
#pragma GCC visibility pop
