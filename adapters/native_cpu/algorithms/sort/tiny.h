/* Orders many tiny ranges at once. A key moves on by one place for each later key of its range that
 * goes before it, and back for each earlier one that goes after it. Those are found for a vector of
 * keys at a time, whatever ranges they belong to. */
#ifndef CPU_SORT_TINY_H
#define CPU_SORT_TINY_H

#include <string.h>

#include "ranks.h"

#define PADDED_BATCH (SORT_BATCH + SORT_FEW)

typedef unsigned_word rank_lanes __attribute__((vector_size(CPU_VECTOR_BYTES)));

typedef struct {
    unsigned_word ranks[SORT_FEW + PADDED_BATCH + SORT_FEW];  /* the first is at SORT_FEW */
    unsigned_word earlier[PADDED_BATCH], later[PADDED_BATCH]; /* keys in the same range */
    size_t longest;
} neighbourhood;

static inline rank_lanes lanes_at(const unsigned_word *words)
{
    rank_lanes lanes;
    memcpy(&lanes, words, sizeof lanes);
    return lanes;
}

/* Each range is written as if it were the longest, and the next one overwrites the rest. */
static void count_neighbours(neighbourhood *all, const uint64_t *starts, size_t ranges)
{
    all->longest = 0;
    for (size_t range = 0; range < ranges; range++) {
        size_t first = starts[range] - starts[0], length = starts[range + 1] - starts[range];
        all->longest = kit_larger(all->longest, length);
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
        for (unsigned_word i = 0; i < SORT_FEW; i++) {
            all->earlier[first + i] = i;
            all->later[first + i] = (unsigned_word)length - 1 - i;
        }
    }
    size_t count = starts[ranges] - starts[0];
    memset(all->earlier + count, 0, sizeof(rank_lanes));
    memset(all->later + count, 0, sizeof(rank_lanes));
}

/* A comparison gives -1 where it holds. */
static inline rank_lanes moves_from(const neighbourhood *all, size_t first)
{
    const unsigned_word *ranks = all->ranks + SORT_FEW + first;
    rank_lanes own = lanes_at(ranks), moves = {0};
    rank_lanes earlier = lanes_at(all->earlier + first), later = lanes_at(all->later + first);
    for (unsigned_word distance = 1; distance < all->longest; distance++) {
        moves -= (rank_lanes)((distance <= later) & (lanes_at(ranks + distance) < own));
        moves += (rank_lanes)((distance <= earlier) & (own < lanes_at(ranks - distance)));
    }
    return moves;
}

static void order_tiny(const sort_ranking *ranking, const void *keys, const uint64_t *starts,
                       size_t ranges, uint32_t *order)
{
    size_t count = starts[ranges] - starts[0];
    neighbourhood all;
    unsigned_word *ranks = all.ranks + SORT_FEW, moves[PADDED_BATCH];
    memset(all.ranks, 0, SORT_FEW * sizeof *ranks);
    tag(ranking, keys, (sort_digit){0}, &(sort_tags){ranks, count, sizeof *ranks, 0});
    memset(ranks + count, 0, 2 * SORT_FEW * sizeof *ranks);
    count_neighbours(&all, starts, ranges);
    for (size_t first = 0; first < count; first += sizeof(rank_lanes) / sizeof *ranks) {
        rank_lanes found = moves_from(&all, first);
        memcpy(moves + first, &found, sizeof found);
    }
    for (uint32_t i = 0; i < count; i++)
        order[(uint32_t)(i + moves[i])] = i;
}

#endif
