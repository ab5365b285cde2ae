/* The ready-made operators of the warp and block primitives. */
#include <criterion/criterion.h>
#include <mc/kernel.h>

Test(operators, the_bits_of_wide_keys_ascend_with_them)
{
    const int64_t keys[] = {INT64_MIN, -(INT64_C(1) << 32), -1, 0, INT64_C(1) << 32, INT64_MAX};
    for (size_t i = 1; i < sizeof keys / sizeof *keys; i++)
        cr_assert_lt(mc_bits_of_i64(keys[i - 1]), mc_bits_of_i64(keys[i]));
    cr_assert_lt(mc_bits_of_u64(UINT32_MAX), mc_bits_of_u64(UINT64_C(1) << 63));
}

Test(operators, operands_keep_their_sides)
{
    cr_assert_eq(MC_MINUS(5, 1 + 2), 2);
    cr_assert(MC_GREATER(3, 2) && !MC_GREATER(2, 3));
    cr_assert(MC_EQUAL(0.0, -0.0) && !MC_EQUAL(1, 2));
}
