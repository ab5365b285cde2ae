#include "algorithms.h"

static mc_map square(void)
{
    return mc_custom_map(mc_scalar(MC_U32), mc_scalar(MC_U32), "return x * x;", NULL);
}

static mc_status run_reduction_or_scan(const problem *work, mc_queue *queue)
{
    const mc_op sum = mc_sum(MC_U32);
    const mc_equality equal = mc_equal(MC_U32);
    const mc_scan_options by_key = {.keys = work->keys, .equality = equal};
    switch (work->kind) {
    case REDUCE:
        return mc_reduce(queue, sum, work->keys, work->n, work->results);
    case ARGMIN:
        return mc_argmin(queue, MC_U32, work->keys, work->n, work->results, work->results + 1);
    case SUM_OF_SQUARES:
        return mc_transform_reduce(queue, square(), sum, work->keys, work->n, work->results);
    case SEGMENTED_REDUCE:
        return mc_segmented_reduce(queue, sum, work->keys, work->n, work->offsets, work->segments,
                                   work->out);
    case REDUCE_BY_KEY:
        return mc_reduce_by_key(queue, equal, sum, work->keys, work->values, work->n, work->out,
                                work->out_values, work->results);
    case RUN_LENGTH_ENCODE:
        return mc_run_length_encode(queue, equal, work->keys, work->n, work->out,
                                    (uint64_t *)work->out_values, work->results);
    case INCLUSIVE_SCAN:
        return mc_inclusive_scan(queue, sum, work->keys, work->n, work->out);
    case EXCLUSIVE_SCAN_64:
        return mc_exclusive_scan(queue, mc_sum(MC_U64), work->keys, work->n, work->out);
    default:
        return mc_scan_with(queue, sum, &by_key, work->values, work->n, work->out);
    }
}

static mc_status run_sort(const problem *work, mc_queue *queue)
{
    const mc_order order = mc_ascending(key_bytes(work->kind) == 8 ? MC_U64 : MC_U32);
    switch (work->kind) {
    case SORT_PAIRS:
        return mc_sort_pairs(queue, order, work->out, work->out_values, 4, work->n);
    case MERGE_SORT:
        return mc_sort(queue, mc_custom_order(mc_scalar(MC_U32), "return a < b;"), work->out,
                       work->n);
    case SEGMENTED_SORT:
        return mc_segmented_sort(queue, order, work->out, NULL, 0, work->n, work->offsets,
                                 work->segments);
    default:
        return mc_sort(queue, order, work->out, work->n);
    }
}

mc_status ours_run(const problem *work, mc_queue *queue)
{
    const uint32_t *keys = work->keys, lower = 0, upper = UINT32_MAX;
    const size_t n = work->n;
    const mc_predicate odd = mc_custom_predicate(mc_scalar(MC_U32), "return x & 1;", NULL);
    const mc_predicate low =
        mc_custom_predicate(mc_scalar(MC_U32), "return x < 0x80000000u;", NULL);
    switch (work->kind) {
    case SELECT_FLAGGED:
        return mc_select_flagged(queue, 4, keys, work->flags, n, work->out, work->results);
    case SELECT_ODD:
        return mc_select_if(queue, odd, keys, n, work->out, work->results);
    case UNIQUE:
        return mc_unique(queue, mc_equal(MC_U32), keys, n, work->out, work->results);
    case PARTITION:
        return mc_partition_three_way(queue, odd, low, keys, n, work->out, work->results);
    case HISTOGRAM_EVEN:
        return mc_histogram_even(queue, MC_U32, keys, n, &lower, &upper, BINS, work->results);
    case HISTOGRAM_RANGE:
        return mc_histogram_range(queue, MC_U32, keys, n, work->host_edges, BINS, work->results);
    case ADJACENT_DIFFERENCE:
        return mc_adjacent_difference(queue, MC_U32, keys, n, work->out);
    case SQUARE:
        return mc_transform(queue, square(), keys, n, work->out);
    case COPY_BATCH:
        return mc_copy_batch(queue, work->copies, work->segments);
    case MERGE:
        return mc_merge(queue, mc_ascending(MC_U32), (mc_sequence){keys, NULL, n / 2},
                        (mc_sequence){keys + n / 8, NULL, n - n / 2}, 0, work->out, NULL);
    default:
        return IS_SORT(work->kind) ? run_sort(work, queue) : run_reduction_or_scan(work, queue);
    }
}
