/* What the parts of the heap benchmark share. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "bench.h"

#define MIB ((size_t)1 << 20)

/* Sizes drawn evenly from `least` to `most`. */
typedef struct {
    const char *label;
    uint32_t least, most;
} size_range;

/* Requests, and the blocks that they got, in device memory. */
typedef struct {
    size_t count;
    uint32_t *host_sizes;
    uint32_t *sizes;
    uint64_t *blocks;
} batch;

batch batch_create(size_t count, size_range range, uint64_t seed);
void batch_destroy(batch *requests);

/* How many requests add up to `bytes`, on average. */
size_t count_for(size_range range, double bytes);

/* One kernel mallocs each block and writes its first word; a later one frees them all. Gives
 * nanoseconds per block for the two together. Every malloc must succeed. */
double time_on_heap(mc_heap *heap, const batch *requests);

/* The same on `threads` host threads, each of which frees its own blocks. */
double time_on_host(void *(*take)(size_t), void (*give)(void *), size_t threads,
                    const batch *requests);

/* Frees `percent` of the batch's blocks, chosen by `seed`, and mallocs those that it lacks. */
void free_some(mc_heap *heap, const batch *requests, uint32_t percent, uint32_t seed);
void malloc_missing(mc_heap *heap, const batch *requests);

/* The bytes that one work-item is served before the first refusal. */
uint64_t bytes_until_refusal(mc_heap *heap, const batch *requests);

uint64_t heap_figure(mc_heap *heap, mc_heap_key key);

#endif
