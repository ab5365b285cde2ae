/* The calls that select and partition. */
#include "algorithms/calls/check.h"

/* `in` describes the items, and `out` is the name of their output. */
static mc_status select_items(mc_queue *queue, kit_select_job *job, kit_array in, const char *out)
{
    size_t n = job->n, counts = job->parts == 3 ? 2 : 1;
    job->item_size = in.item_size;
    KIT_CHECK_ARRAYS(
        queue, in,
        {out, job->parts == 1 ? KIT_FILLED : KIT_WRITTEN, job->out, n, in.item_size, in.alignment,
         in.name},
        kit_bytes("flags", KIT_READ, job->flags, n, job->by == KIT_BY_FLAGS),
        kit_bytes("values", KIT_READ, job->values, n, job->value_size),
        kit_in_place(kit_bytes("out_values", KIT_FILLED, job->out_values, n, job->value_size),
                     "values"),
        kit_counts(counts == 2 ? "counts" : "count", KIT_WRITTEN, job->counts, counts));
    return n ? kit_run_select(queue, job) : kit_set_counts(queue, job->counts, counts, 0);
}

static mc_status by_flags(mc_queue *queue, unsigned parts, size_t item_size, const void *in,
                          const uint8_t *flags, size_t n, void *out, uint64_t *count)
{
    if (item_size == 0) return kit_refuse("item_size is 0");
    kit_select_job job = {KIT_BY_FLAGS, parts,      flags,          .in = in,
                          .n = n,       .out = out, .counts = count};
    return select_items(queue, &job, kit_bytes("in", KIT_READ, in, n, item_size), "out");
}

mc_status kit_select_flagged(mc_queue *queue, size_t item_size, const void *in,
                             const uint8_t *flags, size_t n, void *out, uint64_t *count)
{
    return kit_finish(by_flags(queue, 1, item_size, in, flags, n, out, count),
                      "mc_select_flagged(item_size=%zu, in=%p, n=%zu, out=%p)", item_size, in, n,
                      out);
}

mc_status kit_partition_flagged(mc_queue *queue, size_t item_size, const void *in,
                                const uint8_t *flags, size_t n, void *out, uint64_t *count)
{
    return kit_finish(by_flags(queue, 2, item_size, in, flags, n, out, count),
                      "mc_partition_flagged(item_size=%zu, in=%p, n=%zu, out=%p)", item_size, in, n,
                      out);
}

static mc_status check_predicate(mc_predicate predicate)
{
    KIT_REQUIRE(predicate.body);
    return kit_check_element(predicate.element);
}

static mc_status by_predicates(mc_queue *queue, unsigned parts, mc_predicate first,
                               mc_predicate second, const void *in, size_t n, void *out,
                               uint64_t *counts)
{
    KIT_TRY(check_predicate(first));
    KIT_TRY(check_predicate(second));
    if (!kit_same_element(first.element, second.element))
        return kit_refuse("the two predicates take different elements");
    kit_select_job job = {KIT_BY_PREDICATE, parts,  .predicates = {first, second},
                          .in = in,         .n = n, .out = out,
                          .counts = counts};
    return select_items(queue, &job, kit_items("in", KIT_READ, in, n, first.element), "out");
}

mc_status kit_select_if(mc_queue *queue, mc_predicate predicate, const void *in, size_t n,
                        void *out, uint64_t *count)
{
    return kit_finish(by_predicates(queue, 1, predicate, predicate, in, n, out, count),
                      "mc_select_if(in=%p, n=%zu, out=%p)", in, n, out);
}

mc_status kit_partition_if(mc_queue *queue, mc_predicate predicate, const void *in, size_t n,
                           void *out, uint64_t *count)
{
    return kit_finish(by_predicates(queue, 2, predicate, predicate, in, n, out, count),
                      "mc_partition_if(in=%p, n=%zu, out=%p)", in, n, out);
}

mc_status kit_partition_three_way(mc_queue *queue, mc_predicate first, mc_predicate second,
                                  const void *in, size_t n, void *out, uint64_t *counts)
{
    return kit_finish(by_predicates(queue, 3, first, second, in, n, out, counts),
                      "mc_partition_three_way(in=%p, n=%zu, out=%p)", in, n, out);
}

static mc_status by_runs(mc_queue *queue, kit_select_job *job)
{
    KIT_TRY(kit_check_equality(job->equality));
    kit_array keys = kit_items("keys", KIT_READ, job->in, job->n, job->equality.element);
    return select_items(queue, job, keys, "out_keys");
}

mc_status kit_unique_by_key(mc_queue *queue, mc_equality equality, const void *keys,
                            const void *values, size_t value_size, size_t n, void *out_keys,
                            void *out_values, uint64_t *count)
{
    kit_select_job job = {.by = KIT_BY_RUN,
                          .parts = 1,
                          .equality = equality,
                          .in = keys,
                          .n = n,
                          .out = out_keys,
                          .value_size = value_size,
                          .values = value_size ? values : NULL,
                          .out_values = value_size ? out_values : NULL,
                          .counts = count};
    return kit_finish(by_runs(queue, &job), "mc_unique_by_key(keys=%p, value_size=%zu, n=%zu)",
                      keys, value_size, n);
}
