/* How a heap lies in memory: [header][pages of 4 KiB][metadata arrays].
 *
 * Pages are handed out in runs. A run is a slab of equal blocks, or one large block. Nothing about
 * a block is kept in the pages themselves. Any change to what this file describes, or to the
 * protocols over it, needs a new MC_HEAP_LAYOUT. */
#ifndef MC_KERNEL_HEAP_LAYOUT_H
#define MC_KERNEL_HEAP_LAYOUT_H

/* The upper half is the same in every layout. */
#ifndef MC_HEAP_LAYOUT
#define MC_HEAP_LAYOUT 0x6d630001u
#endif

#define MC_HEAP_PAGE 4096u
#define MC_HEAP_NONE 0xffffffffu

/* Classes 1 to 126 are slabs: steps of 16 bytes up to 512, then sixteen steps to each doubling.
 * The first of those is split in two, for the common size of a power of two and a header. */
#define MC_HEAP_LARGE 127u
#define MC_HEAP_MAX_SMALL 24576u
#define MC_HEAP_MIN_LARGE_PAGES 7u
#define MC_HEAP_MAX_SLAB_PAGES 32u
#define MC_HEAP_MAX_SLAB_BLOCKS 1024u
#define MC_HEAP_SLOT_WORDS_PER_PAGE 8u

#define MC_HEAP_LEAF_PAGES 128u
#define MC_HEAP_FAN_OUT 16u
#define MC_HEAP_MAX_LEVELS 7u

/* The metadata arrays, all of uint32_t. */
enum {
    MC_HEAP_HINTS,    /* a tree over the free pages, then one over each class's slabs with room */
    MC_HEAP_UNLISTED, /* per class, a hint: its cursors may hold slabs that its tree does not */
    MC_HEAP_CURSORS,  /* per class and shard: the slab to try first */
    MC_HEAP_TAKEN,    /* a bit per page: it belongs to a run */
    MC_HEAP_HEADS,    /* a bit per page: a run starts here */
    MC_HEAP_STATES,   /* per page: the state of the run that starts here */
    MC_HEAP_LENGTHS,  /* per MC_HEAP_MIN_LARGE_PAGES: the pages of the large block starting there */
    MC_HEAP_SLOTS,    /* a bit per live block of a slab, from the words of its first page on */
    MC_HEAP_ARRAYS
};

/* How a class is served in this heap. The host derives it from the heap's size and the device. */
typedef struct {
    uint32_t first_cursor;
    uint16_t batch;     /* blocks that a native CPU worker reserves, or frees, at once */
    uint8_t slab_pages; /* of a full-length slab */
    uint8_t shard_mask;
} mc_heap_class_plan;

/* The header is 256-byte aligned. Its first two fields are the same in every layout. */
typedef struct {
    uint32_t layout;
    uint32_t refused_layout; /* set by code that was built for another layout */

    /* Constant while kernels run. Offsets are in bytes from the header. */
    uint64_t first_page;
    uint64_t arrays[MC_HEAP_ARRAYS];
    uint32_t page_count;
    uint32_t alignment_mask;
    uint32_t scatter;     /* so many callers run at once that searches must start far apart */
    uint32_t spare_pages; /* the most that a native CPU worker takes ahead */
    uint32_t root_level;
    uint32_t tree_nodes;
    uint32_t level_start[MC_HEAP_MAX_LEVELS + 1];
    uint32_t padding_0[30];

    /* Written all the time, so each group has 128 bytes to itself. */
    uint32_t rover; /* the page at which the next run is tried */
    uint32_t padding_1[31];
    uint64_t failed_mallocs;
    uint64_t bad_frees;
    uint32_t failed_size; /* of one of the latest failures; 2^32 - 1 stands for any more */
    uint32_t padding_2[27];

    mc_heap_class_plan plans[MC_HEAP_LARGE];
} mc_heap_header;

typedef MC_GLOBAL mc_heap_header *mc_heap_ref;
typedef MC_GLOBAL uint32_t *mc_heap_words;

MC_HOT_FUNCTION mc_heap_words mc_heap_array(mc_heap_ref heap, uint32_t array)
{
    return (mc_heap_words)((MC_GLOBAL char *)heap + heap->arrays[array]);
}

MC_HOT_FUNCTION MC_GLOBAL char *mc_heap_page_address(mc_heap_ref heap, uint32_t page)
{
    return (MC_GLOBAL char *)heap + heap->first_page + (uint64_t)page * MC_HEAP_PAGE;
}

MC_HOT_FUNCTION bool mc_heap_accepts_this_code(mc_heap_ref heap)
{
    if (heap->layout == MC_HEAP_LAYOUT) return true;
    bool is_a_heap = heap->layout >> 16 == MC_HEAP_LAYOUT >> 16;
    if (is_a_heap) mc_atomic_store(&heap->refused_layout, MC_HEAP_LAYOUT);
    return false;
}

/* The offset of a request's last byte once it is aligned. Size 0 wraps to the largest value. */
MC_HOT_FUNCTION uint64_t mc_heap_last_byte(uint64_t size, uint32_t alignment_mask)
{
    return (size - 1) | alignment_mask;
}

/* Steps are powers of two, so a class's size is a multiple of any alignment that the request is. */
MC_HOT_FUNCTION uint32_t mc_heap_class_of(uint32_t last_byte)
{
    if (last_byte < 512) return last_byte / 16 + 1;
    uint32_t doubling = mc_highest_bit(last_byte) - 9,
             half_steps = (last_byte >> (doubling + 4)) - 32;
    return 33 + doubling * 17 + half_steps / 2 + (half_steps != 0);
}

MC_HOT_FUNCTION uint32_t mc_heap_class_size(uint32_t size_class)
{
    uint32_t doubling = (size_class - 33) / 17, steps = (size_class - 33) % 17;
    return size_class <= 32 ? size_class * 16 : (32 + mc_max_u32(2 * steps, 1)) << (doubling + 4);
}

MC_HOT_FUNCTION uint32_t mc_heap_pages_for(uint32_t bytes)
{
    return (bytes + MC_HEAP_PAGE - 1) / MC_HEAP_PAGE;
}

MC_HOT_FUNCTION uint32_t mc_heap_blocks_in(uint32_t pages, uint32_t size_class)
{
    return pages * MC_HEAP_PAGE / mc_heap_class_size(size_class);
}

/* A run's state is one word, so that one atomic both tests and changes it:
 *     class (7 bits, 0 where no run starts) | a slab's pages - 1 (5 bits) | count (20 bits)
 * count = blocks that are live or reserved + overshoot that its owners are about to take back.
 * Overshoot can land on any page's word, so the upper fields change only by adding and masking. It
 * stays below 2^20 as long as fewer work-items than that run at one time. */
#define MC_HEAP_COUNT_MASK 0xfffffu

MC_HOT_FUNCTION uint32_t mc_state_make(uint32_t size_class, uint32_t pages)
{
    return size_class << 25 | (pages - 1) << 20;
}

MC_HOT_FUNCTION uint32_t mc_state_class(uint32_t state)
{
    return state >> 25;
}

MC_HOT_FUNCTION bool mc_state_is_slab(uint32_t state)
{
    return mc_state_class(state) - 1 < MC_HEAP_LARGE - 1;
}

MC_HOT_FUNCTION uint32_t mc_state_pages(uint32_t state)
{
    return (state >> 20 & 31) + 1;
}

MC_HOT_FUNCTION uint32_t mc_state_count(uint32_t state)
{
    return state & MC_HEAP_COUNT_MASK;
}

MC_HOT_FUNCTION uint32_t mc_state_capacity(uint32_t state)
{
    return mc_heap_blocks_in(mc_state_pages(state), mc_state_class(state));
}

/* The blocks of `size_class` that the run has to give. */
MC_HOT_FUNCTION uint32_t mc_state_room(uint32_t state, uint32_t size_class)
{
    if (mc_state_class(state) != size_class) return 0;
    uint32_t capacity = mc_state_capacity(state);
    return capacity - mc_min_u32(capacity, mc_state_count(state));
}

/* What a slab is worth to a search. Crumbs are less than an eighth of it. */
enum { MC_ROOM_NONE, MC_ROOM_CRUMBS, MC_ROOM_AMPLE };

MC_HOT_FUNCTION uint32_t mc_state_worth(uint32_t state, uint32_t size_class)
{
    if (mc_state_class(state) != size_class) return MC_ROOM_NONE;
    uint32_t size = mc_heap_class_size(size_class), bytes = mc_state_pages(state) * MC_HEAP_PAGE;
    uint32_t used = mc_min_u32(mc_state_count(state), MC_HEAP_MAX_SLAB_BLOCKS) * size;
    if (used + size > bytes) return MC_ROOM_NONE;
    return used + bytes / 8 > bytes ? MC_ROOM_CRUMBS : MC_ROOM_AMPLE;
}

MC_HOT_FUNCTION mc_heap_words mc_heap_state(mc_heap_ref heap, uint32_t page)
{
    return mc_heap_array(heap, MC_HEAP_STATES) + page;
}

MC_HOT_FUNCTION mc_heap_words mc_heap_length(mc_heap_ref heap, uint32_t page)
{
    return mc_heap_array(heap, MC_HEAP_LENGTHS) + page / MC_HEAP_MIN_LARGE_PAGES;
}

MC_HOT_FUNCTION mc_heap_words mc_heap_slots(mc_heap_ref heap, uint32_t slab)
{
    return mc_heap_array(heap, MC_HEAP_SLOTS) + (uint64_t)slab * MC_HEAP_SLOT_WORDS_PER_PAGE;
}

/* As mc_lane_rank, but spares registers. */
MC_HOT_FUNCTION uint32_t mc_heap_rank(uint32_t lanes)
{
    return mc_popcount(lanes & ((1u << mc_port_lane_anew()) - 1));
}

/* A number that differs from caller to caller, and with `salt`. Its high bits are the best. */
MC_FUNCTION uint32_t mc_heap_random(uint32_t salt)
{
    uint32_t mixed = ((mc_port_worker() << 10) + mc_port_item() + salt * 0x632be5abu) * 0x9e3779b1u;
    return (mixed ^ mixed >> 15) * 0x85ebca6bu;
}

MC_HOT_FUNCTION uint32_t mc_heap_random_page(mc_heap_ref heap, uint32_t random)
{
    return (uint32_t)((uint64_t)random * heap->page_count >> 32);
}

#endif
