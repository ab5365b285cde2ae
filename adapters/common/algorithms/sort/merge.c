/* The sort for custom orders, and the merge, which is one of its rounds. */
#include "algorithms/sort/plan.h"

extern const char kit_sort_merge_kernels[];

static const kit_engine merge_engine = {"merge_sort", {256, 17}, 1 << 13};

/* Pairs of runs, as sort_merge.kernel.h describes them. */
typedef struct {
    mc_sequence left, right; /* left.n is the length of a left run */
    kit_sort_arrays out;
    size_t n;
    uint32_t span_bits;
} merge_round;

static size_t count_tiles(const kit_work *work, size_t n)
{
    return kit_divide_up(n, kit_tile_items(work->shape));
}

/* While all groups run at once, a search in each takes no longer than a kernel for them all. */
static mc_status take_splits(kit_work *work, size_t n, uint64_t **splits)
{
    size_t tiles = count_tiles(work, n);
    bool worthwhile = work->shape.group_size > 1 && tiles > kit_sort_busy_groups(work) / 2;
    return kit_work_scratch(work, worthwhile ? tiles : 0, sizeof **splits, splits);
}

static mc_status run_round(kit_work *work, uint64_t *splits, merge_round round)
{
    size_t tiles = count_tiles(work, round.n);
    if (splits)
        KIT_TRY(KIT_RUN(work, "mc_split_tiles", kit_divide_up(tiles, work->shape.group_size),
                        splits, round.left.keys, round.right.keys, round.n, round.left.n,
                        round.span_bits));
    return KIT_RUN(work, "mc_merge_tiles", tiles, splits, round.left.keys, round.left.values,
                   round.right.keys, round.right.values, round.out.keys, round.out.values, round.n,
                   round.left.n, round.span_bits);
}

static mc_sequence second_run(const kit_sort_job *job, kit_sort_arrays from, size_t run)
{
    return (mc_sequence){(char *)from.keys + run * kit_element_size(job->order.element),
                         from.values ? (char *)from.values + run * job->value_size : NULL, run};
}

mc_status kit_merge_sort(kit_work *work, const kit_sort_job *job)
{
    KIT_TRY(
        kit_sort_use_merging(work, kit_sort_merge_kernels, &merge_engine, kit_sort_types_of(job)));
    uint32_t rounds = kit_sort_rounds(work, job->n);
    kit_sort_arrays arrays[2] = {{job->keys, job->values}, {job->keys, job->values}};
    if (rounds || work->shape.group_size == 1) KIT_TRY(kit_sort_spare(work, job, &arrays[1]));
    uint64_t *splits;
    KIT_TRY(take_splits(work, job->n, &splits));

    /* The tiles go where the last round then ends in the user's arrays. */
    KIT_TRY(KIT_RUN(work, "mc_sort_tiles", count_tiles(work, job->n), job->keys, job->values,
                    arrays[1].keys, arrays[1].values, job->n, rounds % 2));
    for (uint32_t round = 0; round < rounds; round++) {
        size_t run = kit_tile_items(work->shape) << round;
        kit_sort_arrays from = arrays[(rounds - round) % 2], to = arrays[(rounds - round - 1) % 2];
        mc_sequence left = {from.keys, from.values, run};
        KIT_TRY(run_round(work, splits,
                          (merge_round){left, second_run(job, from, run), to, job->n, round + 1}));
    }
    return MC_OK;
}

mc_status kit_merge_sequences(kit_work *work, const kit_merge_job *job)
{
    kit_sort_types types = {job->order, job->value_size, kit_merge_value_addresses(job)};
    KIT_TRY(kit_sort_use_merging(work, kit_sort_merge_kernels, &merge_engine, types));
    size_t n = job->first.n + job->second.n;
    uint64_t *splits;
    KIT_TRY(take_splits(work, n, &splits));
    kit_sort_arrays out = {job->out_keys, job->out_values};
    return run_round(work, splits,
                     (merge_round){job->first, job->second, out, n, kit_sort_rounds(work, n)});
}
