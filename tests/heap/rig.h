/* What the heap's test programs share: one program, one queue, and calls that end the run when they
 * fail. */
#ifndef RIG_H
#define RIG_H

#include "bench.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

extern mc_queue *rig_queue;

/* A positive number from the command line. */
unsigned long rig_number(const char *text);

/* Builds the program on the default device. */
void rig_start(const char *source, const char *options);
void rig_stop(void);

mc_kernel *rig_kernel(const char *name);

#define RIG_LAUNCH(name, ...) BENCH_OK(MC_LAUNCH(rig_queue, rig_kernel(name), __VA_ARGS__))

/* Zeroed device memory, for rig_free. */
void *rig_memory(size_t size);
void rig_free(void *memory);

/* Waits for the copy. */
void rig_copy(void *to, const void *from, size_t size);

mc_heap *rig_heap(size_t size);
uint64_t rig_figure(mc_heap *heap, mc_heap_key key);
uint64_t rig_available(mc_heap *heap, size_t size);

/* The length of a full slab for blocks of `size` bytes. */
uint64_t rig_slab_bytes(mc_heap *heap, uint32_t size);

/* The heap is sound, holds no block, and is one free run again. */
void rig_expect_empty(mc_heap *heap);

#endif
