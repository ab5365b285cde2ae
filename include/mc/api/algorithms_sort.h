/* Device-wide sorts, merge and top-k, under the rules of algorithms.h. All are stable, and move
 * keys and values bit for bit. Values have any size; with a `value_size` of 0 there are none. */
#ifndef MC_API_ALGORITHMS_SORT_H
#define MC_API_ALGORITHMS_SORT_H

#include "algorithms_operators.h"

/* Sorts in place: by radix for a built-in order, by merging for a custom one. */
MC_API mc_status mc_sort(mc_queue *queue, mc_order order, void *keys, size_t n);

/* As mc_sort, and each value moves with its key. */
MC_API mc_status mc_sort_pairs(mc_queue *queue, mc_order order, void *keys, void *values,
                               size_t value_size, size_t n);

/* Sorts each segment in place. Items outside the segments stay. */
MC_API mc_status mc_segmented_sort(mc_queue *queue, mc_order order, void *keys, void *values,
                                   size_t value_size, size_t n, const uint64_t *offsets,
                                   size_t segments);

/* `n` sorted keys and their values, for mc_merge. */
typedef struct {
    const void *keys;
    const void *values;
    size_t n;
} mc_sequence;

/* Merges two sorted sequences. Among equal keys, those of `first` come first. Unsorted input gives
 * unspecified results, but nothing outside the arrays is touched. */
MC_API mc_status mc_merge(mc_queue *queue, mc_order order, mc_sequence first, mc_sequence second,
                          size_t value_size, void *out_keys, void *out_values);

/* The first `k` items that a sort would give, in that order. `k` is at most `n`. */
MC_API mc_status mc_top_k(mc_queue *queue, mc_order order, const void *keys, const void *values,
                          size_t value_size, size_t n, size_t k, void *out_keys, void *out_values);

#endif
