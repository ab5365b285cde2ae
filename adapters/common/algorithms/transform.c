/* The portable algorithms that work item by item, and the batched copy. */
#include "algorithms/fold.h"

extern const char kit_transform_kernels[], kit_copy_batch_kernels[];

static const kit_engine transforming = {"transform", {256, 8}, 1 << 16};
static const kit_engine copying = {"copy_batch", {256, 1}, 1};

static mc_status begin(kit_fold *fold, kit_work *work, mc_element from, mc_element to, size_t n,
                       bool is_adjacent)
{
    KIT_TRY(kit_fold_begin(fold, work, kit_transform_kernels, &transforming, n, 0,
                           kit_element_size(to)));
    kit_recipe_number(&fold->recipe, "MC_IS_ADJACENT", is_adjacent);
    kit_recipe_element(&fold->recipe, "mc_source", from);
    kit_recipe_element(&fold->recipe, "mc_result", to);
    return MC_OK;
}

static mc_status run(kit_work *work, kit_fold *fold, const void *in, void *out)
{
    KIT_TRY(kit_work_use(work, &fold->recipe));
    fold->in = in;
    fold->out = out;
    size_t tiles = kit_divide_up(fold->n, kit_tile_items(work->shape));
    return kit_fold_launch(work, fold, "mc_transform_tiles", tiles, NULL, 0);
}

static mc_status transform(kit_work *work, const kit_transform_job *job)
{
    kit_fold fold;
    KIT_TRY(begin(&fold, work, job->map.from, job->map.to, job->n, false));
    kit_recipe_function(&fold.recipe, "mc_result_value mc_map" KIT_BODY_PARAMETERS("mc_source"),
                        job->map.body);
    fold.data = job->map.data;
    return run(work, &fold, job->in, job->out);
}
KIT_PORTABLE(transform, transform)

/* A group of one overwrites its tile in a safe order. Of the input it needs only a copy of the
 * neighbours that lie in other tiles. */
static mc_status save_borders(kit_work *work, kit_fold *fold, const char *items, size_t size)
{
    size_t tile = kit_tile_items(fold->recipe.shape), borders = (fold->n - 1) / tile;
    if (borders == 0) return MC_OK;
    void *saved;
    KIT_TRY(kit_work_scratch(work, borders, size, &saved));
    fold->beside = saved;
    const char *first = items + (fold->variant ? tile : tile - 1) * size;
    return kit_copy_2d(work->queue, saved, size, first, tile * size, size, borders);
}

static mc_status adjacent(kit_work *work, const kit_adjacent_job *job)
{
    mc_element element = job->element;
    size_t size = kit_element_size(element);
    if (!job->body && !kit_type_is_float(element.type)) element.type = kit_unsigned_type(size);
    kit_fold fold;
    KIT_TRY(begin(&fold, work, element, element, job->n, true));
    kit_recipe_function(&fold.recipe,
                        "mc_result_value mc_relate(mc_source_value a, mc_source_value b)",
                        job->body ? job->body : "return (mc_result_value)(a - b);");
    fold.variant = job->neighbour == MC_RIGHT_NEIGHBOUR;
    const void *in = job->in;
    KIT_TRY(in == job->out && fold.recipe.shape.group_size == 1
                ? save_borders(work, &fold, in, size)
                : kit_detach_input(work, &in, job->out, job->n, size));
    return run(work, &fold, in, job->out);
}
KIT_PORTABLE(adjacent, adjacent)

/* What starting a copy costs, in bytes. */
#define COPY_WEIGHT 64
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text

static mc_status weigh_copies(kit_work *work, const kit_copy_batch_job *job, uint64_t *ends)
{
    const mc_element copy = mc_custom_element(
        "mc_listed", sizeof *job->copies, "typedef struct { uint64_t to, from, size; } mc_listed;");
    const mc_map weight =
        mc_custom_map(copy, mc_scalar(MC_U64), "return x.size + " TEXT_OF(COPY_WEIGHT) ";", NULL);
    const kit_scan_job scan = {mc_sum(MC_U64), .in = job->copies, .n = job->count, .out = ends};
    return kit_scan_mapped(work, &scan, &weight);
}

static mc_status copy_batch(kit_work *work, const kit_copy_batch_job *job)
{
    uint64_t *ends;
    KIT_TRY(kit_work_scratch(work, job->count, sizeof *ends, &ends));
    KIT_TRY(weigh_copies(work, job, ends));
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, &copying, 1, &shape));
    kit_recipe recipe;
    kit_recipe_begin(&recipe, kit_copy_batch_kernels, shape);
    kit_recipe_number(&recipe, "MC_COPY_WEIGHT", COPY_WEIGHT);
    KIT_TRY(kit_work_use(work, &recipe));
    /* Only the device knows the total, so all of it is put to work. */
    size_t groups = 8 * (size_t)work->queue->device->description.compute_units;
    return KIT_RUN(work, "mc_copy_shares", groups, job->copies, ends, job->count);
}
KIT_PORTABLE(copy_batch, copy_batch)
