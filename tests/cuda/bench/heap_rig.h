/* Runs the heap benchmark's kernels for one allocator, over one array of blocks. */
#ifndef CUDA_BENCH_HEAP_RIG_H
#define CUDA_BENCH_HEAP_RIG_H

#include "bench.h"

typedef enum { MC_HEAP, CUDA_MALLOC, ATOMIC_ADD, ALLOCATOR_COUNT } allocator;

typedef struct {
    allocator allocator;
    mc_heap *heap;   /* used by MC_HEAP only */
    uint64_t *slots; /* on the device */
    uint32_t size;   /* 0 for mixed sizes */
} rig;

/* Builds the kernels, and gives CUDA's malloc a heap of that size, which cannot change later. */
void rig_start(size_t cuda_heap_bytes);
void rig_stop(void);

/* With `heap_bytes` of 0, the rig gets a token heap. */
rig rig_open(allocator which, uint32_t size, size_t slot_count, size_t heap_bytes);
void rig_close(rig *self);

/* Runs fill, drain or replace on every `stride`th slot, or stir with `stride` as its seed. Gives
 * the kernel's nanoseconds per thread. */
double rig_run(const rig *self, const char *kernel, size_t threads, uint32_t stride);

/* How many of the first `count` slots are empty. Fails the program if their blocks overlap. */
uint32_t rig_audit(const rig *self, size_t count);

#endif
