/* What takes too long for every run. MC_TEST_EXHAUSTIVE=1 asks for it. */
#include <stdlib.h>

#include "algorithm_fixture.h"
#include "sort_model.h"

KERNEL_SUITE(sort_exhaustive);

static void need_exhaustive(void)
{
    if (!is_exhaustive()) cr_skip_test("MC_TEST_EXHAUSTIVE is not 1");
}

static void check_type(mc_type type)
{
    static const size_t value_sizes[] = {0, 1, 4, 8, 12, 16, 2};
    need_exhaustive();
    size_t n = simulated() ? 13000 : 300007;
    sort_case sort = {mc_ascending(type), .value_size = value_sizes[type % 7]};
    for (sort_data data = 0; data < SORT_DATA_KINDS; data++) {
        sort.order.descending = data % 2;
        check_sort(sort, data, 300);
        check_sort(sort, data, n);
        check_top_k(sort, data, n, 1 + 250 * data);
    }
    for (sort_data data = SORT_SKEWED; data <= SORT_SPECIAL; data++) {
        check_merge(sort, data, n / 3, n);
        check_segmented_sort(sort, data, n, (uint64_t[]){1, 3, 15, 15, 100, 1000, n - 1}, 6);
    }
    sort.order = mc_bit_range(mc_descending(type), 1, 7);
    check_sort(sort, SORT_SPECIAL, 300);
    check_sort(sort, SORT_SPECIAL, n);
}

/* clang-format off */
#define TYPE_TEST(name, type) Test(sort_exhaustive, name) { check_type(type); }
TYPE_TEST(i8, MC_I8) TYPE_TEST(i16, MC_I16) TYPE_TEST(i32, MC_I32) TYPE_TEST(i64, MC_I64)
TYPE_TEST(u8, MC_U8) TYPE_TEST(u16, MC_U16) TYPE_TEST(u32, MC_U32) TYPE_TEST(u64, MC_U64)
TYPE_TEST(f16, MC_F16) TYPE_TEST(bf16, MC_BF16) TYPE_TEST(f32, MC_F32) TYPE_TEST(f64, MC_F64)
    /* clang-format on */

    static bool has_smaller_start(const void *a, const void *b)
{
    return *(const uint8_t *)a < *(const uint8_t *)b;
}

Test(sort_exhaustive, the_widest_element)
{
    need_exhaustive();
    mc_element element = mc_custom_element("wide", MC_MAX_ELEMENT_BYTES,
                                           "typedef struct { uint64_t words[32]; } wide;");
    sort_case sort = {mc_custom_order(element, "return a.words[0] % 256 < b.words[0] % 256;"), 16,
                      .before = has_smaller_start};
    check_sort(sort, SORT_UNIFORM, 3000);
    check_segmented_sort(sort, SORT_UNIFORM, 3000, (uint64_t[]){0, 2, 30, 130, 3000}, 4);
}

Test(sort_exhaustive, several_batches_of_segments)
{
    need_exhaustive();
    if (simulated()) cr_skip_test("too many work-items to simulate");
    size_t segments = ((size_t)1 << 24) + 1000;
    uint64_t *offsets = calloc(segments + 1, sizeof *offsets);
    cr_assert_not_null(offsets);
    for (size_t i = 0; i < segments; i++)
        offsets[i + 1] = offsets[i] + ((i + 1) % (1 << 22) < 2 ? 20000 : i % 16 ? 0 : i / 16 % 4);
    check_segmented_sort((sort_case){mc_ascending(MC_U16), .value_size = 2}, SORT_UNIFORM,
                         offsets[segments], offsets, segments);
    free(offsets);
}

static void expect_bytes(const uint8_t *at, const char *expected, size_t count)
{
    char found[8];
    download(found, at, count);
    cr_assert_arr_eq(found, expected, count);
}

Test(sort_exhaustive, more_than_four_billion_items)
{
    need_exhaustive();
    size_t n = 4 * GIB + 5;
    uint64_t largest, total;
    OK(mc_device_get(device, MC_DEVICE_MAX_ALLOCATION_BYTES, &largest));
    OK(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &total));
    if (simulated() || largest < n || total < 3 * n)
        cr_skip_test("the device is too small or slow");
    uint8_t *keys = device_block(n), *first = device_block(3);
    OK(mc_fill(queue, keys, "m", 1, n));
    OK(mc_copy(queue, keys + 1, "zy", 2));
    OK(mc_copy(queue, keys + n - 3, "ba", 2));
    OK(mc_top_k(queue, mc_ascending(MC_U8), keys, NULL, 0, n, 3, first, NULL));
    expect_bytes(first, "abm", 3);
    OK(mc_sort(queue, mc_ascending(MC_U8), keys, n));
    expect_bytes(keys, "abmm", 4);
    expect_bytes(keys + n - 4, "mmyz", 4);
}
