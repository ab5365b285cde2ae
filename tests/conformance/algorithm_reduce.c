/* Reductions against serial C. */
#include <math.h>
#include <string.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_reduce);

static void reduce_range(mc_op op, const void *in, size_t begin, size_t end, void *out, size_t at)
{
    tally total = tally_start(op, NULL);
    for (size_t i = begin; i < end; i++)
        tally_add(&total, op, in, i);
    tally_store(&total, op, out, at);
}

static void check_reduce(mc_op op, size_t n)
{
    mirror in = random_items(op, n), out = mirror_of(1, result_size(op));
    OK(mc_reduce(queue, op, in.device, n, out.device));
    reduce_range(op, in.host, 0, n, out.host, 0);
    EXPECT(out);
}

static void check_sum(size_t n)
{
    check_reduce(mc_sum(tested_type), n);
}

Test(algorithm_reduce, sums)
{
    for_each_type(MC_F16, MC_I32, check_sum);
}

static void check_min_and_max(size_t n)
{
    check_reduce(mc_min(tested_type), n);
    if (builds_are_cheap()) check_reduce(mc_max(tested_type), n);
}

Test(algorithm_reduce, min_and_max_skip_nans)
{
    for_each_type(MC_F32, MC_I64, check_min_and_max);
}

static void check_wide_sum(size_t n)
{
    mc_type wide = is_float(tested_type) ? MC_F64 : MC_U64;
    check_reduce(mc_widen(mc_sum(tested_type), wide), n);
}

Test(algorithm_reduce, a_wider_accumulator_does_not_wrap)
{
    for_each_type(MC_U8, MC_I8, check_wide_sum);
}

static void check_product(size_t n)
{
    check_reduce(matrix_product(), n);
}

Test(algorithm_reduce, an_operator_need_not_commute)
{
    for_each_size(check_product);
}

/* Small enough to be folded in several chains at once. Only ranges that meet give a range. */
static void check_ends(size_t n)
{
    mirror in = mirror_of(n, 8), out = mirror_of(1, 8);
    mc_element ends = mc_custom_element("ends", 8, "typedef struct { uint32_t first, end; } ends;");
    const char *body = "ends c = {a.first, a.end == b.first ? b.end : 0}; return c;";
    uint32_t(*items)[2] = in.host;
    for (uint32_t i = 0; i < n; i++)
        items[i][0] = i, items[i][1] = i + 1;
    upload_mirror(in);
    OK(mc_reduce(queue, mc_custom_op(ends, body, &(uint64_t){0}), in.device, n, out.device));
    memcpy(out.host, (uint32_t[]){0, (uint32_t)n}, 8);
    EXPECT(out);
}

Test(algorithm_reduce, small_elements_keep_their_order)
{
    if (!builds_are_cheap()) cr_skip_test("costs more builds");
    for_each_size(check_ends);
}

static void check_dot_product(size_t n)
{
    mirror left = random_bytes(n, 2), right = random_bytes(n, 1), out = mirror_of(1, 8);
    mc_map map = mc_custom_map(mc_scalar(MC_I16), mc_scalar(MC_I32),
                               "return x * ((MC_GLOBAL const int8_t *)data)[i];", right.device);
    OK(mc_transform_reduce(queue, map, mc_widen(mc_sum(MC_I32), MC_I64), left.device, n,
                           out.device));
    int64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += ((int16_t *)left.host)[i] * ((int8_t *)right.host)[i];
    *(int64_t *)out.host = sum;
    EXPECT(out);
}

Test(algorithm_reduce, a_map_sees_position_and_data)
{
    for_each_size(check_dot_product);
}

static void check_extreme(mc_op op, mirror in, size_t n)
{
    mc_type type = op.input;
    mirror value = mirror_of(1, size_of(type)), index = mirror_of(1, 8);
    OK(mc_find_extreme(queue, op, in.device, n, value.device, index.device));
    reduce_range(op, in.host, 0, n, value.host, 0);
    size_t first = 0;
    while (first < n && get(type, in.host, first) != get(type, value.host, 0))
        first++;
    *(uint64_t *)index.host = first;
    EXPECT(value);
    EXPECT(index);
}

static void check_extremes(size_t n)
{
    mirror in = random_numbers(tested_type, n, true);
    check_extreme(mc_max(tested_type), in, n);
    if (builds_are_cheap()) check_extreme(mc_min(tested_type), in, n);

    /* Nothing to find, and then only items that equal the identity. */
    number filler = is_float(tested_type) ? NAN : lowest_of(tested_type);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < n; i++)
            put(tested_type, in.host, i, round && i >= n / 2 ? lowest_of(tested_type) : filler);
        upload_mirror(in);
        check_extreme(mc_max(tested_type), in, n);
    }
}

Test(algorithm_reduce, the_first_extreme_is_found)
{
    for_each_type(MC_BF16, MC_I8, check_extremes);
}

typedef enum { TINY, MIXED, ONE_AMONG_EMPTY, LAYOUTS } segment_layout;

static mirror random_offsets(segment_layout layout, size_t n, size_t segments)
{
    mirror offsets = mirror_of(segments + 1, 8);
    size_t at = layout == MIXED ? n / 16 : 0;
    for (size_t s = 0; s <= segments; s++) {
        ((uint64_t *)offsets.host)[s] = at < n ? at : n;
        if (layout == TINY) at += draw() % 3;
        if (layout == MIXED) at += draw() % (draw() % 8 ? 20 : n / 3 + 1);
        if (layout == ONE_AMONG_EMPTY && s == segments / 2) at = n;
    }
    upload_mirror(offsets);
    return offsets;
}

static void check_segments(mc_op op, size_t n)
{
    mirror in = random_items(op, n);
    for (segment_layout layout = TINY; layout < LAYOUTS; layout++) {
        size_t segments = layout == MIXED ? 40 : n + layout;
        mirror offsets = random_offsets(layout, n, segments);
        mirror out = mirror_of(segments, result_size(op));
        OK(mc_segmented_reduce(queue, op, in.device, n, offsets.device, segments, out.device));
        const uint64_t *edges = offsets.host;
        for (size_t s = 0; s < segments; s++)
            reduce_range(op, in.host, edges[s], edges[s + 1], out.host, s);
        EXPECT(out);
    }
}

static void check_segment_sums(size_t n)
{
    check_segments(mc_sum(tested_type), n);

    /* Whatever the offsets, the guards stay whole and the call ends. */
    mirror in = random_numbers(tested_type, n, false), offsets = mirror_of(n + 1, 8);
    mirror out = mirror_of(n, size_of(tested_type));
    for (size_t s = 0; s <= n; s++)
        ((uint64_t *)offsets.host)[s] = !s ? 0 : s == n || draw() % 9 == 0 ? draw() : draw() % n;
    upload_mirror(offsets);
    OK(mc_segmented_reduce(queue, mc_sum(tested_type), in.device, n, offsets.device, n,
                           out.device));
    download(out.host, out.device, out.size);
    EXPECT(out);
}

Test(algorithm_reduce, segments_of_any_lengths)
{
    for_each_type(MC_U32, MC_F16, check_segment_sums);
}

static void check_segment_products(size_t n)
{
    check_segments(matrix_product(), n);
}

Test(algorithm_reduce, segments_keep_their_order)
{
    for_each_size(check_segment_products);
}

static void check_runs(mc_op op, size_t n)
{
    mc_type type = tested_type;
    mirror keys = random_runs(type, n), values = random_items(op, n), count = mirror_of(1, 8);
    mirror out_keys = mirror_of(n, size_of(type)), out_values = mirror_of(n, result_size(op));
    OK(mc_reduce_by_key(queue, mc_equal(type), op, keys.device, values.device, n, out_keys.device,
                        out_values.device, count.device));
    size_t runs = 0;
    for (size_t begin = 0, end = 1; end <= n; end++) {
        if (end < n && !starts_run(type, keys.host, end)) continue;
        put(type, out_keys.host, runs, get(type, keys.host, begin));
        reduce_range(op, values.host, begin, end, out_values.host, runs++);
        begin = end;
    }
    *(uint64_t *)count.host = runs;
    EXPECT(count);
    EXPECT(out_keys);
    EXPECT(out_values);
}

static void check_runs_of_operators(size_t n)
{
    check_runs(matrix_product(), n);
    if (builds_are_cheap()) check_runs(mc_sum(tested_type), n);
}

Test(algorithm_reduce, by_key_gives_the_first_key_of_each_run)
{
    for_each_type(MC_F32, MC_U8, check_runs_of_operators);
}

static void check_widened_runs(size_t n)
{
    check_runs(mc_widen(mc_sum(MC_I8), MC_I32), n);
}

/* On a CPU through OpenCL, integer sums have a sweep of their own. */
Test(algorithm_reduce, by_key_widens_integer_sums)
{
    tested_type = MC_U32;
    for_each_size(check_widened_runs);
}

static void check_run_lengths(size_t n)
{
    mirror in = random_runs(MC_U16, n), count = mirror_of(1, 8);
    mirror out = mirror_of(n, 2), lengths = mirror_of(n, 8);
    mc_equality same_half = mc_custom_equal(mc_scalar(MC_U16), "return a / 2 == b / 2;");
    OK(mc_run_length_encode(queue, same_half, in.device, n, n % 2 ? out.device : NULL,
                            lengths.device, count.device));
    const uint16_t *items = in.host;
    size_t runs = 0;
    for (size_t i = 0; i < n; i++) {
        if (i == 0 || items[i - 1] / 2 != items[i] / 2) {
            if (n % 2) ((uint16_t *)out.host)[runs] = items[i];
            ((uint64_t *)lengths.host)[runs++] = 0;
        }
        ((uint64_t *)lengths.host)[runs - 1]++;
    }
    *(uint64_t *)count.host = runs;
    EXPECT(count);
    EXPECT(out);
    EXPECT(lengths);
}

Test(algorithm_reduce, run_lengths_under_a_custom_equality)
{
    for_each_size(check_run_lengths);
}
