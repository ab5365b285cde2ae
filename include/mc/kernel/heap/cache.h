/* A native CPU worker's batches, which spare it the atomics of all but one call in 32 or more.
 *
 * Per class, the worker holds a reservation in one slab, and gathers the frees into one word of
 * slots. A block is reused only after its free has gone through the slab's bits, so two workers
 * that free one block cannot both hand it out. The adapter calls mc_heap_flush on each worker
 * before a launch ends. */
#ifndef MC_KERNEL_HEAP_CACHE_H
#define MC_KERNEL_HEAP_CACHE_H

#define MC_HEAP_CACHED 1

/* A kernel that uses more heaps than this serves the others uncached. */
#define MC_CACHE_HEAPS 4

typedef struct __attribute__((aligned(64))) {
    char *word_address; /* of the first block in the word of `ready` */
    mc_slot_set ready;  /* claimed, and not handed out yet */
    uint32_t size;
    mc_grant grant; /* what is reserved and not claimed yet */

    uint32_t freed_slab;
    uint32_t freed_state;
    mc_slot_set freed;
} mc_class_cache;

typedef struct {
    mc_heap_ref heap;
    uint32_t alignment_mask;
    uint32_t in_use[(MC_HEAP_LARGE + 31) / 32]; /* a bit for each class that may hold something */
    mc_class_cache classes[MC_HEAP_LARGE];
} mc_heap_cache;

static __thread mc_heap_cache mc_heap_caches[MC_CACHE_HEAPS];

MC_COLD_FUNCTION mc_heap_cache *mc_cache_attach(mc_heap_ref heap)
{
    for (mc_heap_cache *cache = mc_heap_caches; cache < mc_heap_caches + MC_CACHE_HEAPS; cache++) {
        if (!cache->heap && mc_heap_accepts_this_code(heap)) {
            cache->heap = heap;
            cache->alignment_mask = heap->alignment_mask;
        }
        if (cache->heap == heap) return cache;
    }
    return NULL;
}

MC_HOT_FUNCTION mc_heap_cache *mc_cache_of(mc_heap_ref heap)
{
    return __builtin_expect(mc_heap_caches[0].heap == heap, 1) ? mc_heap_caches
                                                               : mc_cache_attach(heap);
}

MC_HOT_FUNCTION void mc_cache_note_use(mc_heap_cache *cache, uint32_t size_class)
{
    cache->in_use[size_class / 32] |= 1u << size_class % 32;
}

MC_FUNCTION void mc_cache_send_frees(mc_heap_ref heap, mc_class_cache *own)
{
    if (!own->freed.bits) return;
    /* If another worker freed the same blocks, the slab may be gone. */
    uint32_t state = mc_atomic_load(mc_heap_state(heap, own->freed_slab));
    uint32_t frees = mc_popcount(own->freed.bits);
    if ((state ^ own->freed_state) & ~MC_HEAP_COUNT_MASK)
        mc_atomic_add_u64(&heap->bad_frees, frees);
    else
        mc_slab_free(heap, own->freed_slab, own->freed, frees);
    own->freed.bits = 0;
}

MC_HOT_FUNCTION void mc_cache_start_frees(mc_class_cache *own, uint32_t slab, uint32_t state,
                                          mc_slot_set set)
{
    own->freed_slab = slab;
    own->freed_state = state;
    own->freed = set;
}

/* Returns whether it held anything. */
MC_COLD_FUNCTION bool mc_cache_empty(mc_heap_cache *cache)
{
    bool held = false;
    for (uint32_t word = 0; word * 32 < MC_HEAP_LARGE; word++) {
        for (uint32_t bits = cache->in_use[word]; bits; bits &= bits - 1) {
            mc_class_cache *own = &cache->classes[word * 32 + mc_lowest_bit(bits)];
            held |= own->freed.bits || own->ready.bits || own->grant.count;
            mc_cache_send_frees(cache->heap, own);
            mc_cache_start_frees(own, own->grant.slab, own->grant.state, own->ready);
            mc_cache_send_frees(cache->heap, own);
            if (own->grant.count) mc_slab_unreserve(cache->heap, own->grant.slab, own->grant.count);
            own->ready.bits = 0;
            own->grant = mc_grant_none();
        }
        cache->in_use[word] = 0;
    }
    return held;
}

MC_FUNCTION void mc_heap_flush(void)
{
    for (uint32_t i = 0; i < MC_CACHE_HEAPS && mc_heap_caches[i].heap; i++) {
        mc_cache_empty(&mc_heap_caches[i]);
        mc_heap_caches[i].heap = NULL;
    }
}

MC_FUNCTION mc_grant mc_cache_reserve(mc_heap_ref heap, uint32_t size_class, uint32_t near)
{
    const mc_heap_class_plan *plan = &heap->plans[size_class];
    mc_grant grant = mc_class_reserve_listed(heap, size_class, plan->batch, near);
    if (grant.count) return grant;
    grant = mc_slab_create(heap, size_class, plan->slab_pages, plan->batch);
    if (mc_grant_leaves_room(grant)) mc_slab_list(heap, grant.slab, size_class);
    return grant;
}

MC_COLD_FUNCTION bool mc_cache_refill(mc_heap_cache *cache, uint32_t size_class)
{
    mc_heap_ref heap = cache->heap;
    mc_class_cache *own = &cache->classes[size_class];
    if (!own->grant.count) {
        uint32_t near = own->freed.bits ? own->freed_slab : own->grant.slab;
        mc_cache_send_frees(heap, own);
        own->grant = mc_cache_reserve(heap, size_class, near);
        if (!own->grant.count) return false;
        own->size = mc_heap_class_size(size_class);
        own->ready.word = 0;
        mc_cache_note_use(cache, size_class);
    }
    mc_grant *grant = &own->grant;
    own->ready = mc_slab_claim(mc_heap_slots(heap, grant->slab), mc_state_capacity(grant->state),
                               own->ready.word * 32, grant->count);
    grant->count -= mc_popcount(own->ready.bits);
    own->word_address = mc_slot_address(heap, grant->slab, grant->state, own->ready.word * 32);
    return true;
}

/* NULL sends the caller the uncached way. */
MC_HOT_FUNCTION char *mc_cache_malloc(mc_heap_ref heap, uint64_t size)
{
    mc_heap_cache *cache = mc_cache_of(heap);
    if (!cache) return NULL;
    uint64_t last_byte = mc_heap_last_byte(size, cache->alignment_mask);
    if (last_byte >= MC_HEAP_MAX_SMALL) return NULL;
    uint32_t size_class = mc_heap_class_of((uint32_t)last_byte);
    mc_class_cache *own = &cache->classes[size_class];
    if (__builtin_expect(!own->ready.bits, 0) && !mc_cache_refill(cache, size_class)) return NULL;
    uint32_t bits = own->ready.bits;
    own->ready.bits = bits & (bits - 1);
    return own->word_address + mc_lowest_bit(bits) * own->size;
}

/* Whether this worker holds the block of a slab, though its bit says that it is live. */
MC_HOT_FUNCTION bool mc_cache_holds(const mc_heap_cache *cache, mc_place place)
{
    const mc_class_cache *own = &cache->classes[mc_state_class(place.state)];
    mc_slot_set set = mc_place_slot(place);
    bool ready = (own->grant.slab == place.run) & (own->ready.word == set.word);
    bool freed = (own->freed_slab == place.run) & (own->freed.word == set.word);
    return ((ready ? own->ready.bits : 0) | (freed ? own->freed.bits : 0)) & set.bits;
}

MC_COLD_FUNCTION void mc_cache_switch_word(mc_heap_cache *cache, mc_place place)
{
    mc_class_cache *own = &cache->classes[mc_state_class(place.state)];
    mc_cache_send_frees(cache->heap, own);
    mc_cache_start_frees(own, place.run, place.state, mc_place_slot(place));
    mc_cache_note_use(cache, mc_state_class(place.state));
}

/* Frees a block of a slab. A bad free is refused now, before a later malloc makes it look good. */
MC_HOT_FUNCTION void mc_cache_free(mc_heap_cache *cache, mc_place place)
{
    mc_class_cache *own = &cache->classes[mc_state_class(place.state)];
    if (__builtin_expect(!mc_slot_is_set(cache->heap, place) || mc_cache_holds(cache, place), 0))
        mc_atomic_add_u64(&cache->heap->bad_frees, 1);
    else if (own->freed.bits && own->freed_slab == place.run && own->freed.word == place.slot / 32)
        own->freed.bits |= mc_place_slot(place).bits;
    else
        mc_cache_switch_word(cache, place);
}

#endif
