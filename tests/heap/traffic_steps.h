/* One work-item's random use of a heap. Kernels and plain threads run the same code. Payloads are
 * read and written without atomics. */
#ifndef TRAFFIC_STEPS_H
#define TRAFFIC_STEPS_H

#include <mc/kernel.h>

#include "traffic.h"

/* A block starts with its size and a stamp. Some later words, and the last, follow from those. */
enum { SIZE_WORD, STAMP_WORD, FIRST_PATTERN_WORD, PATTERN_STRIDE = 251 };

MC_FUNCTION uint32_t first_state(uint32_t seed)
{
    return (seed * 0x9e3779b9u ^ (uint32_t)mc_global_id()) * 0x2545f491u;
}

MC_FUNCTION uint32_t draw(uint32_t *state, uint32_t choices)
{
    *state = *state * 747796405u + 2891336453u;
    uint32_t mixed = (*state ^ *state >> 15) * 0x85ebca6bu;
    return (uint32_t)((uint64_t)mixed * choices >> 32);
}

MC_FUNCTION uint32_t draw_size(uint32_t *state, uint32_t least, uint32_t doublings)
{
    if (!doublings) return least;
    uint32_t size = least << draw(state, doublings);
    return size + draw(state, size);
}

MC_FUNCTION void expect(traffic_post *post, bool condition)
{
    if (!condition) mc_atomic_add(&post->wrong_blocks, 1);
}

MC_FUNCTION void stamp(uint32_t *block, uint32_t size, uint32_t mark)
{
    block[SIZE_WORD] = size;
    block[STAMP_WORD] = mark;
    for (uint32_t word = FIRST_PATTERN_WORD; word < size / 4; word += PATTERN_STRIDE)
        block[word] = mark + word;
    block[size / 4 - 1] = mark + size / 4 - 1;
}

/* Looks at the first `kept` bytes. */
MC_FUNCTION bool has_its_stamp(const uint32_t *block, uint32_t kept)
{
    uint32_t words = block[SIZE_WORD] / 4, mark = block[STAMP_WORD];
    for (uint32_t word = FIRST_PATTERN_WORD; word < mc_min_u32(words, kept / 4);
         word += PATTERN_STRIDE)
        if (block[word] != mark + word) return false;
    return words > kept / 4 || block[words - 1] == mark + words - 1;
}

MC_FUNCTION uint32_t *block_named(mc_heap_ref heap, uint32_t name)
{
    return name ? (uint32_t *)((char *)heap + (size_t)name * 16) : NULL;
}

/* Puts `block` into a mailbox, and gives what was there. The atomics order the payloads. */
MC_FUNCTION uint32_t *trade(mc_heap_ref heap, uint32_t *mailbox, const uint32_t *block)
{
    uint32_t name = block ? (uint32_t)(((uint64_t)block - (uint64_t)heap) / 16) : 0;
    return block_named(heap, mc_atomic_exchange(mailbox, name));
}

MC_FUNCTION void check_and_free(mc_heap_ref heap, traffic_post *post, uint32_t *block)
{
    if (block) {
        uint32_t size = block[SIZE_WORD];
        expect(post, size <= mc_heap_usable_size(heap, block) && has_its_stamp(block, size));
        block[STAMP_WORD] = 0; /* a write that the block's next owner must not race with */
    }
    mc_heap_free(heap, block);
}

typedef enum { MALLOC, CALLOC, ALIGNED, REALLOC, MISUSE, CALL_KINDS } call_kind;

/* `old` is for REALLOC. Gives a stamped block, which is `old` if that failed, or NULL. */
MC_FUNCTION uint32_t *obtain(mc_heap_ref heap, traffic_post *post, uint32_t call, uint32_t *old,
                             uint32_t size, uint32_t *state)
{
    uint32_t alignment = call == ALIGNED ? 16u << draw(state, 12) : 16;
    uint32_t *block;
    if (call == CALLOC)
        block = (uint32_t *)mc_heap_calloc(heap, 1, size);
    else if (call == ALIGNED)
        block = (uint32_t *)mc_heap_aligned_alloc(heap, alignment, size);
    else if (call == REALLOC)
        block = (uint32_t *)mc_heap_realloc(heap, old, size);
    else
        block = (uint32_t *)mc_heap_malloc(heap, size);
    if (!block) {
        mc_atomic_add(&post->failed_mallocs, 1);
        return old;
    }
    expect(post, (uint64_t)block % alignment == 0);
    if (call == CALLOC) expect(post, !block[SIZE_WORD] && !block[size / 4 - 1]);
    if (old) expect(post, has_its_stamp(block, size));
    stamp(block, size, *state);
    return block;
}

MC_FUNCTION void take_a_turn(mc_heap_ref heap, traffic_post *post, const traffic_plan *plan,
                             uint32_t *state)
{
    uint32_t call = plan->plain ? (uint32_t)MALLOC : draw(state, CALL_KINDS);
    uint32_t size = draw_size(state, plan->least, plan->doublings);
    uint32_t *mailbox = &post->mailboxes[draw(state, plan->mailboxes)];
    uint32_t *block = call == REALLOC ? trade(heap, mailbox, NULL) : NULL;
    if (call == REALLOC || draw(state, 4)) block = obtain(heap, post, call, block, size, state);
    if (call == MISUSE) {
        /* No block ever starts at either address, so these are refused whatever others do. */
        mc_heap_free(heap, block ? block + 2 : post->mailboxes);
        mc_atomic_add(&post->bad_frees, 1);
    }
    /* A block that is freed at once often empties its slab while others reserve there. */
    if (plan->mailboxes && draw(state, 3)) block = trade(heap, mailbox, block);
    check_and_free(heap, post, block);
}

#endif
