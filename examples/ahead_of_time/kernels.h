#include <mc/kernel.h>

#include "row.h"

/* Allocates a row in the heap, and notes its length; 0 if there was no room. */
MC_KERNEL void make_rows(mc_heap_ref heap, MC_GLOBAL uint32_t *lengths)
{
    uint32_t length = 1 + mc_global_id() % LONGEST_ROW;
    lengths[mc_global_id()] = mc_heap_malloc(heap, length * sizeof(float)) ? length : 0;
}
