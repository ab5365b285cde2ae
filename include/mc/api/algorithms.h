/* Device-wide algorithms: one call each, in queue order.
 *
 * - Arrays, results and counts are in memory that the device can reach, aligned for their element.
 *   Items given by a size alone need no alignment. An array of no items may be NULL.
 * - Scratch memory comes from the device's default pool. When it cannot be had, the call fails
 *   with MC_ERROR_OUT_OF_MEMORY and has written nothing.
 * - An output overlaps no input and no other output, or the call is refused. "In place" marks an
 *   output that may instead be exactly its input, when the two have elements of one size.
 * - An output whose length the call decides has room for `n` items, or is in a pool block that you
 *   know the result to fit. What lies after the result is left alone.
 * - Integer results are the same on every device. Float results repeat bit for bit on one device.
 * - They need MC_CAN_BUILD, or an image from mc_program_load that has them. On the native CPU a
 *   call with nothing given as source needs neither, except for mc_adjacent_transform and mc_merge.
 *
 * `offsets` holds `segments` + 1 positions that never fall and do not pass `n`. Segment s is the
 * items from offsets[s] up to offsets[s + 1]. Other offsets give unspecified results, but nothing
 * outside the arrays is touched. */
#ifndef MC_API_ALGORITHMS_H
#define MC_API_ALGORITHMS_H

#include "algorithms_operators.h"

/* Reductions, from left to right in any grouping. No items give the operator's identity. */

/* Combines the `n` items into one result at `out`. */
MC_API mc_status mc_reduce(mc_queue *queue, mc_op op, const void *in, size_t n, void *out);

/* Reduces what `map` makes of each item. `map.to` is the type that `op` takes. */
MC_API mc_status mc_transform_reduce(mc_queue *queue, mc_map map, mc_op op, const void *in,
                                     size_t n, void *out);

/* The first extreme item and its position, for mc_min(type) or mc_max(type). With no item but NaNs
 * they are the identity and `n`. Either result may be NULL. */
MC_API mc_status mc_find_extreme(mc_queue *queue, mc_op op, const void *in, size_t n, void *value,
                                 uint64_t *index);

/* The first least item and its position, as mc_find_extreme gives them. */
MC_INLINE mc_status mc_argmin(mc_queue *queue, mc_type type, const void *in, size_t n, void *value,
                              uint64_t *index)
{
    return mc_find_extreme(queue, mc_min(type), in, n, value, index);
}

/* The first greatest item and its position, as mc_find_extreme gives them. */
MC_INLINE mc_status mc_argmax(mc_queue *queue, mc_type type, const void *in, size_t n, void *value,
                              uint64_t *index)
{
    return mc_find_extreme(queue, mc_max(type), in, n, value, index);
}

/* One result for each segment. */
MC_API mc_status mc_segmented_reduce(mc_queue *queue, mc_op op, const void *in, size_t n,
                                     const uint64_t *offsets, size_t segments, void *out);

/* For each run of keys, its first key and its values' reduction. `count` gets the number of runs.
 * `out_keys` may be NULL. */
MC_API mc_status mc_reduce_by_key(mc_queue *queue, mc_equality equality, mc_op op, const void *keys,
                                  const void *values, size_t n, void *out_keys, void *out_values,
                                  uint64_t *count);

/* For each run, its first item and its length. `out` may be NULL. */
MC_API mc_status mc_run_length_encode(mc_queue *queue, mc_equality equality, const void *in,
                                      size_t n, void *out, uint64_t *lengths, uint64_t *count);

/* Scans, in place or not */

/* out[i] is the reduction of the items up to and including i. */
MC_API mc_status mc_inclusive_scan(mc_queue *queue, mc_op op, const void *in, size_t n, void *out);

/* out[i] is the reduction of the items before i, and so out[0] is the operator's identity. */
MC_API mc_status mc_exclusive_scan(mc_queue *queue, mc_op op, const void *in, size_t n, void *out);

/* The variants of a scan. Zero is the default for every field. */
typedef struct {
    bool exclusive;
    const void *initial; /* one result in host memory, which goes before the items of each run */
    const void *keys;    /* `n` keys; the scan starts afresh at each of their runs */
    mc_equality equality;
} mc_scan_options;

/* A scan with an initial value, by key, or both. */
MC_API mc_status mc_scan_with(mc_queue *queue, mc_op op, const mc_scan_options *options,
                              const void *in, size_t n, void *out);

/* Selection, in place or not, which keeps the items' order. `count` gets how many were kept. */

/* Keeps the items whose flag is not 0. */
MC_API mc_status mc_select_flagged(mc_queue *queue, size_t item_size, const void *in,
                                   const uint8_t *flags, size_t n, void *out, uint64_t *count);

/* Keeps the items that pass the predicate. */
MC_API mc_status mc_select_if(mc_queue *queue, mc_predicate predicate, const void *in, size_t n,
                              void *out, uint64_t *count);

/* Keeps the first key of each run, and its value. With a `value_size` of 0 there are no values. */
MC_API mc_status mc_unique_by_key(mc_queue *queue, mc_equality equality, const void *keys,
                                  const void *values, size_t value_size, size_t n, void *out_keys,
                                  void *out_values, uint64_t *count);

/* Keeps the first item of each run. */
MC_INLINE mc_status mc_unique(mc_queue *queue, mc_equality equality, const void *in, size_t n,
                              void *out, uint64_t *count)
{
    return mc_unique_by_key(queue, equality, in, NULL, 0, n, out, NULL, count);
}

/* Partitions, in place or not. `out` gets all `n` items: those that a selection would keep, then
 * the others. Each part keeps its order. */

/* Puts first the items whose flag is not 0. `count` gets how many they are. */
MC_API mc_status mc_partition_flagged(mc_queue *queue, size_t item_size, const void *in,
                                      const uint8_t *flags, size_t n, void *out, uint64_t *count);

/* Puts first the items that pass the predicate. `count` gets how many they are. */
MC_API mc_status mc_partition_if(mc_queue *queue, mc_predicate predicate, const void *in, size_t n,
                                 void *out, uint64_t *count);

/* The items that pass `first`, then those of the rest that pass `second`, then the others. The two
 * predicates have one element type. `counts` gets the lengths of the first two parts. */
MC_API mc_status mc_partition_three_way(mc_queue *queue, mc_predicate first, mc_predicate second,
                                        const void *in, size_t n, void *out, uint64_t *counts);

/* Histograms. They overwrite their counts, and skip NaNs and samples outside the bins. */

/* The most bins that a channel can have. */
#define MC_MAX_BINS 0x7fffffff

/* `bins` bins of equal width from `lower`, included, to `upper`, excluded: two values of `type` in
 * host memory. A sample x falls in bin (x - lower) * bins / (upper - lower), rounded down. That is
 * exact for integers; floats are computed as double, in which it must not overflow. */
MC_API mc_status mc_histogram_even(mc_queue *queue, mc_type type, const void *in, size_t n,
                                   const void *lower, const void *upper, size_t bins,
                                   uint64_t *counts);

/* One channel's bins: even ones, or with `edges` given ones. Bounds are in ordinary host memory. */
typedef struct {
    size_t bins; /* 0 skips the channel */
    const void *lower, *upper;
    const void *edges; /* bins + 1 values that never fall; bin b is edges[b] <= x < edges[b + 1] */
    uint64_t *counts;
} mc_bins;

/* The most channels that mc_histogram takes. */
#define MC_MAX_CHANNELS 16

/* `in` holds `n` pixels of `channel_count` samples each, and `channels` describes each channel. */
MC_API mc_status mc_histogram(mc_queue *queue, mc_type type, const void *in, size_t n,
                              const mc_bins *channels, size_t channel_count);

/* One channel with the bins + 1 given `edges`, as in mc_bins. */
MC_INLINE mc_status mc_histogram_range(mc_queue *queue, mc_type type, const void *in, size_t n,
                                       const void *edges, size_t bins, uint64_t *counts)
{
    mc_bins channel = {bins, NULL, NULL, edges, counts};
    return mc_histogram(queue, type, in, n, &channel, 1);
}

/* Item by item, in place or not */

/* out[i] is what `map` makes of in[i]. */
MC_API mc_status mc_transform(mc_queue *queue, mc_map map, const void *in, size_t n, void *out);

/* Which item is the neighbour: the one before, or the one after. */
typedef enum { MC_LEFT_NEIGHBOUR, MC_RIGHT_NEIGHBOUR } mc_neighbour;

/* Applies `body` to each item `a` and its neighbour `b`, and copies the item that has none. For a
 * scalar, a NULL body is a - b, which wraps for integers. */
MC_API mc_status mc_adjacent_transform(mc_queue *queue, mc_element element, const char *body,
                                       mc_neighbour neighbour, const void *in, size_t n, void *out);

/* out[i] is in[i] - in[i - 1], and out[0] is in[0]. */
MC_INLINE mc_status mc_adjacent_difference(mc_queue *queue, mc_type type, const void *in, size_t n,
                                           void *out)
{
    return mc_adjacent_transform(queue, mc_scalar(type), NULL, MC_LEFT_NEIGHBOUR, in, n, out);
}

/* Batched copy */

/* One copy of `size` bytes, between memory that the device can reach. */
typedef struct {
    void *to;
    const void *from;
    uint64_t size;
} mc_batched_copy;

/* Makes `count` copies of any sizes and alignments. The list is in device memory too, so it cannot
 * be checked: no destination may overlap a source, another destination or the list. */
MC_API mc_status mc_copy_batch(mc_queue *queue, const mc_batched_copy *copies, size_t count);

#endif
