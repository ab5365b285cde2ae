#include "algorithms/sort/plan.h"

enum { GROUPS_PER_UNIT = 8, LARGEST_SHARE = 1 << 30 };

size_t kit_sort_widest(kit_sort_types types)
{
    size_t key_size = kit_element_size(types.order.element);
    return key_size > types.value_size ? key_size : types.value_size;
}

uint64_t kit_sort_sign(mc_order order)
{
    mc_type type = order.element.type;
    return (uint64_t)kit_type_is_signed_integer(type) << (8 * kit_type_size(type) - 1);
}

uint64_t kit_sort_flip(mc_order order)
{
    return order.descending ? ~kit_sort_sign(order) : kit_sort_sign(order);
}

/* Built-in keys move as unsigned integers, which keeps the bits of NaNs and needs no double. */
static void describe_keys(kit_recipe *recipe, mc_order order)
{
    static const uint8_t fraction_bits[] = {
        [MC_F16] = 10, [MC_BF16] = 7, [MC_F32] = 23, [MC_F64] = 52};
    if (order.body) {
        kit_recipe_element(recipe, "mc_key", order.element);
        return;
    }
    mc_type type = order.element.type;
    kit_recipe_element(recipe, "mc_key", mc_scalar(kit_unsigned_type(kit_type_size(type))));
    kit_recipe_number(recipe, "MC_FRACTION_BITS", fraction_bits[type]);
}

static void begin_recipe(kit_recipe *recipe, const char *text, kit_shape shape,
                         kit_sort_types types)
{
    kit_recipe_begin(recipe, text, shape);
    describe_keys(recipe, types.order);
    kit_recipe_number(recipe, "MC_HAS_VALUES", types.value_size > 0);
    kit_recipe_element(recipe, "mc_value",
                       types.value_size
                           ? kit_opaque_element(types.value_size, types.value_addresses)
                           : mc_scalar(MC_U8));
}

mc_status kit_sort_use_radix(kit_work *work, const char *text, kit_shape shape,
                             kit_sort_types types)
{
    kit_recipe recipe;
    begin_recipe(&recipe, text, shape, types);
    return kit_work_use(work, &recipe);
}

mc_status kit_sort_use_merging(kit_work *work, const char *text, const kit_engine *engine,
                               kit_sort_types types)
{
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, engine, kit_sort_widest(types), &shape));
    /* With an odd number of items, work-items start in different banks of local memory. */
    if (shape.group_size > 1) shape.items = (shape.items - 1) | 1;

    kit_recipe recipe;
    begin_recipe(&recipe, text, shape, types);
    mc_order order = types.order;
    kit_recipe_number(&recipe, "MC_CUSTOM_ORDER", order.body != NULL);
    if (order.body) {
        kit_recipe_function(&recipe, "bool mc_before(mc_key_value a, mc_key_value b)", order.body);
    } else {
        kit_recipe_number(&recipe, "MC_FLIP", kit_sort_flip(order));
        kit_recipe_number(&recipe, "MC_BEGIN_BIT", order.begin_bit);
        kit_recipe_number(&recipe, "MC_END_BIT", order.end_bit);
    }
    return kit_work_use(work, &recipe);
}

mc_status kit_sort_spare(kit_work *work, const kit_sort_job *job, kit_sort_arrays *spare)
{
    KIT_TRY(kit_work_scratch(work, job->n, kit_element_size(job->order.element), &spare->keys));
    return kit_work_scratch(work, job->n, job->value_size, &spare->values);
}

size_t kit_sort_busy_groups(const kit_work *work)
{
    return (size_t)work->queue->device->description.compute_units * GROUPS_PER_UNIT;
}

kit_shares kit_sort_shares(const kit_work *work, size_t n)
{
    size_t tile = kit_tile_items(work->shape);
    size_t items = kit_smaller(kit_divide_up(n, kit_sort_busy_groups(work)), LARGEST_SHARE);
    items = kit_divide_up(items, tile) * tile;
    return (kit_shares){kit_divide_up(n, items), items};
}

uint32_t kit_sort_rounds(const kit_work *work, size_t n)
{
    uint32_t rounds = 0;
    for (size_t runs = kit_divide_up(n, kit_tile_items(work->shape)); runs > 1; rounds++)
        runs = kit_divide_up(runs, 2);
    return rounds;
}
