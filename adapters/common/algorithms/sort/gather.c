/* Values that stay behind while their positions are sorted. */
#include "algorithms/sort/plan.h"

extern const char kit_sort_gather_kernels[];

static const kit_engine gather_engine = {"gather", {256, 4}, 1 << 13};

enum { MOST_CARRIED_BYTES = 16, MOST_CARRIED_WORDS = 4, MOST_LANE_BITS = 5 };

bool kit_sort_carries(size_t value_size, uintptr_t addresses)
{
    return value_size <= MOST_CARRIED_BYTES &&
           value_size <= MOST_CARRIED_WORDS * kit_word_size(value_size | addresses);
}

mc_status kit_gather_begin(kit_gatherer *gatherer, size_t value_size, uintptr_t addresses)
{
    kit_shape shape;
    KIT_TRY(kit_shape_for(gatherer->work->queue->device, &gather_engine, 1, &shape));
    size_t word_size = kit_word_size(value_size | addresses);
    gatherer->words = value_size / word_size;
    kit_recipe recipe;
    kit_recipe_begin(&recipe, kit_sort_gather_kernels, shape);
    kit_recipe_element(&recipe, "mc_word", mc_scalar(kit_unsigned_type(word_size)));
    return kit_work_use(gatherer->work, &recipe);
}

mc_status kit_gather_number(const kit_gatherer *gatherer, uint64_t *positions, size_t n)
{
    kit_shares shares = kit_sort_shares(gatherer->work, n);
    return KIT_RUN(gatherer->work, "mc_number", shares.count, positions, n, shares.items);
}

mc_status kit_gather(const kit_gatherer *gatherer, void *out, const uint64_t *positions, size_t n,
                     mc_sequence first, mc_sequence second)
{
    uint32_t lane_bits = 0;
    while (lane_bits < MOST_LANE_BITS && (size_t)1 << lane_bits < gatherer->words)
        lane_bits++;
    kit_shares shares = kit_sort_shares(gatherer->work, n);
    return KIT_RUN(gatherer->work, "mc_gather", shares.count, out, positions, n, shares.items,
                   first.values, first.n, second.values, first.n + second.n, gatherer->words,
                   lane_bits);
}
