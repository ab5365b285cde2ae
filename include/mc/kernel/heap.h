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

#include "heap/blocks.h"
#include "heap/survey.h"
#ifdef MC_CPU_PROGRAM
#include "heap/cache.h"
#endif

/* Gives back what this work-item's worker holds of the heap. Returns whether that was anything. */
MC_HOT_FUNCTION bool mc_heap_drop_cache(mc_heap_ref heap)
{
#ifdef MC_HEAP_CACHED
    mc_heap_cache *cache = mc_cache_of(heap);
    return cache && mc_cache_empty(cache);
#else
    (void)heap;
    return false;
#endif
}

MC_FUNCTION void mc_heap_count_failure(mc_heap_ref heap, uint64_t size)
{
    uint32_t lanes = mc_port_match(mc_port_active_lanes(), (uint64_t)heap);
    if (mc_lane_rank(lanes) > 0) return;
    mc_atomic_add_u64(&heap->failed_mallocs, mc_popcount(lanes));
    mc_atomic_store(&heap->failed_size, size >> 32 ? ~0u : (uint32_t)size);
}

/* The way of every malloc that no cache serves. A failure is counted if it `matters`. */
MC_PORT_UNCACHED_FUNCTION MC_GLOBAL void *mc_heap_take(mc_heap_ref heap, uint64_t size,
                                                       uint64_t alignment_mask, bool matters)
{
    if (size == 0 || !mc_heap_accepts_this_code(heap)) return (MC_GLOBAL void *)0;
    uint64_t last_byte = mc_heap_last_byte(size, heap->alignment_mask);
    if (alignment_mask < MC_HEAP_PAGE) last_byte |= alignment_mask;
    MC_GLOBAL char *block;
    do {
        if (last_byte < MC_HEAP_MAX_SMALL && alignment_mask < MC_HEAP_PAGE)
            block = mc_small_malloc(heap, mc_heap_class_of((uint32_t)last_byte),
                                    alignment_mask <= heap->alignment_mask);
        else
            block = mc_large_malloc(heap, last_byte, alignment_mask);
    } while (!block && mc_heap_drop_cache(heap));
    if (!block && matters) mc_heap_count_failure(heap, size);
    return block;
}

MC_HOT_FUNCTION MC_GLOBAL void *mc_heap_obtain(mc_heap_ref heap, uint64_t size, bool matters)
{
#ifdef MC_HEAP_CACHED
    char *block = mc_cache_malloc(heap, size);
    if (MC_LIKELY(block)) return block;
#endif
    return mc_heap_take(heap, size, 0, matters);
}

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

/* The way of every free that no cache takes at a glance. */
MC_PORT_UNCACHED_FUNCTION void mc_heap_give(mc_heap_ref heap, MC_GLOBAL const void *block)
{
    if (!block || !mc_heap_accepts_this_code(heap)) return;
    mc_place place = mc_block_place(heap, block);
#ifdef MC_HEAP_CACHED
    mc_heap_cache *cache = mc_cache_of(heap);
    if (cache && mc_state_is_slab(place.state)) {
        if (mc_cache_free(cache, place, block)) return;
        place.state = 0;
    }
#endif
    mc_block_free(heap, place);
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
        uint64_t last_page = (size - 1) / MC_HEAP_PAGE;
        if (usable > MC_HEAP_MAX_SMALL && last_page < heap->page_count) {
            uint32_t pages = mc_max_u32((uint32_t)last_page + 1, MC_HEAP_MIN_LARGE_PAGES);
            if (mc_large_resize(heap, mc_block_place(heap, block).run, pages))
                usable = (size_t)pages * MC_HEAP_PAGE;
        }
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
