/* The sort family's calls. */
#include "algorithms/calls/check.h"

/* Also gives the order the form that jobs have. */
static mc_status check_order(mc_order *order)
{
    KIT_TRY(kit_check_element(order->element));
    if (order->body)
        return order->descending || order->has_bit_range
                   ? kit_refuse("a custom order has no direction and no bit range")
                   : MC_OK;
    if (order->element.name) return kit_refuse("a custom element needs a custom order");
    uint32_t bits = 8 * kit_type_size(order->element.type);
    if (!order->has_bit_range) *order = mc_bit_range(*order, 0, bits);
    if (order->begin_bit > order->end_bit || order->end_bit > bits)
        return kit_refuse("bits %u to %u are no range in a key of %u bits", order->begin_bit,
                          order->end_bit, bits);
    order->has_bit_range = order->end_bit - order->begin_bit < bits;
    return MC_OK;
}

static bool all_keys_are_equal(mc_order order)
{
    return !order.body && order.begin_bit == order.end_bit;
}

static mc_status sort(mc_queue *queue, kit_sort_job job, bool segmented)
{
    KIT_TRY(check_order(&job.order));
    if (job.value_size == 0) job.values = NULL;
    KIT_CHECK_ARRAYS(queue, kit_items("keys", KIT_WRITTEN, job.keys, job.n, job.order.element),
                     kit_bytes("values", KIT_WRITTEN, job.values, job.n, job.value_size),
                     kit_offsets(job.offsets, job.segments));
    if (job.n < 2 || all_keys_are_equal(job.order) || (segmented && job.segments == 0))
        return MC_OK;
    return kit_run_sort(queue, &job);
}

mc_status kit_sort(mc_queue *queue, mc_order order, void *keys, size_t n)
{
    return kit_finish(sort(queue, (kit_sort_job){order, keys, .n = n}, false),
                      "mc_sort(keys=%p, n=%zu)", keys, n);
}

mc_status kit_sort_pairs(mc_queue *queue, mc_order order, void *keys, void *values,
                         size_t value_size, size_t n)
{
    const kit_sort_job job = {order, keys, values, value_size, n, NULL, 0};
    return kit_finish(sort(queue, job, false),
                      "mc_sort_pairs(keys=%p, values=%p, value_size=%zu, n=%zu)", keys, values,
                      value_size, n);
}

mc_status kit_segmented_sort(mc_queue *queue, mc_order order, void *keys, void *values,
                             size_t value_size, size_t n, const uint64_t *offsets, size_t segments)
{
    const kit_sort_job job = {order, keys, values, value_size, n, offsets, segments};
    return kit_finish(sort(queue, job, true),
                      "mc_segmented_sort(keys=%p, value_size=%zu, n=%zu, segments=%zu)", keys,
                      value_size, n, segments);
}

/* Copies a sequence to position `at` of the outputs. */
static mc_status copy_sequence(mc_queue *queue, mc_sequence from, size_t key_size,
                               size_t value_size, char *keys, char *values, size_t at)
{
    if (from.n == 0) return MC_OK;
    KIT_TRY(kit_copy(queue, keys + at * key_size, from.keys, from.n * key_size));
    if (value_size == 0) return MC_OK;
    return kit_copy(queue, values + at * value_size, from.values, from.n * value_size);
}

static mc_status merge(mc_queue *queue, kit_merge_job job)
{
    KIT_TRY(check_order(&job.order));
    if (job.value_size == 0) job.first.values = job.second.values = job.out_values = NULL;
    mc_element key = job.order.element;
    size_t n = job.first.n + job.second.n; /* if it wraps, one of the two is refused */
    KIT_CHECK_ARRAYS(
        queue, kit_items("first.keys", KIT_READ, job.first.keys, job.first.n, key),
        kit_items("second.keys", KIT_READ, job.second.keys, job.second.n, key),
        kit_bytes("first.values", KIT_READ, job.first.values, job.first.n, job.value_size),
        kit_bytes("second.values", KIT_READ, job.second.values, job.second.n, job.value_size),
        kit_items("out_keys", KIT_WRITTEN, job.out_keys, n, key),
        kit_bytes("out_values", KIT_WRITTEN, job.out_values, n, job.value_size));
    if (job.first.n && job.second.n && !all_keys_are_equal(job.order))
        return kit_run_merge(queue, &job);
    size_t size = kit_element_size(key);
    KIT_TRY(copy_sequence(queue, job.first, size, job.value_size, job.out_keys, job.out_values, 0));
    return copy_sequence(queue, job.second, size, job.value_size, job.out_keys, job.out_values,
                         job.first.n);
}

mc_status kit_merge(mc_queue *queue, mc_order order, mc_sequence first, mc_sequence second,
                    size_t value_size, void *out_keys, void *out_values)
{
    const kit_merge_job job = {order, first, second, value_size, out_keys, out_values};
    return kit_finish(merge(queue, job), "mc_merge(first.n=%zu, second.n=%zu, value_size=%zu)",
                      first.n, second.n, value_size);
}

static mc_status top_k(mc_queue *queue, kit_top_k_job job)
{
    KIT_TRY(check_order(&job.order));
    if (job.k > job.in.n) return kit_refuse("k is more than n");
    if (job.value_size == 0) job.in.values = job.out_values = NULL;
    mc_element key = job.order.element;
    KIT_CHECK_ARRAYS(queue, kit_items("keys", KIT_READ, job.in.keys, job.in.n, key),
                     kit_bytes("values", KIT_READ, job.in.values, job.in.n, job.value_size),
                     kit_items("out_keys", KIT_WRITTEN, job.out_keys, job.k, key),
                     kit_bytes("out_values", KIT_WRITTEN, job.out_values, job.k, job.value_size));
    if (job.k && !all_keys_are_equal(job.order)) return kit_run_top_k(queue, &job);
    job.in.n = job.k;
    return copy_sequence(queue, job.in, kit_element_size(key), job.value_size, job.out_keys,
                         job.out_values, 0);
}

mc_status kit_top_k(mc_queue *queue, mc_order order, const void *keys, const void *values,
                    size_t value_size, size_t n, size_t k, void *out_keys, void *out_values)
{
    const kit_top_k_job job = {order, {keys, values, n}, value_size, k, out_keys, out_values};
    return kit_finish(top_k(queue, job), "mc_top_k(keys=%p, value_size=%zu, n=%zu, k=%zu)", keys,
                      value_size, n, k);
}
