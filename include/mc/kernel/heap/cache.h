/* A native CPU worker's batches, which spare it nearly all atomics.
 *
 * Per class, the worker holds the blocks that it has claimed of one slab, and gathers its frees
 * into one slab. It cuts new slabs from a run of spare pages, so that workers seldom meet at the
 * rover. A block is reused only after its free has gone through the slab's bits, where a second
 * free by another worker shows. The adapter calls mc_heap_flush on each worker before a launch
 * ends. */
#ifndef MC_KERNEL_HEAP_CACHE_H
#define MC_KERNEL_HEAP_CACHE_H

#define MC_HEAP_CACHED 1

/* A kernel that uses more heaps than this serves the others uncached. */
#define MC_CACHE_HEAPS 4
#define MC_CACHE_GUESSES 4096u

#define MC_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Blocks of one slab whose bits are set, though no work-item has them. */
typedef struct {
    char *address; /* of the slab */
    uint32_t slab;
    uint32_t state;
    uint32_t words; /* a bit for each word of `bits` that may be nonzero */
    uint32_t bits[MC_HEAP_MAX_SLAB_BLOCKS / 32];
} mc_held_blocks;

typedef struct __attribute__((aligned(64))) {
    uint32_t size;
    uint32_t word; /* of `ready`, that malloc is emptying */
    char *word_address;

    /* For frees into the slab of `freed`. */
    uint32_t span;       /* its blocks start below this offset; 0 for no slab */
    uint32_t reciprocal; /* of the size, scaled by 2^32: exact for offsets inside a slab */
    const uint32_t *slots;

    mc_held_blocks freed, ready;
} mc_class_cache;

typedef struct mc_heap_cache {
    mc_heap_ref heap;
    struct mc_heap_cache *next;
    void (*empty_all)(struct mc_heap_cache *); /* so that only users of a heap compile that code */
    uint32_t alignment_mask;
    uint32_t in_use[(MC_HEAP_LARGE + 31) / 32]; /* a bit for each class that may hold something */
    mc_run spare;
    uint32_t next_spare;               /* pages; doubles, so that small kernels hold little */
    uint8_t guesses[MC_CACHE_GUESSES]; /* by page address: the class whose frees may go there */
    mc_class_cache classes[MC_HEAP_LARGE];
} mc_heap_cache;

/* Hides where the pointer came from, so that the compiler keeps it instead of deriving each field's
 * address anew. */
MC_HOT_FUNCTION mc_class_cache *mc_cache_class(mc_heap_cache *cache, uint32_t size_class)
{
    mc_class_cache *own = &cache->classes[size_class];
    __asm__("" : "+r"(own));
    return own;
}

/* Frees the blocks, with one subtraction from the slab's count. */
MC_FUNCTION void mc_held_release(mc_heap_ref heap, mc_held_blocks *held)
{
    if (!held->words) return;
    /* If another worker has freed the same blocks, the slab may be gone. */
    uint32_t state = mc_atomic_load(mc_heap_state(heap, held->slab));
    bool alive = !((state ^ held->state) & ~MC_HEAP_COUNT_MASK);
    uint32_t frees = 0, freed = 0;
    for (; held->words; held->words &= held->words - 1) {
        mc_slot_set set = {mc_lowest_bit(held->words), 0};
        set.bits = held->bits[set.word];
        held->bits[set.word] = 0;
        frees += mc_popcount(set.bits);
        if (alive && set.bits) freed += mc_slab_clear(heap, held->slab, set);
    }
    mc_slab_settle(heap, held->slab, freed, frees);
}

MC_HOT_FUNCTION void mc_held_aim(mc_heap_ref heap, mc_held_blocks *held, uint32_t slab,
                                 uint32_t state)
{
    held->address = mc_heap_page_address(heap, slab);
    held->slab = slab;
    held->state = state;
}

MC_HOT_FUNCTION void mc_cache_send_frees(mc_heap_ref heap, mc_class_cache *own)
{
    mc_held_release(heap, &own->freed);
    own->span = 0;
}

MC_FUNCTION void mc_cache_return_spare(mc_heap_cache *cache)
{
    if (cache->spare.count) mc_pages_release(cache->heap, cache->spare.start, cache->spare.count);
    cache->spare.count = 0;
}

/* Returns whether it may have held anything. */
MC_COLD_FUNCTION bool mc_cache_empty(mc_heap_cache *cache)
{
    bool held = cache->spare.count;
    for (uint32_t word = 0; word * 32 < MC_HEAP_LARGE; word++) {
        for (uint32_t bits = cache->in_use[word]; bits; bits &= bits - 1) {
            mc_class_cache *own = &cache->classes[word * 32 + mc_lowest_bit(bits)];
            mc_cache_send_frees(cache->heap, own);
            mc_held_release(cache->heap, &own->ready);
            own->ready.slab = 0;
            held = true;
        }
        cache->in_use[word] = 0;
    }
    mc_cache_return_spare(cache);
    cache->next_spare = 0;
    return held;
}

MC_COLD_FUNCTION void mc_cache_empty_all(mc_heap_cache *cache)
{
    for (; cache; cache = cache->next)
        mc_cache_empty(cache);
}

MC_FUNCTION void mc_heap_flush(void)
{
    mc_heap_cache *first = (mc_heap_cache *)mc_port_thread_word;
    if (first) first->empty_all(first);
    mc_port_thread_word = NULL;
}

MC_COLD_FUNCTION mc_heap_cache *mc_cache_attach(mc_heap_ref heap)
{
    static __thread mc_heap_cache caches[MC_CACHE_HEAPS];
    mc_heap_cache *last = NULL;
    for (mc_heap_cache *cache = (mc_heap_cache *)mc_port_thread_word; cache; cache = cache->next) {
        if (cache->heap == heap) return cache;
        last = cache;
    }
    mc_heap_cache *cache = last ? last + 1 : caches;
    if (cache == caches + MC_CACHE_HEAPS || !mc_heap_accepts_this_code(heap)) return NULL;
    cache->heap = heap;
    cache->next = NULL;
    cache->empty_all = mc_cache_empty_all;
    cache->alignment_mask = heap->alignment_mask;
    if (last)
        last->next = cache;
    else
        mc_port_thread_word = cache;
    return cache;
}

MC_HOT_FUNCTION mc_heap_cache *mc_cache_of(mc_heap_ref heap)
{
    mc_heap_cache *first = (mc_heap_cache *)mc_port_thread_word;
    return MC_LIKELY(first && first->heap == heap) ? first : mc_cache_attach(heap);
}

MC_HOT_FUNCTION mc_class_cache *mc_cache_use(mc_heap_cache *cache, uint32_t size_class)
{
    mc_class_cache *own = &cache->classes[size_class];
    cache->in_use[size_class / 32] |= 1u << size_class % 32;
    if (!own->size) {
        own->size = mc_heap_class_size(size_class);
        own->reciprocal = ~0u / own->size + 1;
    }
    return own;
}

/* The pages for a slab. Spare runs are whole slabs long, so that one class alone cuts the heap as
 * uncached calls do, which mc_heap_survey counts on. */
MC_FUNCTION mc_run mc_cache_cut(mc_heap_cache *cache, uint32_t size_class)
{
    mc_heap_ref heap = cache->heap;
    uint32_t pages = heap->plans[size_class].slab_pages;
    if (cache->spare.count < (pages + 1) / 2 ||
        !mc_heap_blocks_in(cache->spare.count, size_class)) {
        mc_cache_return_spare(cache);
        uint32_t slabs = mc_max_u32(cache->next_spare / pages, 1);
        cache->next_spare = mc_min_u32(2 * slabs * pages, heap->spare_pages);
        cache->spare = mc_slab_take_pages(heap, size_class, pages, slabs);
    }
    mc_run run = {cache->spare.start, mc_min_u32(pages, cache->spare.count)};
    cache->spare.start += run.count;
    cache->spare.count -= run.count;
    return run;
}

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
    for (uint32_t near = 0; grant.count;) {
        mc_slot_set set = mc_slab_claim(slots, capacity, near, grant.count);
        ready->bits[set.word] |= set.bits;
        ready->words |= 1u << set.word;
        grant.count -= mc_popcount(set.bits);
        near = (set.word + 1) * 32;
    }
}

MC_COLD_FUNCTION void mc_cache_next_slab(mc_heap_cache *cache, uint32_t size_class)
{
    mc_heap_ref heap = cache->heap;
    mc_class_cache *own = mc_cache_use(cache, size_class);
    uint32_t near = own->span ? own->freed.slab : own->ready.slab;
    mc_cache_send_frees(heap, own);
    mc_grant grant = mc_class_reserve_listed(heap, size_class, MC_ROOM_CRUMBS,
                                             heap->plans[size_class].batch, near);
    if (grant.count) {
        mc_cache_claim(heap, own, grant);
    } else {
        mc_run run = mc_cache_cut(cache, size_class);
        if (run.count) mc_cache_start_slab(cache, size_class, run);
    }
}

MC_HOT_FUNCTION bool mc_cache_next_word(mc_heap_cache *cache, mc_class_cache *own)
{
    own->ready.words &= ~(1u << own->word);
    if (!own->ready.words) mc_cache_next_slab(cache, (uint32_t)(own - cache->classes));
    if (!own->ready.words) return false;
    own->word = mc_lowest_bit(own->ready.words);
    own->word_address = own->ready.address + own->word * 32 * own->size;
    return true;
}

/* NULL sends the caller the uncached way. */
MC_HOT_FUNCTION char *mc_cache_malloc(mc_heap_ref heap, uint64_t size)
{
    mc_heap_cache *cache = mc_cache_of(heap);
    if (!MC_LIKELY(cache)) return NULL;
    uint64_t last_byte = mc_heap_last_byte(size, cache->alignment_mask);
    if (!MC_LIKELY(last_byte < MC_HEAP_MAX_SMALL)) return NULL;
    uint32_t size_class = mc_heap_class_of((uint32_t)last_byte);
    mc_class_cache *own = mc_cache_class(cache, size_class);
    if (!MC_LIKELY(own->ready.bits[own->word]) && !mc_cache_next_word(cache, own)) return NULL;
    uint32_t bits = own->ready.bits[own->word];
    own->ready.bits[own->word] = bits & (bits - 1);
    return own->word_address + mc_lowest_bit(bits) * own->size;
}

/* The bits of a word of a slab's slots that are set only because this worker holds the blocks. */
MC_HOT_FUNCTION uint32_t mc_cache_held(const mc_class_cache *own, uint32_t slab, uint32_t word)
{
    return (own->freed.slab == slab ? own->freed.bits[word] : 0) |
           (own->ready.slab == slab ? own->ready.bits[word] : 0);
}

MC_HOT_FUNCTION uint8_t *mc_cache_guess(mc_heap_cache *cache, const void *address)
{
    return &cache->guesses[(uintptr_t)address / MC_HEAP_PAGE % MC_CACHE_GUESSES];
}

/* Takes a live block of the slab that the class gathers frees for. Anything else is refused now,
 * before a later malloc could make it look good. */
MC_HOT_FUNCTION bool mc_cache_gather(mc_class_cache *own, const void *block)
{
    uint64_t offset = (uintptr_t)block - (uintptr_t)own->freed.address;
    if (!MC_LIKELY(offset < own->span)) return false;
    uint64_t scaled = offset * own->reciprocal;
    uint32_t word = (uint32_t)(scaled >> 32) / 32, bit = 1u << (scaled >> 32) % 32;
    uint32_t live = mc_atomic_load(own->slots + word) & ~mc_cache_held(own, own->freed.slab, word);
    if (!MC_LIKELY((uint32_t)scaled < own->reciprocal && (live & bit))) return false;
    own->freed.bits[word] |= bit;
    own->freed.words |= 1u << word;
    return true;
}

MC_HOT_FUNCTION bool mc_cache_free_nearby(mc_heap_cache *cache, const void *block)
{
    return mc_cache_gather(mc_cache_class(cache, *mc_cache_guess(cache, block)), block);
}

/* Frees a block of any slab. Returns whether it was live. */
MC_FUNCTION bool mc_cache_free(mc_heap_cache *cache, mc_place place, const void *block)
{
    mc_heap_ref heap = cache->heap;
    uint32_t size_class = mc_state_class(place.state);
    mc_class_cache *own = mc_cache_use(cache, size_class);
    if (!own->span || own->freed.slab != place.run ||
        (own->freed.state ^ place.state) & ~MC_HEAP_COUNT_MASK) {
        mc_cache_send_frees(heap, own);
        mc_held_aim(heap, &own->freed, place.run, place.state);
        own->span = mc_state_pages(place.state) * MC_HEAP_PAGE - own->size + 1;
        own->slots = mc_heap_slots(heap, place.run);
    } else {
        /* A second free into the slab: expect more. */
        for (uint32_t offset = 0; offset < own->span; offset += MC_HEAP_PAGE)
            *mc_cache_guess(cache, own->freed.address + offset) = (uint8_t)size_class;
    }
    if (mc_cache_gather(own, block)) return true;
    if (!own->freed.words) own->span = 0; /* only a gathered block keeps the slab alive */
    return false;
}

#endif
