/* What the heap benchmark does with each request, in kernels and on host threads alike. Whoever
 * includes this defines the type `allocator`, and CALL(allocator, name, arguments). */
#ifndef BENCH_HEAP_CHORES_H
#define BENCH_HEAP_CHORES_H

#include "heap_chore.h"

MC_HOT_FUNCTION MC_GLOBAL uint32_t *with_word(MC_GLOBAL void *block, uint32_t word)
{
    if (block) *(MC_GLOBAL uint32_t *)block = word;
    return (MC_GLOBAL uint32_t *)block;
}

/* Gives the block that is to be freed later. */
MC_HOT_FUNCTION MC_GLOBAL uint32_t *do_chore(allocator from, uint32_t kind, uint32_t size,
                                             uint32_t word)
{
    if (kind == ZEROED) return with_word(CALL(from, calloc, 1, size), word);
    if (kind == ALIGNED) return with_word(CALL(from, aligned_alloc, 256, size), word);
    if (kind == GROWN) {
        MC_GLOBAL uint32_t *block = with_word(CALL(from, malloc, size / 4), word);
        block = with_word(CALL(from, realloc, block, size / 2), word);
        return with_word(CALL(from, realloc, block, size), word);
    }
    MC_GLOBAL uint32_t *block = with_word(CALL(from, malloc, size), word);
    if (kind != BRIEF) return block;
    CALL(from, free, block);
    return NULL;
}

/* Whose block item `i` of `count` frees. The golden section, rounded to a prime, scatters them. */
MC_HOT_FUNCTION size_t freed_by(uint32_t kind, size_t i, size_t count)
{
    return kind == SHUFFLED ? (size_t)((uint64_t)i * 2654435761u % count) : i;
}

#endif
