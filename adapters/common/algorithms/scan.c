/* The portable scans, and the reductions by key, which are scans that keep each run's last state.
 */
#include "algorithms/fold.h"

extern const char kit_scan_kernels[], kit_by_key_kernels[];

static const kit_engine scanning = {"scan", {256, 19}, 1 << 17};
static const kit_engine scanning_by_key = {"by_key", {256, 18}, 1 << 17};

typedef enum { SCANS, REDUCES, COUNTS_ITEMS } keyed_task;

static mc_status begin_by_key(kit_fold *fold, kit_work *work, keyed_task task, mc_equality equality,
                              mc_op op, size_t n)
{
    mc_element count = kit_count_element(n);
    KIT_TRY(kit_fold_begin(fold, work, kit_by_key_kernels, &scanning_by_key, n,
                           kit_struct_bytes(kit_value_bytes(op), kit_element_size(count)),
                           kit_element_size(equality.element)));
    kit_recipe_element(&fold->recipe, "mc_count", count);
    kit_recipe_number(&fold->recipe, "MC_REDUCES", task != SCANS);
    kit_recipe_number(&fold->recipe, "MC_COUNTS_ITEMS", task == COUNTS_ITEMS);
    kit_recipe_number(&fold->recipe, "MC_KEYS_ARE_BITS",
                      !equality.body && !kit_type_is_float(equality.element.type));
    kit_fold_equality(fold, equality);
    return MC_OK;
}

mc_status kit_scan_mapped(kit_work *work, const kit_scan_job *job, const mc_map *map)
{
    const mc_scan_options *options = &job->options;
    kit_fold fold;
    KIT_TRY(options->keys ? begin_by_key(&fold, work, SCANS, options->equality, job->op, job->n)
                          : kit_fold_begin(&fold, work, kit_scan_kernels, &scanning, job->n,
                                           kit_value_bytes(job->op), 0));
    kit_fold_operator(&fold, job->op, map);
    KIT_TRY(kit_fold_seed(&fold, work, job->op, options->initial));
    fold.has_seed = options->exclusive || options->initial;
    fold.variant = options->exclusive;
    fold.in = job->in;
    fold.beside = options->keys;
    fold.out = job->out;
    return kit_fold_sweep(work, &fold);
}

static mc_status scan(kit_work *work, const kit_scan_job *job)
{
    return kit_scan_mapped(work, job, NULL);
}
KIT_PORTABLE(scan, scan)

static mc_status reduce_by_key(kit_work *work, const kit_reduce_by_key_job *job)
{
    kit_fold fold;
    KIT_TRY(begin_by_key(&fold, work, job->values ? REDUCES : COUNTS_ITEMS, job->equality, job->op,
                         job->n));
    kit_fold_operator(&fold, job->op, NULL);
    KIT_TRY(kit_fold_seed(&fold, work, job->op, NULL));
    fold.in = job->values;
    fold.beside = job->keys;
    fold.out = job->out_values;
    fold.out_beside = job->out_keys;
    fold.counts = job->count;
    return kit_fold_sweep(work, &fold);
}
KIT_PORTABLE(reduce_by_key, reduce_by_key)
