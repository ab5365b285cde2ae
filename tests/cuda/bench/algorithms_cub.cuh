// What the files of CUB's side share. There are several, so that nvcc can run on them side by side.
#pragma once

#include <cuda_runtime.h>

#include "algorithms.h"

// Counts are int where CUB takes any type, since that gives its fastest kernels.
struct Call {
    const problem &work;
    cudaStream_t stream;
    void *scratch;
    size_t &bytes;

    int n = static_cast<int>(work.n);
    const uint32_t *keys = static_cast<const uint32_t *>(work.keys);
    const uint32_t *values = work.values;
    const int64_t *offsets = reinterpret_cast<const int64_t *>(work.offsets);
    uint32_t *out = static_cast<uint32_t *>(work.out);
    uint32_t *result = reinterpret_cast<uint32_t *>(work.results);

    cudaError_t reduce_or_scan();
    cudaError_t select_or_move();
    cudaError_t sort();
};

struct Square {
    __host__ __device__ uint32_t operator()(uint32_t key) const
    {
        return key * key;
    }
};
