/* C and C++ at once. It includes mc/kernel.h alone, and freeing_unit.c does so after mc/mc.h. */
#include <mc/kernel.h>

void allocate_four(mc_heap_ref heap, void **blocks)
{
    blocks[0] = mc_heap_malloc(heap, 100);
    blocks[1] = mc_heap_calloc(heap, 25, 4);
    blocks[2] = mc_heap_aligned_alloc(heap, 4096, 100);
    blocks[3] = mc_heap_realloc(heap, mc_heap_malloc(heap, 10), 100000);
}
