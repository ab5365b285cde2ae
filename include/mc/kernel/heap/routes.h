/* The way that a call takes: through a native CPU worker's cache, to a slab, or to pages. */
#ifndef MC_KERNEL_HEAP_ROUTES_H
#define MC_KERNEL_HEAP_ROUTES_H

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
    if (mc_heap_rank(lanes) > 0) return;
    mc_atomic_add_u64(&heap->failed_mallocs, mc_popcount(lanes));
    mc_atomic_store(&heap->failed_size, size >> 32 ? ~0u : (uint32_t)size);
}

/* Every malloc that no cache serves at a glance. A failure is counted if it `matters`. */
MC_PORT_UNCACHED_FUNCTION MC_GLOBAL void *mc_heap_take(mc_heap_ref heap, uint64_t size,
                                                       uint64_t alignment_mask, bool matters)
{
    if (size == 0 || !mc_heap_accepts_this_code(heap)) return (MC_GLOBAL void *)0;
    uint64_t last_byte = mc_heap_last_byte(size, heap->alignment_mask);
    if (alignment_mask < MC_HEAP_PAGE) last_byte |= alignment_mask;
    MC_GLOBAL char *block;
#ifdef MC_HEAP_CACHED
    if (alignment_mask < MC_HEAP_PAGE && (block = mc_cache_malloc_large(heap, last_byte)))
        return block;
#endif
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

/* Every free that no cache takes at a glance. */
MC_PORT_UNCACHED_FUNCTION void mc_heap_give(mc_heap_ref heap, MC_GLOBAL const void *block)
{
    if (!block || !mc_heap_accepts_this_code(heap)) return;
    mc_place place = mc_block_place(heap, block);
#ifdef MC_HEAP_CACHED
    mc_heap_cache *cache = mc_cache_of(heap);
    if (cache && place.state) {
        if (mc_state_is_slab(place.state) ? mc_cache_free(cache, place, block)
                                          : mc_spare_free(heap, &cache->spare, place.run))
            return;
        place.state = 0;
    }
#endif
    mc_block_free(heap, place);
}

/* Resizes a large block where it lies, if it can. Gives its usable size. */
MC_FUNCTION size_t mc_heap_resize(mc_heap_ref heap, MC_GLOBAL void *block, size_t usable,
                                  size_t size)
{
    if ((size - 1) / MC_HEAP_PAGE >= heap->page_count) return usable;
#ifdef MC_HEAP_CACHED
    mc_heap_cache *cache = mc_cache_of(heap);
    if (cache && size > usable) mc_cache_drop_spare(cache);
#endif
    uint32_t pages = mc_large_pages(size - 1);
    bool resized = mc_large_resize(heap, mc_block_place(heap, block).run, pages);
    return resized ? (size_t)pages * MC_HEAP_PAGE : usable;
}

#endif
