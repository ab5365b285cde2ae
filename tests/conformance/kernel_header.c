/* The calls of mc/kernel.h. Groups are not a whole number of warps. */
#include "fixture.h"

SUITE(kernel_header);

enum { GROUP = 80, GROUPS = 5, ITEMS = GROUP * GROUPS };

/* clang-format off */
static const char source[] = SOURCE(
    MC_KERNEL void ids(MC_GLOBAL uint64_t *out)
    {
        MC_GLOBAL uint64_t *mine = out + 5 * mc_global_id();
        mine[0] = mc_global_size();
        mine[1] = mc_group_id();
        mine[2] = mc_group_count();
        mine[3] = mc_local_id();
        mine[4] = mc_group_size();
    }

    MC_FUNCTION uint32_t sum_up_to_mine(MC_LOCAL uint32_t *shared, uint32_t value)
    {
        uint32_t item = mc_local_id();
        for (uint32_t step = 1; step < mc_group_size(); step *= 2) {
            shared[item] = value;
            mc_barrier();
            if (item >= step) value += shared[item - step];
            mc_barrier();
        }
        return value;
    }

    MC_KERNEL void scan_and_reverse(MC_GLOBAL uint32_t *values)
    {
        MC_LOCAL_STORAGE uint32_t shared[80];
        MC_GLOBAL uint32_t *group = values + mc_group_id() * 80;
        group[mc_local_id()] = sum_up_to_mine(shared, (uint32_t)mc_global_id());
        mc_barrier();
        uint32_t opposite = group[79 - mc_local_id()];
        mc_barrier();
        group[mc_local_id()] = opposite;
    }

    MC_KERNEL void atomics(MC_GLOBAL uint32_t *words, MC_GLOBAL uint64_t *wide,
                           MC_GLOBAL uint32_t *tickets)
    {
        uint32_t item = (uint32_t)mc_global_id();
        mc_atomic_store(&tickets[mc_atomic_add(&words[0], 1)], 1);
        mc_atomic_sub(&words[1], 2);
        mc_atomic_and(&words[2], ~(1u << item % 8));
        mc_atomic_or(&words[3], 1u << item % 31);
        mc_atomic_xor(&words[4], item + 1);
        mc_atomic_min(&words[5], item + 3);
        mc_atomic_max(&words[6], 0x80000000u + item);
        mc_fence();
        if (mc_atomic_exchange(&words[7], 1) == 0) mc_atomic_add(&words[8], 1);
        uint32_t seen = mc_atomic_load(&words[9]);
        for (uint32_t old; (old = mc_atomic_cas(&words[9], seen, seen + 3)) != seen;) seen = old;
        mc_atomic_add_u64(wide, 0x1c0000000ul);
    }

    MC_KERNEL void bits(MC_GLOBAL uint32_t *out, uint32_t x, float square)
    {
        out[0] = mc_popcount(x);
        out[1] = mc_lowest_bit(x);
        out[2] = mc_highest_bit(x);
        out[3] = (uint32_t)floorf(sqrtf(square));
    }
);
/* clang-format on */

Test(kernel_header, each_item_knows_its_place)
{
    static uint64_t got[ITEMS + 1][5];
    uint64_t *out = device_block(sizeof got);
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "ids"), GROUPS, GROUP, out));
    download(got, out, sizeof got);
    for (uint64_t i = 0; i < ITEMS; i++) {
        const uint64_t expected[] = {ITEMS, i / GROUP, GROUPS, i % GROUP, GROUP};
        cr_assert_arr_eq(got[i], expected, sizeof expected);
    }
    cr_assert_eq(got[ITEMS][0], 0);
}

Test(kernel_header, barriers_order_local_and_global_memory)
{
    uint32_t got[ITEMS];
    uint32_t *values = device_block(sizeof got);
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "scan_and_reverse"), GROUPS, GROUP, values));
    download(got, values, sizeof got);
    for (uint32_t i = 0, sum = 0; i < ITEMS; i++) {
        sum = i % GROUP ? sum + i : i;
        cr_assert_eq(got[i / GROUP * GROUP + GROUP - 1 - i % GROUP], sum, "item %u", i);
    }
}

Test(kernel_header, atomics_lose_nothing)
{
    uint32_t got[10] = {[2] = UINT32_MAX, [5] = UINT32_MAX, [6] = 1};
    uint32_t taken[ITEMS];
    uint64_t sum;
    uint32_t *words = device_block(sizeof got);
    uint32_t *tickets = device_block(sizeof taken);
    uint64_t *wide = device_block(sizeof sum);
    OK(mc_copy(queue, words, got, sizeof got));
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "atomics"), GROUPS, GROUP, words, wide,
                 tickets));
    download(got, words, sizeof got);
    download(taken, tickets, sizeof taken);
    download(&sum, wide, sizeof sum);

    /* The xor of 1 to n is n when 4 divides n. */
    const uint32_t expected[] = {ITEMS, -2U * ITEMS,         ~0xffU, INT32_MAX, ITEMS,
                                 3,     0x7fffffffU + ITEMS, 1,      1,         3 * ITEMS};
    for (size_t i = 0; i < 10; i++)
        cr_expect_eq(got[i], expected[i], "word %zu is %u", i, got[i]);
    for (size_t i = 0; i < ITEMS; i++)
        cr_assert_eq(taken[i], 1);
    cr_assert_eq(sum, ITEMS * 0x1c0000000U);
}

Test(kernel_header, bits_and_maths)
{
    uint32_t got[4];
    uint32_t *out = device_block(sizeof got);
    OK(MC_LAUNCH(queue, kernel_of(build(source, NULL), "bits"), 1, 1, out, 0x80f00100U, 150));
    download(got, out, sizeof got);
    cr_assert_arr_eq(got, ((uint32_t[]){6, 8, 31, 12}), sizeof got);
}

Test(kernel_header, printf_needs_no_header)
{
    kernel_of(build(SOURCE(MC_KERNEL void say(int n) { printf("%d\n", n); }), NULL), "say");
}
