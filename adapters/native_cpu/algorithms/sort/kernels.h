/* The inner loops of the sorts, which exist once per vector path and size of word. */
#ifndef CPU_SORT_KERNELS_H
#define CPU_SORT_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "numbers.h"

#define SORT_LINE 64 /* of the caches */

/* Constant arguments shape these functions. Under a sanitizer that would only slow the build. */
#ifdef CPU_SANITIZED
#define SORT_INLINE static inline
#else
#define SORT_INLINE static inline __attribute__((always_inline))
#endif

/* Turns a key into its rank: an unsigned number that is equal for equal keys, and less for one that
 * comes earlier. rank = ((the key's bits ^ flip) >> shift) & mask, after a float's bits have been
 * made to ascend with its value. */
typedef struct {
    uint32_t key_size;
    uint32_t shift;
    uint64_t flip, mask;
    uint64_t infinity; /* the bits of a float's +inf; 0 for integers */
} sort_ranking;

/* What one reading of some keys tells. */
typedef struct {
    uint64_t least, greatest; /* ranks */
    bool ambiguous;           /* there is a -0 or a NaN, whose equals may have other bits */
} sort_survey;

/* A key's digit is (rank - base) >> shift. */
typedef struct {
    uint64_t base;
    uint32_t shift;
} sort_digit;

/* Each tag is an item's digit << index_bits | the low index_bits of its position. */
typedef struct {
    void *words;
    size_t count;
    uint32_t size; /* of one: 4 or 8 */
    uint32_t index_bits;
} sort_tags;

/* Keys that quicksort has yet to order. It compares them as signed words, by
 * key ^ flip ^ (key < 0 ? magnitude : 0), and all of those are within `low` to `high`. */
typedef struct {
    char *keys;
    size_t count;
    uint64_t flip, magnitude;
    int64_t low, high;
    uint32_t patience; /* how many more pivots may come from samples */
} sort_span;

typedef struct {
    bool (*is_sorted)(const sort_ranking *ranking, const void *keys, size_t count);
    sort_survey (*survey)(const sort_ranking *ranking, const void *keys, size_t count);
    void (*tag)(const sort_ranking *ranking, const void *keys, sort_digit digit,
                const sort_tags *tags);
    /* Gives the positions of at most SORT_FEW keys, in their stable order. */
    void (*order_few)(const sort_ranking *ranking, const void *keys, size_t count, uint32_t *order);
    /* The same for adjacent ranges, each sorted apart. `keys` are the first one's. None has more
     * than SORT_FEW keys, and all together at most SORT_BATCH. */
    void (*order_tiny)(const sort_ranking *ranking, const void *keys, const uint64_t *starts,
                       size_t ranges, uint32_t *order);
    /* For tags that fill a word: finds the next run of several with one digit, from `*first` on.
     * Gives its length, or 0 if there is none. */
    size_t (*find_ties)(const sort_tags *tags, size_t *first);

    /* The rest is for keys that fill a word, and NULL on a path without vectors. */
    void (*quicksort)(const sort_span *span);
    /* Gives a pivot with low <= pivot < high, or false if all keys are known to be equal. */
    bool (*choose_pivot)(sort_span *span, int64_t *pivot);
    /* Moves the keys up to the pivot before the others, and counts them. The span must have at
     * least SORT_LEAST_PARTITION keys, here and above. */
    size_t (*partition)(const sort_span *span, int64_t pivot);
    /* Adds to the counts of the kinds, an array with room for SORT_MAX_KINDS different keys. Stops
     * with false if a key is of none. */
    bool (*count_kinds)(const void *keys, size_t count, const void *kinds, size_t kind_count,
                        size_t *counts);
    void (*fill)(void *keys, size_t count, const void *key);
} sort_kernels;

#define SORT_LEAST_PARTITION 512
#define SORT_MAX_KINDS 32
#define SORT_FEW 16
#define SORT_BATCH 512

/* For keys of that size, on the vector path in use. */
const sort_kernels *sort_kernels_for(uint32_t key_size);

/* For each set of 8 lanes, a byte per lane: first those outside the set, then those in it. */
extern uint64_t sort_lane_orders[256];

static inline uint32_t sort_bit_length(uint64_t value)
{
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static inline sort_span sort_span_of(void *keys, size_t count, uint32_t key_size, uint64_t flip,
                                     uint64_t magnitude)
{
    int64_t high = INT64_MAX >> (64 - 8 * key_size);
    return (sort_span){keys, count, flip, magnitude, -high - 1, high, 2 * sort_bit_length(count)};
}

/* Cuts a partitioned span in two. It keeps the longer part, and the shorter is returned. */
static inline sort_span sort_span_cut(sort_span *span, size_t key_size, int64_t pivot, size_t front)
{
    sort_span other = *span;
    bool keeps_front = front > span->count / 2;
    sort_span *before = keeps_front ? span : &other, *after = keeps_front ? &other : span;
    before->count = front;
    before->high = pivot;
    after->keys += front * key_size;
    after->count -= front;
    after->low = pivot + 1;
    return other;
}

#endif
