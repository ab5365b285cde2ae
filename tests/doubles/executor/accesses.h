#pragma once

#include <cstdint>

// The addresses at which the driver puts all memory that kernels may use.
struct GlobalMemory {
    uintptr_t base, size;
};
extern GlobalMemory global_memory;
