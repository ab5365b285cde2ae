/* Quicksort on one thread, in place, a vector at a time. It is not stable, so it only gets keys
 * whose equals have the same bits. */
#ifndef CPU_SORT_QUICKSORT_H
#define CPU_SORT_QUICKSORT_H

#include "network.h"

#define BLOCK_VECTORS 8
#define BLOCK_KEYS ((size_t)BLOCK_VECTORS * LANES)
#define WIDE_SAMPLE_FROM (32 * NETWORK_KEYS)
#define PREFETCH_KEYS (4 * BLOCK_KEYS)

_Static_assert(2 * BLOCK_KEYS <= NETWORK_KEYS && NETWORK_KEYS < SORT_LEAST_PARTITION,
               "a partition sets two blocks aside");

/* Keys up to the pivot have been written below `front`, and the others from `back` up. */
typedef struct {
    coding code;
    vector pivot;
    word *front, *back;
} divider;

/* Whole stores are much faster than masked ones. They spoil a vector's length at both ends, so the
 * room between those is one vector exactly, or at least two. */
SORT_INLINE void divide(divider *state, vector keys, size_t count)
{
    unsigned above = lanes_above(encode(state->code, keys), state->pivot);
    if (count < LANES) above &= (1U << count * MASK_BITS_PER_LANE) - 1;
    keys = set_apart(keys, above);
    store(state->front, keys);
    store(state->back - LANES, keys);
    size_t moved_back = (size_t)__builtin_popcountll(above) / MASK_BITS_PER_LANE;
    state->front += count - moved_back;
    state->back -= moved_back;
}

SORT_INLINE void load_block(vector *block, const word *from)
{
    UNROLLED
    for (int i = 0; i < BLOCK_VECTORS; i++)
        block[i] = load(from + i * LANES);
}

SORT_INLINE void divide_block(divider *state, const vector *block)
{
    UNROLLED
    for (int i = 0; i < BLOCK_VECTORS; i++)
        divide(state, block[i], LANES);
}

SORT_INLINE void prefetch_block(const word *from)
{
    UNROLLED
    for (size_t i = 0; i < BLOCK_KEYS; i += SORT_LINE / sizeof(word))
        __builtin_prefetch(from + i);
}

/* A block from each end is set aside, which leaves two blocks of room for writing. The next block
 * comes from the end with less room, and then both ends have enough for all of it. */
static size_t partition(const sort_span *span, int64_t pivot)
{
    word *keys = (word *)span->keys;
    divider state = {coding_of(span), broadcast((word)pivot), keys, keys + span->count};
    const word *next = keys + BLOCK_KEYS, *end = state.back - BLOCK_KEYS;
    vector first[BLOCK_VECTORS], last[BLOCK_VECTORS], block[BLOCK_VECTORS];
    load_block(first, keys);
    load_block(last, end);

    divide(&state, load(next), span->count % LANES);
    for (next += span->count % LANES; (size_t)(end - next) % BLOCK_KEYS; next += LANES)
        divide(&state, load(next), LANES);
    while (next != end) {
        bool far_apart = (size_t)(end - next) > 2 * PREFETCH_KEYS;
        if ((size_t)(next - state.front) <= BLOCK_KEYS) {
            load_block(block, next);
            next += BLOCK_KEYS;
            if (far_apart) prefetch_block(next + PREFETCH_KEYS);
        } else {
            end -= BLOCK_KEYS;
            load_block(block, end);
            if (far_apart) prefetch_block(end - PREFETCH_KEYS);
        }
        divide_block(&state, block);
    }
    divide_block(&state, first);
    divide_block(&state, last);
    return (size_t)(state.front - keys);
}

static void tighten_bounds(sort_span *span)
{
    coding code = coding_of(span);
    const word *keys = (const word *)span->keys, *last = keys + span->count - LANES;
    vector low = encode(code, load(last)), high = low;
    for (; keys < last; keys += LANES) {
        low = lesser(low, encode(code, load(keys)));
        high = greater(high, encode(code, load(keys)));
    }
    span->low = sort_lanes(low)[0];
    span->high = sort_lanes(high)[LANES - 1];
}

SORT_INLINE vector median_of_three(const sort_span *span, size_t start, size_t stride)
{
    coding code = coding_of(span);
    const word *keys = (const word *)span->keys + start;
    vector first = encode(code, load(keys)), second = encode(code, load(keys + stride));
    order_rows(&first, &second);
    return greater(first, lesser(second, encode(code, load(keys + 2 * stride))));
}

/* Writes sorted words, and counts them. */
SORT_INLINE size_t take_sample(const sort_span *span, word *sample)
{
    size_t third = span->count / 3;
    if (span->count < WIDE_SAMPLE_FROM) {
        store(sample, sort_lanes(median_of_three(span, (third - LANES) / 2, third)));
        return LANES;
    }
    size_t stride = third / MAX_ROWS;
    for (size_t i = 0; i < MAX_ROWS; i++)
        store(sample + i * LANES, median_of_three(span, i * stride, third));
    sort_by_network(&(sort_span){.keys = (char *)sample, .count = NETWORK_KEYS});
    return NETWORK_KEYS;
}

/* Once samples have misled too often, the pivot halves the bounds instead. No input can make that
 * take more rounds than a word has bits. */
SORT_INLINE bool choose_pivot(sort_span *span, int64_t *pivot)
{
    if (span->low == span->high) return false;
    if (span->patience == 0) {
        *pivot = span->low + (int64_t)(((uint64_t)span->high - (uint64_t)span->low) / 2);
        return true;
    }
    span->patience--;
    word sample[NETWORK_KEYS];
    size_t count = take_sample(span, sample), middle = count / 2 - 1;
    word median = sample[middle];
    if (sample[0] == sample[count - 1]) tighten_bounds(span);
    if (span->low == span->high) return false;
    /* The median's equals go to the side where they upset the balance less. */
    size_t reach = 1;
    while (reach <= middle && sample[middle + reach] == median && sample[middle - reach] == median)
        reach++;
    bool equals_go_back = reach <= middle && sample[middle + reach] == median;
    *pivot = median - (int64_t)(median == span->high || (equals_go_back && median > span->low));
    return true;
}

static void cut_and_sort(sort_span span)
{
    for (int64_t pivot; span.count > NETWORK_KEYS;) {
        if (!choose_pivot(&span, &pivot)) return;
        cut_and_sort(sort_span_cut(&span, sizeof(word), pivot, partition(&span, pivot)));
    }
    sort_by_network(&span);
}

/* A copy of a span that was just written would wait for all earlier stores, and so short sorts
 * could not overlap. */
static void quicksort(const sort_span *span)
{
    if (span->count > NETWORK_KEYS)
        cut_and_sort(*span);
    else
        sort_by_network(span);
}

#endif
