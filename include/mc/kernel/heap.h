/* malloc and free inside kernels. A heap comes from mc_heap_create, and reaches a kernel as an
 * mc_heap_ref.
 *
 * No call depends on another work-item's progress. Any work-item may free any block, in the same
 * kernel or a later one. What it wrote before a free happens before the next owner's malloc. */
#ifndef MC_KERNEL_HEAP_H
#define MC_KERNEL_HEAP_H

#include "heap/layout.h"

#include "heap/hints.h"
#include "heap/pages.h"
#include "heap/slabs.h"

#include "heap/classes.h"
#include "heap/small.h"

#include "heap/blocks.h"
#include "heap/survey.h"
#ifdef MC_CPU_PROGRAM
#include "heap/spare.h"

#include "heap/cache.h"
#include "heap/cache_free.h"
#include "heap/cache_malloc.h"
#endif

#include "heap/routes.h"

/* A block of at least `size` bytes, aligned to 16 or to the heap's alignment. NULL if the heap has
 * no room, which counts as a failed malloc, and for size 0, which does not. */
MC_HOT_FUNCTION MC_GLOBAL void *mc_heap_malloc(mc_heap_ref heap, size_t size)
{
    return mc_heap_obtain(heap, size, true);
}

/* As mc_heap_malloc, at a multiple of `alignment`. Fails unless that is a power of two. */
MC_FUNCTION MC_GLOBAL void *mc_heap_aligned_alloc(mc_heap_ref heap, size_t alignment, size_t size)
{
    bool valid = alignment && !(alignment & (alignment - 1));
#ifdef MC_HEAP_CACHED
    if (valid && alignment <= MC_HEAP_PAGE) {
        char *block = mc_cache_malloc(heap, mc_heap_last_byte(size, (uint32_t)alignment - 1) + 1);
        if (MC_LIKELY(block)) return block;
    }
#endif
    return mc_heap_take(heap, size, valid ? alignment - 1 : ~(uint64_t)0, true);
}

/* As mc_heap_malloc, for `count` zeroed items. A product that overflows fails. */
MC_FUNCTION MC_GLOBAL void *mc_heap_calloc(mc_heap_ref heap, size_t count, size_t size)
{
    bool overflows = (uint64_t)(count | size) >> 32 && size && count > ~(size_t)0 / size;
    MC_GLOBAL void *block = mc_heap_malloc(heap, overflows ? ~(size_t)0 : count * size);
    if (block) mc_port_zero(block, count * size);
    return block;
}

/* NULL is ignored. Anything else that is not the start of a live block of this heap is left alone
 * and counted as a bad free. As with any allocator, a second free that races with a malloc, or
 * follows one, may hit the block that this malloc got. */
MC_HOT_FUNCTION void mc_heap_free(mc_heap_ref heap, MC_GLOBAL const void *block)
{
#ifdef MC_HEAP_CACHED
    if (MC_LIKELY(mc_cache_free_nearby(heap, block))) return;
#endif
    mc_heap_give(heap, block);
}

/* The bytes of a live block that may be used. 0 for any other pointer. */
MC_FUNCTION size_t mc_heap_usable_size(mc_heap_ref heap, MC_GLOBAL const void *block)
{
#ifdef MC_HEAP_CACHED
    uint32_t size = mc_cache_size_nearby(heap, block);
    if (size) return size;
#endif
    if (!mc_heap_accepts_this_code(heap)) return 0;
    mc_place place = mc_block_place(heap, block);
    if (!place.state) return 0;
    if (!mc_state_is_slab(place.state))
        return (size_t)mc_atomic_load(mc_heap_length(heap, place.run)) * MC_HEAP_PAGE;
#ifdef MC_HEAP_CACHED
    mc_heap_cache *cache = mc_cache_of(heap);
    mc_class_cache *own = cache ? &cache->classes[mc_state_class(place.state)] : NULL;
    if (own && mc_cache_held(own, place.run, place.slot / 32) >> place.slot % 32 & 1) return 0;
#endif
    return mc_slot_is_set(heap, place) ? mc_heap_class_size(mc_state_class(place.state)) : 0;
}

/* Resizes a block where it lies, or moves it, keeping its contents up to the smaller size. A block
 * that moves has the alignment of mc_heap_malloc. On failure it returns NULL and the block stays as
 * it was; shrinking never fails. A NULL block makes this mc_heap_malloc, and size 0 mc_heap_free.
 * Anything else that is no live block gives NULL and counts as a bad free. */
MC_FUNCTION MC_GLOBAL void *mc_heap_realloc(mc_heap_ref heap, MC_GLOBAL void *block, size_t size)
{
    size_t usable = mc_heap_usable_size(heap, block);
    MC_GLOBAL void *moved = (MC_GLOBAL void *)0;
    if (size && (usable || !block)) {
        if (usable > MC_HEAP_MAX_SMALL) usable = mc_heap_resize(heap, block, usable, size);
        bool fits = size <= usable;
        if (fits && mc_heap_last_byte(size, heap->alignment_mask) >= usable / 2) return block;
        moved = mc_heap_obtain(heap, size, !fits);
        if (!moved) return fits ? block : moved;
        if (block) mc_port_copy(moved, block, fits ? size : usable);
    }
    mc_heap_free(heap, block);
    return moved;
}

/* About how many blocks of `size` bytes are left: exact if no other work-item uses the heap
 * meanwhile. It reads the state of every slab, so call it once in a kernel, not in each item. */
MC_FUNCTION uint64_t mc_heap_estimate_available(mc_heap_ref heap, size_t size)
{
    if (!mc_heap_accepts_this_code(heap)) return 0;
    mc_heap_drop_cache(heap);
    return mc_heap_survey(heap, size);
}

#endif
