/* Ordinary OpenCL C. Each work-item builds a linked list, and later takes another's apart. */
#include <mc/kernel.h>

typedef struct node {
    __global struct node *next;
    ulong value;
} node;

/* The heads are kept as numbers, since OpenCL C 1.2 has no pointer to a pointer as an argument. */
__kernel void build_lists(mc_heap_ref heap, __global ulong *lists)
{
    __global node *head = NULL;
    size_t id = get_global_id(0);
    for (ulong value = 0; value <= id % 16; value++) {
        __global node *fresh = mc_heap_malloc(heap, sizeof(node));
        if (!fresh) break;
        fresh->next = head;
        fresh->value = id + value;
        head = fresh;
    }
    lists[id] = (ulong)head;
}

/* Puts each list's sum in the place of its head. */
__kernel void sum_and_free(mc_heap_ref heap, __global ulong *lists)
{
    size_t id = get_global_size(0) - 1 - get_global_id(0);
    ulong sum = 0;
    for (__global node *head = (__global node *)lists[id], *next; head; head = next) {
        next = head->next;
        sum += head->value;
        mc_heap_free(heap, head);
    }
    lists[id] = sum;
}
