#include "rig.h"

#include <mc/kernel.h>
#include <stdlib.h>

mc_queue *rig_queue;
static mc_program *program;

unsigned long rig_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1) bench_fail("\"%s\" is no positive number", text);
    return (unsigned long)number;
}

void rig_start(const char *source, const char *options)
{
    BENCH_OK(mc_queue_create(bench_device(), &rig_queue));
    BENCH_OK(mc_program_build(bench_device(), source, options, &program));
}

void rig_stop(void)
{
    BENCH_OK(mc_program_destroy(program));
    BENCH_OK(mc_queue_destroy(rig_queue));
}

mc_kernel *rig_kernel(const char *name)
{
    mc_kernel *kernel;
    BENCH_OK(mc_program_kernel(program, name, &kernel));
    return kernel;
}

void *rig_memory(size_t size)
{
    void *memory;
    BENCH_OK(mc_memory_alloc(bench_device(), MC_MEMORY_DEVICE, size, &memory));
    BENCH_OK(mc_fill(rig_queue, memory, "", 1, size));
    return memory;
}

void rig_free(void *memory)
{
    BENCH_OK(mc_queue_wait(rig_queue));
    BENCH_OK(mc_memory_free(bench_device(), memory));
}

void rig_copy(void *to, const void *from, size_t size)
{
    BENCH_OK(mc_copy(rig_queue, to, from, size));
    BENCH_OK(mc_queue_wait(rig_queue));
}

mc_heap *rig_heap(size_t size)
{
    mc_heap *heap;
    BENCH_OK(mc_heap_create(bench_device(), size, &heap));
    return heap;
}

uint64_t rig_figure(mc_heap *heap, mc_heap_key key)
{
    uint64_t value;
    BENCH_OK(mc_heap_get(heap, key, &value));
    return value;
}

uint64_t rig_available(mc_heap *heap, size_t size)
{
    uint64_t count;
    BENCH_OK(mc_heap_available(heap, size, &count));
    return count;
}

uint64_t rig_slab_bytes(mc_heap *heap, uint32_t size)
{
    mc_heap_ref ref = mc_heap_address(heap);
    mc_heap_class_plan plan;
    rig_copy(&plan, &ref->plans[mc_heap_class_of(size - 1)], sizeof plan);
    return (uint64_t)plan.slab_pages * MC_HEAP_PAGE;
}

void rig_expect_empty(mc_heap *heap)
{
    BENCH_OK(mc_heap_check(heap));
    BENCH_CHECK(rig_figure(heap, MC_HEAP_LIVE_BLOCKS) == 0);
    BENCH_CHECK(rig_available(heap, rig_figure(heap, MC_HEAP_CAPACITY)) == 1);
}
