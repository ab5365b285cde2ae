// What the NVRTC double gives as a cubin or as PTX: this header, then a shared object.
#pragma once

#include <cstdint>

#define IMAGE_MAGIC "simulated CUDA"

struct ImageHeader {
    char magic[16];
    uint32_t is_ptx;
    uint32_t architecture;
    uint64_t compiler_version;
    uint64_t size; // of the shared object
};
