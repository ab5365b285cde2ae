/* A native CPU worker's malloc: it claims a batch of one slab, and hands that out bit by bit. */
#ifndef MC_KERNEL_HEAP_CACHE_MALLOC_H
#define MC_KERNEL_HEAP_CACHE_MALLOC_H

/* The first blocks of a slab that nobody else can know of yet need no atomics. */
MC_FUNCTION void mc_cache_start_slab(mc_heap_cache *cache, uint32_t size_class, mc_run run)
{
    mc_heap_ref heap = cache->heap;
    mc_held_blocks *ready = &cache->classes[size_class].ready;
    mc_grant grant = mc_slab_first_grant(run, size_class, heap->plans[size_class].batch);
    uint32_t *slots = mc_heap_slots(heap, grant.slab), words = (grant.count + 31) / 32;
    for (uint32_t word = 0; word < words; word++) {
        ready->bits[word] = mc_low_bits(mc_min_u32(grant.count - word * 32, 32));
        mc_atomic_store(slots + word, ready->bits[word]);
    }
    ready->words = mc_low_bits(words);
    mc_held_aim(heap, ready, grant.slab, grant.state);
    mc_run_open(heap, grant.slab, grant.state + grant.count);
    if (mc_grant_leaves_room(grant)) mc_slab_list(heap, grant.slab, size_class, MC_ROOM_AMPLE);
}

MC_FUNCTION void mc_cache_claim(mc_heap_ref heap, mc_class_cache *own, mc_grant grant)
{
    mc_held_blocks *ready = &own->ready;
    mc_held_aim(heap, ready, grant.slab, grant.state);
    uint32_t *slots = mc_heap_slots(heap, grant.slab), capacity = mc_state_capacity(grant.state);
    while (grant.count) {
        mc_held_blocks vacant;
        vacant.words = 0;
        for (uint32_t word = 0; word * 32 < capacity; word++)
            mc_held_put(&vacant, word, mc_slab_vacancies(slots, capacity, word));
        for (; vacant.words && grant.count; vacant.words &= vacant.words - 1) {
            uint32_t word = mc_lowest_bit(vacant.words);
            uint32_t chosen = mc_lowest_set_bits(vacant.bits[word], grant.count);
            uint32_t won = chosen & ~mc_atomic_or(slots + word, chosen);
            mc_held_put(ready, word, ready->bits[word] | won);
            grant.count -= mc_popcount(won);
        }
    }
}

/* Claims a batch of a listed slab, looking from the page `near` on. Returns whether there was one.
 */
MC_FUNCTION bool mc_cache_claim_listed(mc_heap_cache *cache, uint32_t size_class, uint32_t near)
{
    mc_heap_ref heap = cache->heap;
    for (uint32_t attempt = 0; mc_tree_bound(heap, size_class); attempt++) {
        uint32_t slab = mc_class_find(heap, 1, size_class, MC_ROOM_CRUMBS, near, attempt, 0);
        if (slab == MC_HEAP_NONE) continue;
        mc_grant grant = mc_slab_reserve(heap, slab, size_class, heap->plans[size_class].batch);
        if (grant.count) {
            mc_cache_claim(heap, &cache->classes[size_class], grant);
            return true;
        }
        near = MC_HEAP_NONE; /* away from the worker that got there first */
    }
    return false;
}

/* Leaves nothing ready if a near class is to lend, which only the uncached way does. */
MC_COLD_FUNCTION void mc_cache_next_slab(mc_heap_cache *cache, uint32_t size_class)
{
    if (!size_class) return;
    mc_heap_ref heap = cache->heap;
    mc_class_cache *own = mc_cache_use(cache, size_class);
    uint32_t near = own->span ? own->seen.slab : own->ready.state ? own->ready.slab : MC_HEAP_NONE;
    mc_cache_send_frees(heap, own);
    if (mc_cache_claim_listed(cache, size_class, near)) return;
    uint32_t last_near = mc_class_last_near(heap, size_class);
    if (last_near) {
        mc_class_list_cursors(heap, size_class);
        if (mc_cache_claim_listed(cache, size_class, near) ||
            mc_class_next_lender(heap, size_class + 1, last_near))
            return;
    }
    mc_run run = mc_spare_cut_slab(heap, &cache->spare, size_class);
    if (run.count) mc_cache_start_slab(cache, size_class, run);
}

MC_HOT_FUNCTION bool mc_cache_next_word(mc_heap_cache *cache, mc_class_cache *own)
{
    mc_held_blocks *ready = &own->ready;
    if (!ready->words) mc_cache_next_slab(cache, (uint32_t)(own - cache->classes));
    if (!ready->words) return false;
    uint32_t word = own->word = mc_lowest_bit(ready->words) & ~1u;
    own->bits = (uint64_t)ready->bits[word + 1] << 32 | ready->bits[word];
    own->word_address = ready->address + word * 32 * own->size;
    ready->bits[word] = ready->bits[word + 1] = 0;
    ready->words &= ~(3u << word);
    return true;
}

/* NULL sends the caller the uncached way. */
MC_HOT_FUNCTION char *mc_cache_malloc(mc_heap_ref heap, uint64_t size)
{
    mc_heap_cache *cache = mc_cache_of(heap);
    if (!MC_LIKELY(cache && size - 1 < MC_HEAP_MAX_SMALL)) return NULL;
    mc_class_cache *own = mc_cache_class(cache, cache->by_size[(size - 1) / 16]);
    if (!MC_LIKELY(own->bits) && !mc_cache_next_word(cache, own)) return NULL;
    uint64_t bits = own->bits;
    own->bits = bits & (bits - 1);
    return own->word_address + (uint32_t)__builtin_ctzll(bits) * own->size;
}

MC_HOT_FUNCTION char *mc_cache_malloc_large(mc_heap_ref heap, uint64_t last_byte)
{
    mc_heap_cache *cache = last_byte >= MC_HEAP_MAX_SMALL ? mc_cache_of(heap) : NULL;
    return cache ? mc_spare_malloc(heap, &cache->spare, last_byte) : NULL;
}

#endif
