/* The heap benchmark's launches. */
#include <stdio.h>
#include <stdlib.h>

#include "heap.h"

#define GROUP_SIZE 256

extern const char heap_kernels[];

static mc_queue *queue;

static mc_kernel *kernel(const batch *requests, const char *name)
{
    static mc_program *programs[CHORES];
    mc_program **program = &programs[requests->chore];
    if (!*program) {
        char options[32];
        snprintf(options, sizeof options, "-DCHORE=%d", requests->chore);
        BENCH_OK(mc_program_build(bench_device(), heap_kernels, options, program));
    }
    mc_kernel *found;
    BENCH_OK(mc_program_kernel(*program, name, &found));
    return found;
}

static void *device_array(size_t size)
{
    void *array;
    BENCH_OK(mc_memory_alloc(bench_device(), MC_MEMORY_DEVICE, size, &array));
    BENCH_OK(mc_fill(queue, array, "", 1, size));
    return array;
}

batch batch_create(size_t count, size_range range, uint64_t seed)
{
    if (!queue) BENCH_OK(mc_queue_create(bench_device(), &queue));
    batch requests = {count, PLAIN, bench_array(count, sizeof(uint32_t)),
                      device_array(count * sizeof(uint32_t)),
                      device_array(count * sizeof(uint64_t))};
    for (size_t i = 0; i < count; i++)
        requests.host_sizes[i] = range.least + bench_random(&seed) % (range.most - range.least + 1);
    BENCH_OK(mc_copy(queue, requests.sizes, requests.host_sizes, count * sizeof(uint32_t)));
    return requests;
}

void batch_destroy(batch *requests)
{
    BENCH_OK(mc_memory_free(bench_device(), requests->sizes));
    BENCH_OK(mc_memory_free(bench_device(), requests->blocks));
    free(requests->host_sizes);
}

size_t count_for(size_range range, double bytes)
{
    return (size_t)(2 * bytes / (range.least + range.most));
}

static size_t groups(const batch *requests)
{
    return (requests->count + GROUP_SIZE - 1) / GROUP_SIZE;
}

void free_some(mc_heap *heap, const batch *requests, uint32_t percent, uint32_t seed)
{
    BENCH_OK(MC_LAUNCH(queue, kernel(requests, "churn"), groups(requests), GROUP_SIZE, heap,
                       requests->blocks, requests->count, requests->sizes, percent, seed));
}

void malloc_missing(mc_heap *heap, const batch *requests)
{
    free_some(heap, requests, 0, 0);
}

uint64_t heap_figure(mc_heap *heap, mc_heap_key key)
{
    uint64_t value;
    BENCH_OK(mc_heap_get(heap, key, &value));
    return value;
}

static void take(mc_heap *heap, const batch *requests)
{
    BENCH_OK(MC_LAUNCH(queue, kernel(requests, "take"), groups(requests), GROUP_SIZE, heap,
                       requests->blocks, requests->count, requests->sizes));
}

static void give(mc_heap *heap, const batch *requests)
{
    BENCH_OK(MC_LAUNCH(queue, kernel(requests, "give"), groups(requests), GROUP_SIZE, heap,
                       requests->blocks, requests->count));
}

double time_writes(mc_heap *heap, const batch *requests)
{
    uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
    take(heap, requests);
    BENCH_CHECK(heap_figure(heap, MC_HEAP_FAILED_MALLOCS) == failed);
    double began = bench_seconds();
    BENCH_OK(MC_LAUNCH(queue, kernel(requests, "touch"), groups(requests), GROUP_SIZE,
                       requests->blocks, requests->count));
    BENCH_OK(mc_queue_wait(queue));
    double seconds = bench_seconds() - began;
    give(heap, requests);
    return seconds * 1e9 / (double)requests->count;
}

double time_on_heap(mc_heap *heap, const batch *requests)
{
    uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
    double began = bench_seconds();
    take(heap, requests);
    give(heap, requests);
    BENCH_OK(mc_queue_wait(queue));
    double seconds = bench_seconds() - began;
    BENCH_CHECK(heap_figure(heap, MC_HEAP_FAILED_MALLOCS) == failed);
    BENCH_CHECK(heap_figure(heap, MC_HEAP_BAD_FREES) == 0);
    return seconds * 1e9 / (double)requests->count;
}

uint64_t bytes_until_refusal(mc_heap *heap, const batch *requests)
{
    uint64_t bytes;
    BENCH_OK(MC_LAUNCH(queue, kernel(requests, "exhaust"), 1, 1, heap, requests->blocks,
                       requests->count, requests->sizes));
    BENCH_OK(mc_copy(queue, &bytes, requests->blocks, sizeof bytes));
    return bytes;
}
