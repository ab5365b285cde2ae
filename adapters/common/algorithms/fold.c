#include "algorithms/fold.h"

#include <string.h>

enum {
    MOST_SERIAL_PARTS = 256,
    PARTS_PER_COMPUTE_UNIT = 8,
    TICKET_WORDS = 16, /* a cache line of its own, before the tiles' posts */
    SMALL_STATE_BYTES = 32
};

size_t kit_value_bytes(mc_op op)
{
    return op.element.type == MC_F16 || op.element.type == MC_BF16 ? sizeof(float)
                                                                   : kit_element_size(op.element);
}

/* A type's alignment divides its size, and that is all the host knows of it. */
size_t kit_struct_bytes(size_t value_bytes, size_t word)
{
    size_t alignment = value_bytes & -value_bytes;
    if (alignment < word) alignment = word;
    return kit_divide_up(value_bytes + word, alignment) * alignment;
}

mc_status kit_fold_begin(kit_fold *fold, const kit_work *work, const char *text,
                         const kit_engine *engine, size_t n, size_t state_bytes, size_t widest)
{
    /* Large states leave room for the block scan's storage and for padding. */
    size_t item_bytes = state_bytes > SMALL_STATE_BYTES ? 2 * state_bytes : state_bytes;
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, engine, widest > item_bytes ? widest : item_bytes,
                          &shape));
    memset(&fold->state_bytes, 0, sizeof *fold - offsetof(kit_fold, state_bytes));
    fold->state_bytes = state_bytes;
    fold->n = n;
    kit_recipe_begin(&fold->recipe, text, shape);
    kit_recipe_number(&fold->recipe, "MC_STATE_BYTES", state_bytes);
    kit_recipe_number(&fold->recipe, "MC_TICKET_WORDS", TICKET_WORDS);
    return MC_OK;
}

void kit_fold_operator(kit_fold *fold, mc_op op, const mc_map *map)
{
    mc_element input = kit_op_input(op);
    if (op.kind == MC_OP_SUM && !kit_type_is_float(op.element.type)) {
        op.element.type = kit_unsigned_type(kit_type_size(op.element.type));
        if (kit_type_size(input.type) == kit_type_size(op.element.type)) input = op.element;
    }
    kit_recipe *recipe = &fold->recipe;
    kit_recipe_number(recipe, "MC_OP", op.kind);
    kit_recipe_number(recipe, "MC_HAS_MAP", map != NULL);
    kit_recipe_element(recipe, "mc_source", map ? map->from : input);
    if (map) kit_recipe_element(recipe, "mc_input", map->to);
    kit_recipe_element(recipe, "mc_result", op.element);
    if (map) {
        kit_recipe_function(recipe, "mc_input_value mc_map" KIT_BODY_PARAMETERS("mc_source"),
                            map->body);
        fold->data = map->data;
    }
    if (op.kind == MC_OP_CUSTOM)
        kit_recipe_function(
            recipe, "mc_result_value mc_combine(mc_result_value a, mc_result_value b)", op.body);
}

void kit_fold_equality(kit_fold *fold, mc_equality equality)
{
    if (!equality.body && !kit_type_is_float(equality.element.type))
        equality.element.type = kit_unsigned_type(kit_type_size(equality.element.type));
    kit_recipe_element(&fold->recipe, "mc_key", equality.element);
    kit_recipe_function(&fold->recipe, "bool mc_same(mc_key_value a, mc_key_value b)",
                        equality.body ? equality.body : "return a == b;");
}

mc_status kit_fold_seed(kit_fold *fold, kit_work *work, mc_op op, const void *initial)
{
    char identity[MC_MAX_ELEMENT_BYTES];
    if (!initial) kit_op_identity(op, identity);
    const void *seed = initial ? initial : identity;
    size_t size = kit_element_size(op.element);
    if (size <= sizeof fold->short_seed) {
        memcpy(&fold->short_seed, seed, size);
        return MC_OK;
    }
    KIT_TRY(kit_work_scratch(work, 1, size, &fold->long_seed));
    return kit_fill(work->queue, fold->long_seed, seed, size, size);
}

kit_parts kit_cut(const kit_work *work, size_t n)
{
    const mc_device_description *device = &work->queue->device->description;
    size_t most = device->type == MC_DEVICE_CPU ? MOST_SERIAL_PARTS
                                                : PARTS_PER_COMPUTE_UNIT * device->compute_units;
    size_t tile = kit_tile_items(work->shape);
    size_t items = kit_divide_up(kit_divide_up(n, tile), most) * tile;
    return (kit_parts){kit_divide_up(n, items), items};
}

mc_status kit_fold_launch(kit_work *work, const kit_fold *fold, const char *kernel, size_t groups,
                          void *scratch, size_t part_items)
{
    return KIT_RUN(work, kernel, groups, fold->in, fold->beside, fold->data, fold->out,
                   fold->out_beside, fold->counts, fold->long_seed, fold->short_seed, fold->n,
                   fold->extent, fold->has_seed, fold->variant, scratch, part_items);
}

mc_status kit_fold_total(kit_work *work, const kit_fold *fold)
{
    KIT_TRY(kit_work_use(work, &fold->recipe));
    kit_parts parts = kit_cut(work, fold->n);
    if (parts.count == 1) return kit_fold_launch(work, fold, "mc_fold_parts", 1, NULL, parts.items);
    void *states;
    KIT_TRY(kit_work_scratch(work, parts.count, fold->state_bytes, &states));
    KIT_TRY(kit_fold_launch(work, fold, "mc_fold_parts", parts.count, states, parts.items));
    return kit_fold_launch(work, fold, "mc_join_parts", 1, states, parts.items);
}

static mc_status sweep_by_look_back(kit_work *work, const kit_fold *fold)
{
    size_t tiles = kit_divide_up(fold->n, kit_tile_items(work->shape));
    size_t words = TICKET_WORDS + tiles * kit_divide_up(fold->state_bytes, sizeof(uint32_t));
    uint64_t *posts;
    KIT_TRY(kit_work_scratch(work, words, sizeof *posts, &posts));
    KIT_TRY(kit_fill(work->queue, posts, &(uint32_t){0}, sizeof(uint32_t), words * sizeof *posts));
    return kit_fold_launch(work, fold, "mc_sweep_tiles", tiles, posts, 0);
}

mc_status kit_fold_sweep(kit_work *work, const kit_fold *fold)
{
    KIT_TRY(kit_work_use(work, &fold->recipe));
    kit_parts parts = kit_cut(work, fold->n);
    void *states = NULL;
    /* A serial group finds the limit of a single part by itself, which saves a launch. */
    if (parts.count > 1 || (fold->has_limit && work->shape.group_size > 1)) {
        if (kit_work_has(work, "mc_sweep_tiles")) return sweep_by_look_back(work, fold);
        KIT_TRY(kit_work_scratch(work, parts.count, fold->state_bytes, &states));
        KIT_TRY(kit_fold_launch(work, fold, "mc_fold_parts", parts.count - !fold->has_limit, states,
                                parts.items));
    }
    return kit_fold_launch(work, fold, "mc_sweep_parts", parts.count, states, parts.items);
}
