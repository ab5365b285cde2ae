/* The calls that reduce and scan. */
#include "algorithms/calls/check.h"

static mc_status fill_identity(mc_queue *queue, mc_op op, void *out, size_t count)
{
    char identity[MC_MAX_ELEMENT_BYTES];
    kit_op_identity(op, identity);
    size_t size = kit_element_size(op.element);
    return kit_fill(queue, out, identity, size, count * size);
}

static mc_status reduce(mc_queue *queue, const kit_reduce_job *job)
{
    KIT_TRY(kit_check_op(&job->op));
    mc_element item = kit_op_input(job->op);
    if (job->map) {
        KIT_TRY(kit_check_map(*job->map));
        if (!kit_same_element(job->map->to, item))
            return kit_refuse("the map does not give the type that the operator takes");
        item = job->map->from;
    }
    KIT_CHECK_ARRAYS(queue, kit_items("in", KIT_READ, job->in, job->n, item),
                     kit_items("out", KIT_WRITTEN, job->out, 1, job->op.element));
    return job->n ? kit_run_reduce(queue, job) : fill_identity(queue, job->op, job->out, 1);
}

mc_status kit_reduce(mc_queue *queue, mc_op op, const void *in, size_t n, void *out)
{
    return kit_finish(reduce(queue, &(kit_reduce_job){op, NULL, in, n, out}),
                      "mc_reduce(in=%p, n=%zu, out=%p)", in, n, out);
}

mc_status kit_transform_reduce(mc_queue *queue, mc_map map, mc_op op, const void *in, size_t n,
                               void *out)
{
    return kit_finish(reduce(queue, &(kit_reduce_job){op, &map, in, n, out}),
                      "mc_transform_reduce(in=%p, n=%zu, out=%p)", in, n, out);
}

static mc_status find_extreme(mc_queue *queue, const kit_extreme_job *job)
{
    mc_op op = job->op;
    KIT_TRY(kit_check_op(&op));
    if ((op.kind != MC_OP_MIN && op.kind != MC_OP_MAX) || op.input != op.element.type)
        return kit_refuse("the operator must be a plain mc_min or mc_max");
    if (!job->value && !job->index) return kit_refuse("value and index are both NULL");
    KIT_CHECK_ARRAYS(queue, kit_items("in", KIT_READ, job->in, job->n, op.element),
                     kit_items("value", KIT_WRITTEN, job->value, job->value != NULL, op.element),
                     kit_counts("index", KIT_WRITTEN, job->index, job->index != NULL));
    if (job->n) return kit_run_extreme(queue, job);
    KIT_TRY(fill_identity(queue, op, job->value, job->value != NULL));
    return kit_set_counts(queue, job->index, job->index != NULL, 0);
}

mc_status kit_find_extreme(mc_queue *queue, mc_op op, const void *in, size_t n, void *value,
                           uint64_t *index)
{
    return kit_finish(find_extreme(queue, &(kit_extreme_job){op, in, n, value, index}),
                      "mc_find_extreme(in=%p, n=%zu)", in, n);
}

static mc_status segmented_reduce(mc_queue *queue, const kit_segmented_reduce_job *job)
{
    KIT_TRY(kit_check_op(&job->op));
    KIT_CHECK_ARRAYS(queue, kit_items("in", KIT_READ, job->in, job->n, kit_op_input(job->op)),
                     kit_offsets(job->offsets, job->segments),
                     kit_items("out", KIT_WRITTEN, job->out, job->segments, job->op.element));
    if (job->n && job->segments) return kit_run_segmented_reduce(queue, job);
    return fill_identity(queue, job->op, job->out, job->segments);
}

mc_status kit_segmented_reduce(mc_queue *queue, mc_op op, const void *in, size_t n,
                               const uint64_t *offsets, size_t segments, void *out)
{
    const kit_segmented_reduce_job job = {op, in, n, offsets, segments, out};
    return kit_finish(segmented_reduce(queue, &job),
                      "mc_segmented_reduce(in=%p, n=%zu, segments=%zu, out=%p)", in, n, segments,
                      out);
}

static mc_status reduce_runs(mc_queue *queue, const kit_reduce_by_key_job *job, bool lengths)
{
    KIT_TRY(kit_check_equality(job->equality));
    KIT_TRY(kit_check_op(&job->op));
    mc_element key = job->equality.element;
    size_t n = job->n;
    KIT_CHECK_ARRAYS(
        queue, kit_items(lengths ? "in" : "keys", KIT_READ, job->keys, n, key),
        kit_items("values", KIT_READ, job->values, lengths ? 0 : n, kit_op_input(job->op)),
        kit_items(lengths ? "out" : "out_keys", KIT_FILLED, job->out_keys, job->out_keys ? n : 0,
                  key),
        kit_items(lengths ? "lengths" : "out_values", KIT_FILLED, job->out_values, n,
                  job->op.element),
        kit_counts("count", KIT_WRITTEN, job->count, 1));
    return n ? kit_run_reduce_by_key(queue, job) : kit_set_counts(queue, job->count, 1, 0);
}

mc_status kit_reduce_by_key(mc_queue *queue, mc_equality equality, mc_op op, const void *keys,
                            const void *values, size_t n, void *out_keys, void *out_values,
                            uint64_t *count)
{
    const kit_reduce_by_key_job job = {equality, op, keys, values, n, out_keys, out_values, count};
    return kit_finish(reduce_runs(queue, &job, false),
                      "mc_reduce_by_key(keys=%p, values=%p, n=%zu)", keys, values, n);
}

mc_status kit_run_length_encode(mc_queue *queue, mc_equality equality, const void *in, size_t n,
                                void *out, uint64_t *lengths, uint64_t *count)
{
    const kit_reduce_by_key_job job = {equality, mc_sum(MC_U64), in, NULL, n, out, lengths, count};
    return kit_finish(reduce_runs(queue, &job, true), "mc_run_length_encode(in=%p, n=%zu)", in, n);
}

static mc_status scan(mc_queue *queue, mc_op op, const mc_scan_options *options, const void *in,
                      size_t n, void *out)
{
    KIT_REQUIRE(options);
    KIT_TRY(kit_check_op(&op));
    kit_array keys = {0};
    if (options->keys) {
        KIT_TRY(kit_check_equality(options->equality));
        keys = kit_items("keys", KIT_READ, options->keys, n, options->equality.element);
    }
    KIT_CHECK_ARRAYS(queue, kit_items("in", KIT_READ, in, n, kit_op_input(op)), keys,
                     kit_in_place(kit_items("out", KIT_WRITTEN, out, n, op.element), "in"));
    return n ? kit_run_scan(queue, &(kit_scan_job){op, *options, in, n, out}) : MC_OK;
}

mc_status kit_inclusive_scan(mc_queue *queue, mc_op op, const void *in, size_t n, void *out)
{
    return kit_finish(scan(queue, op, &(mc_scan_options){.exclusive = false}, in, n, out),
                      "mc_inclusive_scan(in=%p, n=%zu, out=%p)", in, n, out);
}

mc_status kit_exclusive_scan(mc_queue *queue, mc_op op, const void *in, size_t n, void *out)
{
    return kit_finish(scan(queue, op, &(mc_scan_options){.exclusive = true}, in, n, out),
                      "mc_exclusive_scan(in=%p, n=%zu, out=%p)", in, n, out);
}

mc_status kit_scan_with(mc_queue *queue, mc_op op, const mc_scan_options *options, const void *in,
                        size_t n, void *out)
{
    return kit_finish(scan(queue, op, options, in, n, out), "mc_scan_with(in=%p, n=%zu, out=%p)",
                      in, n, out);
}
