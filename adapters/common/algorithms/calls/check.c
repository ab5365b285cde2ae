#include "algorithms/calls/check.h"

#include <string.h>

#include "transfer/transfer.h"

mc_status kit_check_type(mc_type type)
{
    return (unsigned)type <= MC_F64 ? MC_OK : kit_refuse("%d is no mc_type", type);
}

mc_status kit_check_element(mc_element element)
{
    if (!element.name && !element.size) return kit_check_type(element.type);
    if (!element.name) return kit_refuse("a custom element's name is NULL");
    if (element.type != MC_U8) return kit_refuse("a custom element cannot be widened");
    if (element.size == 0 || element.size > MC_MAX_ELEMENT_BYTES)
        return kit_refuse("a custom element has from 1 to %d bytes, not %zu", MC_MAX_ELEMENT_BYTES,
                          element.size);
    return MC_OK;
}

static bool can_widen(mc_type from, mc_type to)
{
    if (from == to) return true;
    if (kit_type_is_float(from))
        return kit_type_is_float(to) && kit_type_size(to) > kit_type_size(from);
    return kit_type_size(to) >= kit_type_size(from);
}

mc_status kit_check_any_op(const mc_op *given)
{
    const mc_op op = *given;
    if ((unsigned)op.kind > MC_OP_CUSTOM) return kit_refuse("%d is no mc_op_kind", op.kind);
    KIT_TRY(kit_check_element(op.element));
    KIT_TRY(kit_check_element(kit_op_input(op)));
    if (!can_widen(op.input, op.element.type))
        return kit_refuse("the accumulator's type cannot hold the items' type");
    if (op.kind != MC_OP_CUSTOM)
        return op.element.name ? kit_refuse("a custom element needs a custom operator") : MC_OK;
    KIT_REQUIRE(op.body);
    KIT_REQUIRE(op.identity);
    return MC_OK;
}

mc_status kit_check_equality(mc_equality equality)
{
    if (equality.element.name) KIT_REQUIRE(equality.body);
    return kit_check_element(equality.element);
}

mc_status kit_check_map(mc_map map)
{
    KIT_REQUIRE(map.body);
    KIT_TRY(kit_check_element(map.from));
    return kit_check_element(map.to);
}

bool kit_same_element(mc_element left, mc_element right)
{
    if (left.type != right.type || left.size != right.size) return false;
    return !left.name || strcmp(left.name, right.name) == 0;
}

static bool is_empty(const kit_array *array)
{
    return array->count == 0 || array->item_size == 0;
}

static mc_status check_array(const kit_array *array)
{
    size_t size;
    if (__builtin_mul_overflow(array->count, array->item_size, &size)) size = SIZE_MAX;
    KIT_TRY(kit_check_bytes(array->name, array->start, size));
    if ((uintptr_t)array->start & (array->alignment - 1))
        return kit_refuse("%s is not aligned to its items of %zu bytes", array->name,
                          array->alignment);
    return MC_OK;
}

/* Whether `lower` extends to `address`. A caller who knows the length of a result may have
 * allocated just that, and the next block may be another argument. */
static bool reaches(mc_queue *queue, const kit_array *lower, uintptr_t address)
{
    if (address - (uintptr_t)lower->start >= lower->item_size * lower->count) return false;
    mc_block_info block;
    return lower->access != KIT_FILLED ||
           kit_block_query(queue->device, lower->start, &block) != MC_OK ||
           address - (uintptr_t)block.base < block.size;
}

static bool is_in_place(const kit_array *output, const kit_array *input)
{
    return output->start == input->start && output->item_size == input->item_size &&
           output->in_place_of && strcmp(output->in_place_of, input->name) == 0;
}

static bool collide(mc_queue *queue, const kit_array *left, const kit_array *right)
{
    if (left->access == KIT_READ && right->access == KIT_READ) return false;
    if (is_in_place(left, right) || is_in_place(right, left)) return false;
    return (uintptr_t)left->start < (uintptr_t)right->start
               ? reaches(queue, left, (uintptr_t)right->start)
               : reaches(queue, right, (uintptr_t)left->start);
}

mc_status kit_check_arrays(mc_queue *queue, const kit_array *arrays, size_t count)
{
    for (const kit_array *array = arrays; array < arrays + count; array++) {
        if (is_empty(array)) continue;
        KIT_TRY(check_array(array));
        for (const kit_array *earlier = arrays; earlier < array; earlier++)
            if (!is_empty(earlier) && collide(queue, earlier, array))
                return kit_refuse("%s and %s overlap", earlier->name, array->name);
    }
    return MC_OK;
}

mc_status kit_set_counts(mc_queue *queue, uint64_t *counts, size_t count, uint64_t value)
{
    return kit_fill(queue, counts, &value, sizeof value, count * sizeof value);
}
