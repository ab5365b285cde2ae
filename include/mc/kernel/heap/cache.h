/* A native CPU worker's batches, which spare it nearly all atomics.
 *
 * Per class, the worker holds a batch that it has claimed of one slab, and gathers up to a batch of
 * frees into one slab. A block is reused only after its free has gone through the slab's bits,
 * where a second free by another worker shows. The adapter calls mc_heap_flush on each worker
 * before a launch ends. */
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
    uint32_t word; /* the first of the two words of `ready` that malloc is emptying */
    uint64_t bits; /* moved out of those: a fixed place is quicker to store and load again */
    char *word_address;
    mc_held_blocks ready;

    /* Frees are gathered into one slab. `seen` has its blocks that were found live, a word at a
     * time, and `unfreed` those of them that have not been freed since. */
    uint32_t span;       /* its blocks start below this offset; 0 for no slab */
    uint32_t reciprocal; /* of the size, scaled by 2^32: exact for offsets inside a slab */
    uint32_t allowance;  /* the frees until they are sent */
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
    mc_spare spare;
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

/* Without a branch, which scattered blocks would make a guess. */
MC_HOT_FUNCTION void mc_held_put(mc_held_blocks *held, uint32_t word, uint32_t bits)
{
    held->bits[word] = bits;
    held->words |= (uint32_t)(bits != 0) << word;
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
        if (alive) freed += mc_slab_clear(heap, held->slab, set);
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
    uint32_t words = own->seen.words;
    for (own->seen.words = 0; words; words &= words - 1) {
        uint32_t word = mc_lowest_bit(words);
        mc_held_put(&own->seen, word, own->seen.bits[word] & ~own->unfreed[word]);
        own->unfreed[word] = 0;
    }
    mc_held_release(heap, &own->seen);
    own->span = 0;
}

MC_FUNCTION void mc_cache_return_ready(mc_heap_ref heap, mc_class_cache *own)
{
    for (uint32_t word = own->word; own->bits; own->bits >>= 32)
        mc_held_put(&own->ready, word++, (uint32_t)own->bits);
    mc_held_release(heap, &own->ready);
    own->ready.state = 0;
}

/* For when the pages are needed where they lie. */
MC_FUNCTION void mc_cache_drop_spare(mc_heap_cache *cache)
{
    mc_spare_return(cache->heap, &cache->spare);
    cache->spare.next = 0;
}

/* Returns whether it may have held anything. */
MC_COLD_FUNCTION bool mc_cache_empty(mc_heap_cache *cache)
{
    bool held = cache->spare.run.count;
    for (uint32_t word = 0; word * 32 < MC_HEAP_LARGE; word++) {
        for (uint32_t bits = cache->in_use[word]; bits; bits &= bits - 1) {
            mc_class_cache *own = &cache->classes[word * 32 + mc_lowest_bit(bits)];
            mc_cache_send_frees(cache->heap, own);
            mc_cache_return_ready(cache->heap, own);
            held = true;
        }
        cache->in_use[word] = 0;
    }
    mc_cache_drop_spare(cache);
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

#endif
