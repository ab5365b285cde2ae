/* The memory under a heap: the caller's, one allocation, or pages mapped into a reserved range. */
#ifndef KIT_HEAP_MEMORY_H
#define KIT_HEAP_MEMORY_H

#include "heap/object.h"

/* Sets heap->memory as the options ask. No queued work uses it on return. */
mc_status heap_memory_obtain(mc_heap *heap);

/* Sees to it that `size` bytes are mapped, for a heap with a max_size. */
mc_status heap_memory_extend(mc_heap *heap, size_t size);

mc_status heap_memory_return(mc_heap *heap);

#endif
