/* A native CPU worker's free: it gathers those that go into one slab, and sends them together. */
#ifndef MC_KERNEL_HEAP_CACHE_FREE_H
#define MC_KERNEL_HEAP_CACHE_FREE_H

/* The bits of a word of a slab's slots that are set only because this worker holds the blocks. */
MC_HOT_FUNCTION uint32_t mc_cache_held(const mc_class_cache *own, uint32_t slab, uint32_t word)
{
    uint32_t ready =
        word / 2 == own->word / 2 ? (uint32_t)(own->bits >> word % 2 * 32) : own->ready.bits[word];
    return (own->seen.slab == slab ? own->seen.bits[word] & ~own->unfreed[word] : 0) |
           (own->ready.slab == slab ? ready : 0);
}

MC_HOT_FUNCTION mc_class_offset *mc_cache_guess(mc_heap_cache *cache, const void *address)
{
    return &cache->by_page[(uintptr_t)address / MC_HEAP_PAGE % MC_CACHE_GUESSES];
}

MC_HOT_FUNCTION void mc_cache_see_word(mc_heap_ref heap, mc_class_cache *own, uint32_t word)
{
    uint32_t slab = own->seen.slab;
    uint32_t live =
        mc_atomic_load(mc_heap_slots(heap, slab) + word) & ~mc_cache_held(own, slab, word);
    own->seen.bits[word] = (own->seen.bits[word] & ~own->unfreed[word]) | live;
    own->seen.words |= 1u << word;
    own->unfreed[word] = live;
}

/* Frees into a second word are likely to go on, and would each stumble at a word not yet seen. */
MC_COLD_FUNCTION void mc_cache_see_rest(mc_heap_ref heap, mc_class_cache *own)
{
    const uint32_t *slots = mc_heap_slots(heap, own->seen.slab);
    uint32_t all = mc_low_bits((mc_state_capacity(own->seen.state) + 31) / 32);
    uint32_t words = all & ~own->seen.words;
    for (own->seen.words = all; words; words &= words - 1) {
        uint32_t word = mc_lowest_bit(words);
        own->seen.bits[word] = own->unfreed[word] = mc_atomic_load(slots + word);
    }
}

/* Finds a live block among the unfreed ones of the slab that the class gathers frees for. */
MC_HOT_FUNCTION bool mc_cache_find(mc_heap_ref heap, mc_class_cache *own, const void *block,
                                   mc_slot_set *set)
{
    uint64_t offset = (uintptr_t)block - (uintptr_t)own->seen.address;
    uint64_t scaled = offset * own->reciprocal;
    if (!MC_LIKELY(offset < own->span && (uint32_t)scaled < own->reciprocal)) return false;
    set->word = (uint32_t)(scaled >> 32) / 32, set->bits = 1u << (scaled >> 32) % 32;
    if (MC_LIKELY(own->unfreed[set->word] & set->bits)) return true;
    if (own->seen.words && !(own->seen.words >> set->word & 1) && own->seen.slab != own->ready.slab)
        mc_cache_see_rest(heap, own);
    else
        mc_cache_see_word(heap, own, set->word);
    return own->unfreed[set->word] & set->bits;
}

/* Takes such a block. Anything else is refused now, before a later malloc could make it look good.
 */
MC_HOT_FUNCTION bool mc_cache_gather(mc_heap_ref heap, mc_class_cache *own, const void *block)
{
    mc_slot_set set;
    if (!mc_cache_find(heap, own, block, &set)) return false;
    own->unfreed[set.word] ^= set.bits;
    if (!MC_LIKELY(--own->allowance)) mc_cache_send_frees(heap, own);
    return true;
}

/* 0 sends the caller the uncached way. Another worker may have freed a block since it was seen. */
MC_HOT_FUNCTION uint32_t mc_cache_size_nearby(mc_heap_ref heap, const void *block)
{
    mc_heap_cache *cache = mc_cache_of(heap);
    if (!MC_LIKELY(cache)) return 0;
    mc_class_cache *own = mc_cache_class(cache, *mc_cache_guess(cache, block));
    mc_slot_set set;
    if (!mc_cache_find(heap, own, block, &set)) return 0;
    uint32_t state = mc_atomic_load(mc_heap_state(heap, own->seen.slab));
    bool live = !((state ^ own->seen.state) & ~MC_HEAP_COUNT_MASK) &&
                mc_atomic_load(mc_heap_slots(heap, own->seen.slab) + set.word) & set.bits;
    return live ? own->size : 0;
}

MC_HOT_FUNCTION bool mc_cache_free_nearby(mc_heap_ref heap, const void *block)
{
    mc_heap_cache *cache = mc_cache_of(heap);
    return MC_LIKELY(cache) &&
           mc_cache_gather(heap, mc_cache_class(cache, *mc_cache_guess(cache, block)), block);
}

/* Frees a block of any slab. Returns whether it was live. */
MC_FUNCTION bool mc_cache_free(mc_heap_cache *cache, mc_place place, const void *block)
{
    mc_heap_ref heap = cache->heap;
    uint32_t size_class = mc_state_class(place.state);
    mc_class_cache *own = mc_cache_use(cache, size_class);
    if (own->span && own->seen.slab == place.run &&
        !((own->seen.state ^ place.state) & ~MC_HEAP_COUNT_MASK)) {
        /* A second free into the slab: expect more. */
        for (uint32_t offset = 0; offset < own->span; offset += MC_HEAP_PAGE)
            *mc_cache_guess(cache, own->seen.address + offset) = mc_cache_offset(size_class);
        return mc_cache_gather(heap, own, block);
    }
    mc_cache_send_frees(heap, own);
    mc_held_aim(heap, &own->seen, place.run, place.state);
    own->span = mc_state_pages(place.state) * MC_HEAP_PAGE - own->size + 1;
    own->allowance = heap->plans[size_class].batch;
    if (mc_cache_gather(heap, own, block)) return true;
    mc_cache_send_frees(heap, own); /* only a gathered block keeps the slab alive */
    return false;
}

#endif
