/* Reductions, searches for an extreme, and scans. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "algorithms.h"
#include "helpers.h"

static void check_reduce(mc_op op, size_t n)
{
    void *in = random_items(op, n);
    number total = identity_of(op), result;
    uint64_t position = n, found;
    for (size_t i = 0; i < n; i++) {
        number before = total;
        total = fold_item(op, total, in, i);
        bool is_identity = get(op.input, in, i).integer == total.integer;
        if (total.integer != before.integer || (position == n && is_identity)) position = i;
    }
    OK(mc_reduce(queue, op, in, n, &result));
    expect_result(op, &result, 0, total, n);
    if (op.kind != MC_OP_SUM && op.input == op.element.type) {
        result.integer = ~result.integer;
        OK(mc_find_extreme(queue, op, in, n, &result, &found));
        expect_result(op, &result, 0, total, n);
        if (found != position)
            cr_assert_fail("type %d: at %lu of %zu, not %lu", op.input, found, n, position);
    }
    release(in, n * size_of(op.input));
}

ON_EVERY_PATH(reductions_match_a_serial_loop)
{
    for_each_operator(check_reduce);
}

static void check_scan(mc_op op, size_t n)
{
    size_t size = size_of(op.element.type);
    void *in = random_items(op, n), *inclusive = guarded(n * size), *exclusive = guarded(n * size);
    bool in_place = size == size_of(op.input);
    if (in_place) memcpy(exclusive, in, n * size);
    OK(mc_inclusive_scan(queue, op, in, n, inclusive));
    OK(mc_exclusive_scan(queue, op, in_place ? exclusive : in, n, exclusive));
    number total = identity_of(op);
    for (size_t i = 0; i < n; i++) {
        expect_result(op, exclusive, i, total, n);
        total = fold_item(op, total, in, i);
        expect_result(op, inclusive, i, total, n);
    }
    release(in, n * size_of(op.input));
    release(inclusive, n * size);
    release(exclusive, n * size);
}

ON_EVERY_PATH(scans_match_a_serial_loop)
{
    for_each_operator(check_scan);
}

ON_EVERY_PATH(a_scan_starts_from_its_initial_value)
{
    int8_t bytes[] = {5, -7, -9}, lowest = -8;
    OK(mc_scan_with(queue, mc_min(MC_I8), &(mc_scan_options){.initial = &lowest}, bytes, 3, bytes));
    cr_assert_arr_eq(bytes, ((int8_t[]){-8, -8, -9}), sizeof bytes);
    float reals[] = {1, 3, 2}, nan = NAN;
    OK(mc_scan_with(queue, mc_max(MC_F32), &(mc_scan_options){.initial = &nan}, reals, 3, reals));
    cr_assert(reals[0] == 1 && reals[1] == 3 && reals[2] == 3);
}

ON_EVERY_PATH(extremes_keep_the_first_zero_and_pass_over_nans)
{
    size_t n = MIB / 2;
    float *in = guarded(n * sizeof *in), value;
    uint64_t index;
    for (size_t i = 0; i < n; i++)
        in[i] = NAN;
    OK(mc_argmin(queue, MC_F32, in, n, &value, &index));
    cr_assert(value == INFINITY && index == n);
    in[n - 2] = INFINITY;
    OK(mc_argmin(queue, MC_F32, in, n, &value, &index));
    cr_assert(value == INFINITY && index == n - 2);
    for (size_t first = 70; first > 0; first--) {
        in[first] = first % 2 ? 0.0F : -0.0F;
        OK(mc_argmin(queue, MC_F32, in, n, &value, &index));
        cr_assert(value == 0 && (signbit(value) != 0) != first % 2 && index == first);
    }
}

ON_EVERY_PATH(every_half_survives_the_lanes)
{
    static uint16_t in[1 << 16], keys[1 << 16], out[1 << 16];
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = keys[i] = (uint16_t)i;
    for (mc_type type = MC_F16; type <= MC_BF16; type++) {
        uint64_t count;
        mc_op op = mc_max(type);
        OK(mc_reduce_by_key(queue, mc_equal(MC_U16), op, keys, in, COUNT(in), NULL, out, &count));
        for (size_t i = 0; i < COUNT(in); i++)
            expect_result(op, out, i, fold_item(op, identity_of(op), in, i), count);
    }
}

ON_EVERY_PATH(long_outputs_are_streamed_whole)
{
    size_t n = 4 * MIB + 19;
    uint32_t *in = guarded(n * sizeof *in), *out = device_block(n * sizeof *out);
    uint8_t *flags = guarded(n);
    for (size_t i = 0; i < n; i++) {
        in[i] = (uint32_t)i;
        flags[i] = i % 3;
    }
    size_t wrong = 0;
    OK(mc_inclusive_scan(queue, mc_sum(MC_U32), in, n, out));
    for (size_t i = 0; i < n; i++)
        wrong += out[i] != (uint32_t)(i * (i + 1) / 2);
    uint64_t count;
    OK(mc_select_flagged(queue, sizeof *in, in, flags, n, in, &count));
    for (size_t i = 0; i < n; i++)
        wrong += in[i] != (i < count ? i + i / 2 + 1 : i);
    cr_assert(wrong == 0 && count == n * 2 / 3);
}

enum { FLOATS = 700001, SEGMENTS = 88 };

/* A child's results, in memory that it shares with the test. */
static struct {
    float sum, scanned[FLOATS], run_sums[FLOATS], segment_sums[SEGMENTS];
    uint64_t runs;
} * results;
static setup child_setup;

/* The thread count also moves the input and changes the caller's rounding. */
static bool sum_floats(void)
{
    open_with(&child_setup);
    size_t shift = strtoul(child_setup.threads, NULL, 10);
    float *in = guarded((FLOATS + shift) * sizeof *in);
    uint32_t *keys = guarded(FLOATS * sizeof *keys);
    for (size_t i = 0; i < FLOATS; i++) {
        in[i] = ldexpf((float)(int32_t)next_random(), (int)(i % 20));
        keys[i] = (uint32_t)sqrt(sqrt((double)i));
    }
    uint64_t offsets[SEGMENTS + 1];
    for (size_t i = 0; i <= SEGMENTS; i++)
        offsets[i] = i * i * i;
    fesetround(shift % 2 ? FE_UPWARD : FE_TONEAREST);
    mc_op op = mc_sum(MC_F32);
    return mc_reduce(queue, op, in, FLOATS, &results->sum) == MC_OK &&
           mc_inclusive_scan(queue, op, in, FLOATS, results->scanned) == MC_OK &&
           mc_segmented_reduce(queue, op, in, FLOATS, offsets, SEGMENTS, results->segment_sums) ==
               MC_OK &&
           mc_reduce_by_key(queue, mc_equal(MC_U32), op, keys, in, FLOATS, NULL, results->run_sums,
                            &results->runs) == MC_OK;
}

Test(algorithms, floats_repeat_with_any_number_of_threads)
{
    static const setup setups[] = {{"", "1"}, {"", "2"}, {"", "7"}};
    char *all = mmap(NULL, COUNT(setups) * sizeof *results, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(all, MAP_FAILED);
    for (size_t i = 0; i < COUNT(setups); i++) {
        child_setup = setups[i];
        results = (void *)(all + i * sizeof *results);
        cr_assert_eq(in_child(sum_floats), 0);
        cr_assert(results->sum != 0 && results->runs == 29);
        cr_assert_arr_eq(results, all, sizeof *results);
    }
}

Test(algorithms, small_inputs_start_no_thread, .fini = close_device)
{
    static uint32_t in[MIB], out[10000];
    uint64_t counts[4];
    open_with(&(setup){"", "4"});
    size_t threads = count_entries("/proc/self/task"), n = COUNT(out);
    mc_op op = mc_sum(MC_U32);
    OK(mc_reduce(queue, op, in, n, out));
    OK(mc_inclusive_scan(queue, op, in, n, out));
    OK(mc_select_flagged(queue, sizeof *in, in, (uint8_t *)in, n, out, counts));
    OK(mc_reduce_by_key(queue, mc_equal(MC_U32), op, in, in, n, NULL, out, counts));
    OK(mc_histogram_even(queue, MC_U32, in, n, &(uint32_t){0}, &(uint32_t){9}, 4, counts));
    cr_assert_eq(count_entries("/proc/self/task"), threads);
    OK(mc_reduce(queue, op, in, COUNT(in), out));
    cr_assert_geq(count_entries("/proc/self/task"), threads + 3);
}

Test(algorithms, an_unknown_path_is_refused)
{
    setenv("MC_CPU_VECTORS", "sse", 1);
    FAILS(mc_device_default(&device), MC_ERROR_INVALID_ARGUMENT, "MC_CPU_VECTORS is \"sse\"");
}

Test(algorithms, more_than_four_billion_items, .fini = close_device)
{
    open_with(&(setup){"", ""});
    if (!getenv("MC_TEST_EXHAUSTIVE")) cr_skip_test("takes 8 GiB; set MC_TEST_EXHAUSTIVE=1");
    size_t n = 4 * GIB + 1001;
    uint8_t *in = device_block(n), bounds[] = {0, 2};
    uint64_t result, counts[2];
    memset(in, 1, n);
    in[n - 2] = 0;
    OK(mc_reduce(queue, mc_widen(mc_sum(MC_U8), MC_U64), in, n, &result));
    cr_assert_eq(result, n - 1);
    OK(mc_argmin(queue, MC_U8, in, n, NULL, &result));
    cr_assert_eq(result, n - 2);
    OK(mc_histogram_even(queue, MC_U8, in, n, bounds, bounds + 1, 2, counts));
    cr_assert(counts[0] == 1 && counts[1] == n - 1);
    OK(mc_unique(queue, mc_equal(MC_U8), in, n, in, &result));
    cr_assert(result == 3 && in[1] == 0);
    OK(mc_inclusive_scan(queue, mc_sum(MC_U8), in, n, in));
    cr_assert_eq(in[n - 1], (uint8_t)(n - 2));
    memset(in, 1, n);
    uint8_t *out = device_block(n);
    OK(mc_select_flagged(queue, 1, in, in, n, out, &result));
    cr_assert_eq(result, n);
    in[7] = 0;
    in[n - 2] = 2;
    OK(mc_partition_flagged(queue, 1, in, in, n, out, &result));
    cr_assert(result == n - 1 && out[n - 3] == 2 && out[n - 1] == 0);
    uint64_t *lengths;
    OK(mc_alloc(queue, 5 * sizeof *lengths, (void **)&lengths));
    OK(mc_run_length_encode(queue, mc_equal(MC_U8), in, n, NULL, lengths, &result));
    cr_assert(result == 5 && lengths[2] == n - 10);
    OK(mc_free(queue, lengths));
    OK(mc_scan_with(queue, mc_sum(MC_U8),
                    &(mc_scan_options){.keys = in, .equality = mc_equal(MC_U8)}, in, n, out));
    cr_assert(out[n - 3] == (uint8_t)(n - 10) && out[n - 2] == 2);
    OK(mc_top_k(queue, mc_descending(MC_U8), in, NULL, 0, n, 2, bounds, NULL));
    cr_assert(bounds[0] == 2 && bounds[1] == 1);
}
