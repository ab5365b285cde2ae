/* Scans against serial C. */
#include <stdlib.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_scan);

enum { EXCLUSIVE = 1, WITH_INITIAL = 2, IN_PLACE = 4 };

/* `keys` are of the tested type, or NULL. */
static void check_variant(mc_op op, const mirror *keys, size_t n, unsigned variant)
{
    matrix initial = {{3, 2, 5, 7}, UINT32_MAX, UINT32_MAX};
    if (!op.element.name) put(op.element.type, &initial, 0, 5);
    const mc_scan_options options = {variant & EXCLUSIVE, variant & WITH_INITIAL ? &initial : NULL,
                                     keys ? keys->device : NULL, mc_equal(tested_type)};
    mirror in = random_items(op, n), out = mirror_of(n, result_size(op));
    const void *source = in.device;
    if (variant & IN_PLACE && in.size == out.size) {
        OK(mc_copy(queue, out.device, in.device, in.size));
        source = out.device;
    }
    if (keys || options.initial)
        OK(mc_scan_with(queue, op, &options, source, n, out.device));
    else
        OK((options.exclusive ? mc_exclusive_scan : mc_inclusive_scan)(queue, op, source, n,
                                                                       out.device));
    tally total = tally_start(op, options.initial);
    for (size_t i = 0; i < n; i++) {
        if (keys && starts_run(tested_type, keys->host, i))
            total = tally_start(op, options.initial);
        if (options.exclusive) tally_store(&total, op, out.host, i);
        tally_add(&total, op, in.host, i);
        if (!options.exclusive) tally_store(&total, op, out.host, i);
    }
    EXPECT(out);
}

static void check_scans(mc_op op, const mirror *keys, size_t n)
{
    for (unsigned variant = 0; variant < IN_PLACE; variant++)
        check_variant(op, keys, n, variant | (draw() & IN_PLACE));
}

static void check_sums(size_t n)
{
    check_scans(mc_sum(tested_type), NULL, n);
}

Test(algorithm_scan, sums)
{
    for_each_type(MC_I32, MC_BF16, check_sums);
}

static void check_other_operators(size_t n)
{
    check_scans(mc_max(tested_type), NULL, n);
    if (builds_are_cheap()) check_scans(mc_widen(mc_sum(MC_I8), MC_I64), NULL, n);
}

Test(algorithm_scan, max_skips_nans_and_sums_widen)
{
    for_each_type(MC_F64, MC_U16, check_other_operators);
}

static void check_products(size_t n)
{
    check_scans(matrix_product(), NULL, n);
}

Test(algorithm_scan, an_operator_need_not_commute)
{
    for_each_size(check_products);
}

static void check_keyed(size_t n)
{
    mirror keys = random_runs(tested_type, n);
    check_scans(mc_sum(tested_type), &keys, n);
}

Test(algorithm_scan, by_key)
{
    for_each_type(MC_F32, MC_I16, check_keyed);
}

static void check_keyed_products(size_t n)
{
    mirror keys = random_runs(tested_type = MC_U8, n);
    check_scans(matrix_product(), &keys, n);
}

static void check_largest_element(size_t n)
{
    enum { WORDS = MC_MAX_ELEMENT_BYTES / 4 };
    static const uint32_t zero[WORDS];
    mc_element row =
        mc_custom_element("row", sizeof zero, "typedef struct { uint32_t at[64]; } row;");
    mc_op add =
        mc_custom_op(row, "for (int k = 0; k < 64; k++) a.at[k] += b.at[k]; return a;", zero);
    n %= 1000;
    mirror rows = random_bytes(n, sizeof zero);
    OK(mc_inclusive_scan(queue, add, rows.device, n, rows.device));
    for (size_t i = WORDS; i < n * WORDS; i++)
        ((uint32_t *)rows.host)[i] += ((uint32_t *)rows.host)[i - WORDS];
    EXPECT(rows);
}

Test(algorithm_scan, large_elements_and_keyed_products)
{
    if (!builds_are_cheap()) cr_skip_test("needs MC_TEST_EXHAUSTIVE=1 on this adapter");
    for_each_size(check_keyed_products);
    for_each_size(check_largest_element);
}

/* Tiles of one warp make a GPU look back furthest, and each launch on the simulated one has its own
 * schedule. */
Test(algorithm_scan, float_results_repeat)
{
    if (simulated()) setenv("MC_TILES", "scan=32x1", 1);
    size_t n = simulated() ? 12001 : 3000017;
    mirror in = mirror_of(n, 4), out = mirror_of(n, 4);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += ((float *)in.host)[i] = (float)(draw() % 100000) / 977;
    upload_mirror(in);
    for (int round = 0; round < 8; round++) {
        OK(mc_inclusive_scan(queue, mc_sum(MC_F32), in.device, n, out.device));
        if (round == 0) download(out.host, out.device, out.size);
        EXPECT(out);
    }
    cr_assert_float_eq(((float *)out.host)[n - 1] / sum, 1, 1e-5);
    free_mirrors();
}
