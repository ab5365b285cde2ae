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

typedef struct {
    uint32_t size;
    uint32_t word; /* of `ready`, that malloc is emptying */
    char *word_address;
    mc_held_blocks ready;

    /* Frees are gathered into one slab. `seen` has its blocks that were found live, a word at a
     * time, and `unfreed` those of them that have not been freed since. */
    uint32_t span;       /* its blocks start below this offset; 0 for no slab */
    uint32_t reciprocal; /* of the size, scaled by 2^32: exact for offsets inside a slab */
    mc_held_blocks seen;
    uint32_t unfreed[MC_HEAP_MAX_SLAB_BLOCKS / 32];
} mc_class_cache;

/* A class's distance from the start of `classes`, which spares each call a multiplication. Class 0
 * is always empty. */
typedef uint16_t mc_class_offset;

typedef struct mc_heap_cache {
    mc_class_cache classes[MC_HEAP_LARGE];
    mc_heap_ref heap;
    struct mc_heap_cache *next;
    void (*empty_all)(struct mc_heap_cache *);  /* so that only users of a heap compile that code */
    uint32_t in_use[(MC_HEAP_LARGE + 31) / 32]; /* a bit for each class that may hold something */
    mc_run spare;
    uint32_t next_spare;     /* pages; doubles, so that small kernels hold little */
    uint32_t alignment_mask; /* that `by_size` was filled for */
    mc_class_offset by_size[MC_HEAP_MAX_SMALL / 16];
    mc_class_offset by_page[MC_CACHE_GUESSES]; /* a guess at the class that gathers frees there */
} mc_heap_cache;

_Static_assert(sizeof(mc_class_cache) * MC_HEAP_LARGE <= 0xffff, "an offset reaches every class");

MC_HOT_FUNCTION mc_class_offset mc_cache_offset(uint32_t size_class)
{
    return (mc_class_offset)(size_class * sizeof(mc_class_cache));
}

MC_HOT_FUNCTION mc_class_cache *mc_cache_class(mc_heap_cache *cache, mc_class_offset offset)
{
    return (mc_class_cache *)((char *)cache->classes + offset);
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

MC_FUNCTION void mc_cache_send_frees(mc_heap_ref heap, mc_class_cache *own)
{
    for (uint32_t words = own->seen.words; words; words &= words - 1) {
        own->seen.bits[mc_lowest_bit(words)] &= ~own->unfreed[mc_lowest_bit(words)];
        own->unfreed[mc_lowest_bit(words)] = 0;
    }
    mc_held_release(heap, &own->seen);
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
            own->ready.state = 0;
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

MC_FUNCTION void mc_cache_index_sizes(mc_heap_cache *cache, uint32_t alignment_mask)
{
    cache->alignment_mask = alignment_mask;
    for (uint32_t last_byte = 15; last_byte < MC_HEAP_MAX_SMALL; last_byte += 16) {
        uint32_t aligned = last_byte | alignment_mask;
        cache->by_size[last_byte / 16] =
            aligned < MC_HEAP_MAX_SMALL ? mc_cache_offset(mc_heap_class_of(aligned)) : 0;
    }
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
    if (cache->alignment_mask != heap->alignment_mask)
        mc_cache_index_sizes(cache, heap->alignment_mask);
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
    if (!size_class) return;
    mc_heap_ref heap = cache->heap;
    mc_class_cache *own = mc_cache_use(cache, size_class);
    uint32_t near = own->span ? own->seen.slab : own->ready.state ? own->ready.slab : MC_HEAP_NONE;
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
    if (!MC_LIKELY(cache && size - 1 < MC_HEAP_MAX_SMALL)) return NULL;
    mc_class_cache *own = mc_cache_class(cache, cache->by_size[(size - 1) / 16]);
    if (!MC_LIKELY(own->ready.bits[own->word]) && !mc_cache_next_word(cache, own)) return NULL;
    uint32_t bits = own->ready.bits[own->word];
    own->ready.bits[own->word] = bits & (bits - 1);
    return own->word_address + mc_lowest_bit(bits) * own->size;
}

/* The bits of a word of a slab's slots that are set only because this worker holds the blocks. */
MC_HOT_FUNCTION uint32_t mc_cache_held(const mc_class_cache *own, uint32_t slab, uint32_t word)
{
    return (own->seen.slab == slab ? own->seen.bits[word] & ~own->unfreed[word] : 0) |
           (own->ready.slab == slab ? own->ready.bits[word] : 0);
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

/* Takes a live block of the slab that the class gathers frees for. Anything else is refused now,
 * before a later malloc could make it look good. */
MC_HOT_FUNCTION bool mc_cache_gather(mc_heap_ref heap, mc_class_cache *own, const void *block)
{
    uint64_t offset = (uintptr_t)block - (uintptr_t)own->seen.address;
    uint64_t scaled = offset * own->reciprocal;
    if (!MC_LIKELY(offset < own->span && (uint32_t)scaled < own->reciprocal)) return false;
    uint32_t word = (uint32_t)(scaled >> 32) / 32, bit = 1u << (scaled >> 32) % 32;
    if (!MC_LIKELY(own->unfreed[word] & bit)) {
        mc_cache_see_word(heap, own, word);
        if (!(own->unfreed[word] & bit)) return false;
    }
    own->unfreed[word] ^= bit;
    return true;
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
    if (mc_cache_gather(heap, own, block)) return true;
    mc_cache_send_frees(heap, own); /* only a gathered block keeps the slab alive */
    return false;
}

#endif
