/* The warp and block primitives. Each launch on the CUDA doubles draws another schedule. */
#include "block_model.h"
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

SUITE(block);

static void run_on_device(const block_launch *launch, void *program)
{
    uint32_t *in = device_block(launch->in_bytes);
    uint32_t *out = device_block(launch->out_bytes);
    OK(mc_copy(queue, in, launch->in, launch->in_bytes));
    OK(MC_LAUNCH(queue, kernel_of(program, launch->kernel), launch->groups, launch->group_size, in,
                 out));
    download(launch->out, out, launch->out_bytes);
}

static bool exhaustive(void)
{
    const char *setting = getenv("MC_TEST_EXHAUSTIVE");
    return setting && *setting == '1';
}

static void check(uint32_t width, uint32_t items, uint32_t group)
{
    block_shape shape = {width, items, group};
    mc_program *program = build(block_kernels, block_options(shape));
    for (unsigned seed = 1; seed <= (exhaustive() ? 4 : 2); seed++) {
        const char *difference = block_check(shape, seed, run_on_device, program);
        cr_assert_null(difference, "%s, seed %u, %s", block_options(shape), seed, difference);
    }
}

/* Where there are no shuffles, these shapes take the same paths as others do. */
static void check_with_shuffles(uint32_t width, uint32_t items, uint32_t group)
{
    if (device_fact(MC_DEVICE_WARP_SIZE) == 1 && !exhaustive())
        cr_skip_test("MC_TEST_EXHAUSTIVE=1 runs this");
    check(width, items, group);
}

Test(block, a_group_of_one)
{
    check(1, 13, 1);
}

Test(block, a_group_that_ends_within_a_warp)
{
    check(80, 2, 80);
}

Test(block, logical_warps_of_eight)
{
    if (device_fact(MC_DEVICE_WARP_SIZE) == 1 && builds_slowly() && !exhaustive())
        cr_skip_test("slow to build: primitives.races has it");
    check(8, 3, 40);
}

Test(block, whole_warps)
{
    check_with_shuffles(32, 1, 64);
}

Test(block, logical_warps_that_straddle_real_ones)
{
    check_with_shuffles(6, 2, 42);
}

#define EXHAUSTIVE(width, items, group) \
    Test(block, shape_##width##_by_##items) \
    { \
        if (!exhaustive()) cr_skip_test("MC_TEST_EXHAUSTIVE=1 runs this"); \
        check(width, items, group); \
    }

/* clang-format off */
EXHAUSTIVE(1, 1, 3)
EXHAUSTIVE(2, 4, 6)
EXHAUSTIVE(31, 3, 31)
EXHAUSTIVE(33, 1, 33)
EXHAUSTIVE(128, 8, 128)
EXHAUSTIVE(300, 3, 300)
EXHAUSTIVE(1024, 1, 1024)

static const char source[] = SOURCE(
    MC_WARP_TILE(tile, float, 4, 2)
    MC_WARP_SCAN(least, float, MC_MINIMUM, 4, 2)
    MC_WARP_SCAN(most, float, MC_MAXIMUM, 4, 2)
    MC_BLOCK_RADIX_SORT(order, float, float, mc_bits_of_f32, 4, 2)

    MC_KERNEL void sort_and_bound(MC_GLOBAL float *values)
    {
        MC_LOCAL_STORAGE union {
            least_storage least;
            most_storage most;
            order_storage order;
        } storage;
        float items[2];
        tile_load_blocked(values, 8, items);
        values[8 + mc_local_id()] = least_reduce(&storage.least, items, 8);
        values[12 + mc_local_id()] = most_reduce(&storage.most, items, 7);
        order_sort(&storage.order, items, NULL, 8, 0, 32, false);
        tile_store_blocked(values, 8, items);
    }

    MC_KERNEL void odd_warps_alone(MC_GLOBAL float *values)
    {
        MC_LOCAL_STORAGE most_storage storage[10];
        uint32_t warp = mc_local_id() / 4;
        float items[2];
        if (warp % 2 == 0) return;
        tile_load_blocked(values + warp * 8, 8, items);
        most_inclusive_from(&storage[warp], items, 8, (float)warp * 8 + 3);
        tile_store_blocked(values + warp * 8, 8, items);
    }
);
/* clang-format on */

Test(block, zeros_are_equal_and_nans_come_last_or_are_ignored)
{
    float got[16] = {-NAN, 0.0F, -0.0F, NAN, -2, -1e-45F, 0.0F, INFINITY};
    const float sorted[] = {-2, -1e-45F, 0.0F, -0.0F, 0.0F, INFINITY, -NAN, NAN};
    float *values = device_block(sizeof got);
    OK(mc_copy(queue, values, got, sizeof got));
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "sort_and_bound"), 1, 4, values));
    download(got, values, sizeof got);
    cr_assert_arr_eq(got, sorted, sizeof sorted);
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(got[8 + i], -2);
        cr_assert_eq(got[12 + i], 0);
    }
}

Test(block, a_warp_needs_only_its_own_items)
{
    if (device_fact(MC_DEVICE_WARP_SIZE) == 1)
        cr_skip_test("without warps the whole group must call");
    float got[80];
    for (int i = 0; i < 80; i++)
        got[i] = (float)i;
    float *values = device_block(sizeof got);
    OK(mc_copy(queue, values, got, sizeof got));
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "odd_warps_alone"), 1, 40, values));
    download(got, values, sizeof got);
    for (int i = 0; i < 80; i++) {
        int expected = i / 8 % 2 && i % 8 < 3 ? i / 8 * 8 + 3 : i;
        cr_assert_eq(got[i], (float)expected, "item %d", i);
    }
}
