/* The checks that the algorithms' calls share. */
#ifndef KIT_ALGORITHMS_CHECK_H
#define KIT_ALGORITHMS_CHECK_H

#include "algorithms/jobs.h"
#include "program/buffer.h"

#define kit_refuse(...) kit_fail(MC_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

mc_status kit_check_type(mc_type type);
mc_status kit_check_element(mc_element element);
mc_status kit_check_any_op(const mc_op *given);
mc_status kit_check_equality(mc_equality equality);
mc_status kit_check_map(mc_map map);
bool kit_same_element(mc_element left, mc_element right);

/* A CPU reduces a thousand items in tens of nanoseconds, so the usual cases are checked inline. */
static inline mc_status kit_check_op(const mc_op *op)
{
    bool plain = (unsigned)op->kind < MC_OP_CUSTOM && (unsigned)op->input <= MC_F64 &&
                 op->input == op->element.type && !op->element.size && !op->element.name;
    return plain ? MC_OK : kit_check_any_op(op);
}

typedef enum {
    KIT_READ,
    KIT_WRITTEN,
    KIT_FILLED /* written from its start, for as many of its items as the call decides */
} kit_access;

typedef struct {
    const char *name;
    kit_access access;
    const void *start;
    size_t count;
    size_t item_size;
    size_t alignment;
    const char *in_place_of; /* the name of the input that it may be */
} kit_array;

static inline kit_array kit_bytes(const char *name, kit_access access, const void *start,
                                  size_t count, size_t item_size)
{
    return (kit_array){name, access, start, count, item_size, 1, NULL};
}

/* Only the device's compiler knows how a user's type is aligned. */
static inline kit_array kit_items(const char *name, kit_access access, const void *start,
                                  size_t count, mc_element element)
{
    size_t size = kit_element_size(element);
    return (kit_array){name, access, start, count, size, element.name ? 1 : size, NULL};
}

static inline kit_array kit_counts(const char *name, kit_access access, const uint64_t *start,
                                   size_t count)
{
    return kit_items(name, access, start, count, mc_scalar(MC_U64));
}

static inline kit_array kit_offsets(const uint64_t *offsets, size_t segments)
{
    return kit_counts("offsets", KIT_READ, offsets,
                      segments == 0 || segments == SIZE_MAX ? segments : segments + 1);
}

static inline kit_array kit_in_place(kit_array output, const char *input)
{
    output.in_place_of = input;
    return output;
}

/* Refuses NULL, misalignment, sizes that wrap, and overlap with anything written. Skips arrays of
 * no bytes. */
mc_status kit_check_arrays(mc_queue *queue, const kit_array *arrays, size_t count);

/* True only if kit_check_arrays would pass them. It unrolls into a few comparisons. */
__attribute__((always_inline)) static inline bool kit_are_plainly_valid(const kit_array *arrays,
                                                                        size_t count)
{
    bool valid = true;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = (uintptr_t)arrays[i].start;
        size_t size = arrays[i].count * arrays[i].item_size;
        valid &= !(arrays[i].count >> 40 | arrays[i].item_size >> 20 | start >> 60);
        if (size == 0) continue;
        valid &= start && !(start & (arrays[i].alignment - 1));
#pragma GCC unroll 8
        for (size_t j = 0; j < i; j++) {
            uintptr_t other = (uintptr_t)arrays[j].start;
            if (arrays[i].access != KIT_READ || arrays[j].access != KIT_READ)
                valid &=
                    other >= start + size || start >= other + arrays[j].count * arrays[j].item_size;
        }
    }
    return valid;
}

/* The arrays are written out twice so that the quick test needs none of them in memory. */
#define KIT_CHECK_ARRAYS(queue, ...) \
    do { \
        const kit_array arrays[] = {__VA_ARGS__}; \
        if (!kit_are_plainly_valid(arrays, KIT_COUNT(arrays))) \
            KIT_TRY(kit_check_arrays(queue, (const kit_array[]){__VA_ARGS__}, KIT_COUNT(arrays))); \
    } while (0)

/* Stores `value` in `count` device counts. */
mc_status kit_set_counts(mc_queue *queue, uint64_t *counts, size_t count, uint64_t value);

#endif
