/* The portable selections and partitions. kernels/select.kernel.h explains keys and cargo. */
#include "algorithms/select.h"

#include "algorithms/fold.h"

extern const char kit_select_kernels[];

static const kit_engine selecting = {"select", {256, 15}, 1 << 17};

typedef struct {
    const void *from;
    void *to;
    size_t size; /* of an item; 0 for no array */
} moved_array;

static mc_element word_of(moved_array array)
{
    size_t word = kit_word_size(array.size | (uintptr_t)array.from | (uintptr_t)array.to);
    return mc_scalar(kit_unsigned_type(word));
}

static void add_selector(kit_fold *fold, const kit_select_job *job, moved_array keys)
{
    kit_recipe *recipe = &fold->recipe;
    if (job->by == KIT_BY_RUN) {
        kit_fold_equality(fold, job->equality);
    } else if (job->by == KIT_BY_FLAGS) {
        kit_recipe_element(recipe, "mc_key", word_of(keys));
        fold->data = job->flags;
    } else {
        kit_recipe_element(recipe, "mc_key", job->predicates[0].element);
        kit_recipe_function(recipe, "bool mc_is_first" KIT_BODY_PARAMETERS("mc_key"),
                            job->predicates[0].body);
        fold->data = job->predicates[0].data;
    }
    if (job->parts < 3) return;
    kit_recipe_element(recipe, "mc_second_key", job->predicates[1].element);
    kit_recipe_function(recipe, "bool mc_is_second" KIT_BODY_PARAMETERS("mc_key"),
                        job->predicates[1].body);
    fold->beside = job->predicates[1].data;
}

static void add_cargo(kit_fold *fold, moved_array cargo)
{
    kit_recipe_number(&fold->recipe, "MC_HAS_CARGO", cargo.size != 0);
    if (cargo.size == 0) return;
    kit_recipe_element(&fold->recipe, "mc_word", word_of(cargo));
    fold->beside = cargo.from;
    fold->out_beside = cargo.to;
    fold->extent = cargo.size / kit_element_size(word_of(cargo));
}

static mc_status begin(kit_fold *fold, kit_work *work, const kit_select_job *job)
{
    moved_array keys = {job->in, job->out, job->item_size};
    moved_array cargo = {job->values, job->out_values, job->value_size};
    if (job->by == KIT_BY_FLAGS && kit_element_size(word_of(keys)) < keys.size) {
        cargo = keys;
        keys = (moved_array){0};
    }
    mc_element count = kit_count_element(job->n);
    KIT_TRY(kit_fold_begin(fold, work, kit_select_kernels, &selecting, job->n,
                           kit_element_size(count) * (job->parts == 3 ? 2 : 1), keys.size));
    kit_recipe_element(&fold->recipe, "mc_count", count);
    kit_recipe_number(&fold->recipe, "MC_BY", job->by);
    kit_recipe_number(&fold->recipe, "MC_PARTS", job->parts);
    kit_recipe_number(&fold->recipe, "MC_HAS_KEY", keys.size != 0);
    add_selector(fold, job, keys);
    add_cargo(fold, cargo);
    fold->has_limit = job->parts > 1 || fold->recipe.shape.group_size == 1;
    fold->in = keys.from;
    fold->out = keys.to;
    fold->counts = job->counts;
    return MC_OK;
}

/* A sweep that looks back has each tile's keys in registers before a later tile learns its place,
 * so keys alone need no copy. Runs do, since a tile also reads the last key of the one before. */
static mc_status detach_inputs(kit_work *work, kit_fold *fold, const kit_select_job *job)
{
    if (fold->out_beside) {
        size_t size = job->value_size ? job->value_size : job->item_size;
        KIT_TRY(kit_detach_input(work, &fold->beside, fold->out_beside, job->n, size));
    }
    if (!fold->in || fold->in != fold->out) return MC_OK;
    KIT_TRY(kit_work_use(work, &fold->recipe));
    if (job->by != KIT_BY_RUN && kit_work_has(work, "mc_sweep_tiles")) return MC_OK;
    return kit_detach_input(work, &fold->in, fold->out, job->n, job->item_size);
}

static mc_status select_items(kit_work *work, const kit_select_job *job)
{
    kit_fold fold;
    KIT_TRY(begin(&fold, work, job));
    KIT_TRY(detach_inputs(work, &fold, job));
    return kit_fold_sweep(work, &fold);
}
KIT_PORTABLE(select, select_items)

mc_status kit_select_flags(kit_work *work, const kit_select_job *job, uint8_t **flags)
{
    kit_fold fold;
    *flags = NULL;
    KIT_TRY(begin(&fold, work, job));
    if (fold.recipe.shape.group_size > 1) return MC_OK;
    KIT_TRY(kit_work_use(work, &fold.recipe));
    KIT_TRY(kit_work_scratch(work, job->n, job->parts == 3 ? 2 : 1, flags));
    kit_parts parts = kit_cut(work, job->n);
    return kit_fold_launch(work, &fold, "mc_flag_parts", parts.count, *flags, parts.items);
}
