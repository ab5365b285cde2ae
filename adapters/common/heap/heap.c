#include "heap/heap.h"

mc_status kit_heap_argument(mc_heap *heap, mc_queue *queue, void **ref)
{
    (void)queue;
    *ref = kit_heap_address(heap);
    return MC_OK;
}

mc_status kit_heap_after_wait(mc_queue *queue)
{
    (void)queue;
    return MC_OK;
}

void *kit_heap_address(mc_heap *heap)
{
    (void)heap;
    return NULL;
}
