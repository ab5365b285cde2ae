/* What the parts of the heap benchmark share. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "bench.h"
#include "heap_chore.h"

#define MIB ((size_t)1 << 20)

/* Sizes drawn evenly from `least` to `most`. */
typedef struct {
    const char *label;
    uint32_t least, most;
} size_range;

/* Requests, and the blocks that they got, in device memory. */
typedef struct {
    size_t count;
    chore chore;
    uint32_t *host_sizes;
    uint32_t *sizes;
    uint64_t *blocks;
} batch;

batch batch_create(size_t count, size_range range, uint64_t seed);
void batch_destroy(batch *requests);

/* How many requests add up to `bytes`, on average. */
size_t count_for(size_range range, double bytes);

/* One kernel does the batch's chore for each request; a later one frees the blocks. Gives
 * nanoseconds per block for the two together. Every malloc must succeed. */
double time_on_heap(mc_heap *heap, const batch *requests);

/* What no allocator could save: one kernel that writes the first word of the same blocks. */
double time_writes(mc_heap *heap, const batch *requests);

typedef enum { MIMALLOC, GLIBC, HEAP_ON_THREADS } host_allocator;

/* The same on as many host threads as the device has units, or NAN without mimalloc. Only
 * HEAP_ON_THREADS uses `heap`. */
double time_on_host(host_allocator which, mc_heap *heap, const batch *requests);

/* Frees `percent` of the batch's blocks, chosen by `seed`, and mallocs those that it lacks. */
void free_some(mc_heap *heap, const batch *requests, uint32_t percent, uint32_t seed);
void malloc_missing(mc_heap *heap, const batch *requests);

/* The bytes that one work-item is served before the first refusal. */
uint64_t bytes_until_refusal(mc_heap *heap, const batch *requests);

uint64_t heap_figure(mc_heap *heap, mc_heap_key key);

/* Times the host's calls on a heap of `size` bytes, and of ten times that. */
void compare_host_calls(size_t size);

#endif
