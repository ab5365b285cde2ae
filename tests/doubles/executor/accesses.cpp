// What kernel code calls before it touches memory.
#include "executor/accesses.h"

#include "executor/counters.h"
#include "executor/faults.h"
#include "executor/grid.h"

GlobalMemory global_memory;

namespace
{
bool is_global(const void *address)
{
    return reinterpret_cast<uintptr_t>(address) - global_memory.base < global_memory.size;
}

inline void check(Access access, void *const *frame, const void *address, unsigned alignment)
{
    if (reinterpret_cast<uintptr_t>(address) & (alignment - 1))
        fault(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access of %u bytes at %p", alignment,
              address);
    if (running.launch.schedule == MC_DOUBLES_CONVERGED && is_global(address))
        count_line(access, frame[1], address);
}

inline void plain_access(void *const *frame, const void *address, unsigned alignment)
{
    if (is_global(address)) {
        if (running.switch_at_plain_accesses) yield(frame);
        counters.plain_accesses++;
    }
    check(Access::plain, frame, address, alignment);
}

inline void volatile_access(void *const *frame, const void *address, unsigned alignment)
{
    yield(frame);
    counters.volatile_accesses++;
    check(Access::volatile_access, frame, address, alignment);
}
} // namespace

unsigned long mc_sim_atomic_read(const void *address, unsigned size)
{
    yield(THIS_FRAME);
    counters.atomics++;
    check(Access::atomic, THIS_FRAME, address, size);
    return size == 4 ? *static_cast<const uint32_t *>(address)
                     : *static_cast<const uint64_t *>(address);
}

void mc_sim_atomic_write(void *address, unsigned size, unsigned long value)
{
    if (size == 4)
        *static_cast<uint32_t *>(address) = uint32_t(value);
    else
        *static_cast<uint64_t *>(address) = value;
}

void mc_sim_swap_failed()
{
    counters.failed_swaps++;
}

void mc_sim_fence()
{
    yield(THIS_FRAME);
    counters.fences++;
}

void mc_sim_trap()
{
    fault(CUDA_ERROR_LAUNCH_FAILED, "trap");
}

// The hooks of -fsanitize=thread. gcc uses those for 16 bytes at multiples of 8 too, and those for
// ranges where it knows of no alignment.
#define HOOK(name, handler, alignment) \
    void __tsan_##name(const void *address) \
    { \
        handler(THIS_FRAME, address, alignment); \
    }
#define HOOKS(size, alignment) \
    HOOK(read##size, plain_access, alignment) \
    HOOK(write##size, plain_access, alignment) \
    HOOK(volatile_read##size, volatile_access, alignment) \
    HOOK(volatile_write##size, volatile_access, alignment)

#pragma GCC visibility push(default)
extern "C" {
HOOKS(1, 1)
HOOKS(2, 2)
HOOKS(4, 4)
HOOKS(8, 8)
HOOKS(16, 8)
HOOKS(_range, 1)
void __tsan_init() {}
}
#pragma GCC visibility pop
