/* The heap benchmark's kernels. */
#include <stdlib.h>

#include "heap.h"

#define GROUP_SIZE 256

static const char source[] =
    "#include <mc/kernel.h>\n"
    "MC_KERNEL void take(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n,\n"
    "                    MC_GLOBAL const uint32_t *sizes)\n"
    "{\n"
    "    size_t i = mc_global_id();\n"
    "    if (i >= n) return;\n"
    "    MC_GLOBAL uint32_t *block = (MC_GLOBAL uint32_t *)mc_heap_malloc(heap, sizes[i]);\n"
    "    if (block) *block = (uint32_t)i;\n"
    "    blocks[i] = (uint64_t)block;\n"
    "}\n"
    "MC_KERNEL void give(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n)\n"
    "{\n"
    "    if (mc_global_id() < n) mc_heap_free(heap, (MC_GLOBAL void *)blocks[mc_global_id()]);\n"
    "}\n"
    "MC_KERNEL void churn(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n,\n"
    "                     MC_GLOBAL const uint32_t *sizes, uint32_t percent, uint32_t seed)\n"
    "{\n"
    "    size_t i = mc_global_id();\n"
    "    uint32_t mixed = ((uint32_t)i + seed * 0x632be5abu) * 0x9e3779b1u;\n"
    "    if (i >= n) return;\n"
    "    if (!percent && !blocks[i] && (blocks[i] = (uint64_t)mc_heap_malloc(heap, sizes[i])))\n"
    "        *(MC_GLOBAL uint32_t *)blocks[i] = mixed;\n"
    "    if (((mixed ^ mixed >> 15) * 0x85ebca6bu >> 8) % 100 >= percent) return;\n"
    "    mc_heap_free(heap, (MC_GLOBAL void *)blocks[i]);\n"
    "    blocks[i] = 0;\n"
    "}\n"
    "MC_KERNEL void exhaust(mc_heap_ref heap, MC_GLOBAL uint64_t *bytes, uint64_t n,\n"
    "                       MC_GLOBAL const uint32_t *sizes)\n"
    "{\n"
    "    *bytes = 0;\n"
    "    for (uint64_t i = 0; mc_heap_malloc(heap, sizes[i]); i = i + 1 < n ? i + 1 : 0)\n"
    "        *bytes += sizes[i];\n"
    "}\n";

static mc_queue *queue;
static mc_kernel *take, *give, *churn, *exhaust;

static void start(void)
{
    static mc_program *program;
    if (program) return;
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    BENCH_OK(mc_program_build(bench_device(), source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "take", &take));
    BENCH_OK(mc_program_kernel(program, "give", &give));
    BENCH_OK(mc_program_kernel(program, "churn", &churn));
    BENCH_OK(mc_program_kernel(program, "exhaust", &exhaust));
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
    start();
    batch requests = {count, bench_array(count, sizeof(uint32_t)),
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
    BENCH_OK(MC_LAUNCH(queue, churn, groups(requests), GROUP_SIZE, heap, requests->blocks,
                       requests->count, requests->sizes, percent, seed));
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

double time_on_heap(mc_heap *heap, const batch *requests)
{
    uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
    double began = bench_seconds();
    BENCH_OK(MC_LAUNCH(queue, take, groups(requests), GROUP_SIZE, heap, requests->blocks,
                       requests->count, requests->sizes));
    BENCH_OK(MC_LAUNCH(queue, give, groups(requests), GROUP_SIZE, heap, requests->blocks,
                       requests->count));
    BENCH_OK(mc_queue_wait(queue));
    double seconds = bench_seconds() - began;
    BENCH_CHECK(heap_figure(heap, MC_HEAP_FAILED_MALLOCS) == failed);
    BENCH_CHECK(heap_figure(heap, MC_HEAP_BAD_FREES) == 0);
    return seconds * 1e9 / (double)requests->count;
}

uint64_t bytes_until_refusal(mc_heap *heap, const batch *requests)
{
    uint64_t bytes;
    BENCH_OK(
        MC_LAUNCH(queue, exhaust, 1, 1, heap, requests->blocks, requests->count, requests->sizes));
    BENCH_OK(mc_copy(queue, &bytes, requests->blocks, sizeof bytes));
    return bytes;
}
