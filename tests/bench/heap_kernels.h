/* The heap benchmark's kernels, built once for each CHORE. */
#include <mc/kernel.h>

typedef mc_heap_ref allocator;
#define CALL(heap, name, ...) mc_heap_##name(heap, __VA_ARGS__)

#include "heap_chores.h"

MC_KERNEL void take(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n,
                    MC_GLOBAL const uint32_t *sizes)
{
    size_t i = mc_global_id();
    if (i < n) blocks[i] = (uint64_t)do_chore(heap, CHORE, sizes[i], (uint32_t)i);
}

MC_KERNEL void give(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n)
{
    size_t i = mc_global_id();
    if (i < n) mc_heap_free(heap, (MC_GLOBAL void *)blocks[freed_by(CHORE, i, n)]);
}

MC_KERNEL void touch(MC_GLOBAL const uint64_t *blocks, uint64_t n)
{
    size_t i = mc_global_id();
    if (i < n) *(MC_GLOBAL uint32_t *)blocks[i] = (uint32_t)i;
}

/* Frees `percent` of the blocks or, for 0, mallocs those that are missing. */
MC_KERNEL void churn(mc_heap_ref heap, MC_GLOBAL uint64_t *blocks, uint64_t n,
                     MC_GLOBAL const uint32_t *sizes, uint32_t percent, uint32_t seed)
{
    size_t i = mc_global_id();
    uint32_t mixed = ((uint32_t)i + seed * 0x632be5abu) * 0x9e3779b1u;
    if (i >= n) return;
    if (!percent && !blocks[i]) blocks[i] = (uint64_t)do_chore(heap, PLAIN, sizes[i], mixed);
    if (((mixed ^ mixed >> 15) * 0x85ebca6bu >> 8) % 100 >= percent) return;
    mc_heap_free(heap, (MC_GLOBAL void *)blocks[i]);
    blocks[i] = 0;
}

MC_KERNEL void exhaust(mc_heap_ref heap, MC_GLOBAL uint64_t *bytes, uint64_t n,
                       MC_GLOBAL const uint32_t *sizes)
{
    *bytes = 0;
    for (uint64_t i = 0; mc_heap_malloc(heap, sizes[i]); i = i + 1 < n ? i + 1 : 0)
        *bytes += sizes[i];
}
