/* The portable reductions that have a known number of results. */
#include "algorithms/fold.h"

extern const char kit_reduce_kernels[], kit_extreme_kernels[], kit_segments_kernels[];

static const kit_engine reducing = {"reduce", {256, 16}, 1 << 17};
static const kit_engine walking = {"segmented_reduce", {128, 15}, 1 << 16};

static mc_status reduce(kit_work *work, const kit_reduce_job *job)
{
    kit_fold fold;
    KIT_TRY(kit_fold_begin(&fold, work, kit_reduce_kernels, &reducing, job->n,
                           kit_value_bytes(job->op), 0));
    kit_fold_operator(&fold, job->op, job->map);
    fold.in = job->in;
    fold.out = job->out;
    return kit_fold_total(work, &fold);
}
KIT_PORTABLE(reduce, reduce)

static mc_status find_extreme(kit_work *work, const kit_extreme_job *job)
{
    mc_element count = kit_count_element(job->n);
    kit_fold fold;
    KIT_TRY(kit_fold_begin(&fold, work, kit_extreme_kernels, &reducing, job->n,
                           kit_struct_bytes(kit_value_bytes(job->op), kit_element_size(count)), 0));
    kit_fold_operator(&fold, job->op, NULL);
    kit_recipe_element(&fold.recipe, "mc_count", count);
    fold.in = job->in;
    fold.out = job->value;
    fold.counts = job->index;
    return kit_fold_total(work, &fold);
}
KIT_PORTABLE(extreme, find_extreme)

static mc_status reduce_segments(kit_work *work, const kit_segmented_reduce_job *job)
{
    size_t value_bytes = kit_value_bytes(job->op);
    size_t head_bytes = kit_struct_bytes(kit_struct_bytes(value_bytes, 4), 16);
    kit_fold fold;
    KIT_TRY(kit_fold_begin(&fold, work, kit_segments_kernels, &walking, job->n, value_bytes, 0));
    kit_fold_operator(&fold, job->op, NULL);
    kit_recipe_element(&fold.recipe, "mc_count", mc_scalar(MC_U32));
    kit_recipe_number(&fold.recipe, "MC_HEAD_BYTES", head_bytes);
    KIT_TRY(kit_work_use(work, &fold.recipe));
    fold.in = job->in;
    fold.beside = job->offsets;
    fold.extent = job->segments;
    fold.out = job->out;

    kit_parts parts = kit_cut(work, job->n + job->segments);
    void *tails;
    KIT_TRY(kit_fold_seed(&fold, work, job->op, NULL));
    KIT_TRY(kit_work_scratch(work, parts.count, value_bytes, &tails));
    KIT_TRY(kit_work_scratch(work, parts.count, head_bytes, &fold.out_beside));
    KIT_TRY(kit_fold_launch(work, &fold, "mc_walk_parts", parts.count, tails, parts.items));
    return kit_fold_launch(work, &fold, "mc_join_heads", parts.count - 1, tails, parts.items);
}
KIT_PORTABLE(segmented_reduce, reduce_segments)
