/* Selection, partitions, unique, run lengths, and reductions and scans by key. */
#include <math.h>
#include <string.h>

#include "algorithms.h"

#define UNTOUCHED 0x5a

/* Stretches take turns: some, none for longer than a tile, all, and few. */
static bool is_chosen(size_t index)
{
    static const unsigned in_256[] = {100, 0, 0, 0, 0, 0, 0, 0, 256, 256, 256, 256, 2, 30};
    return next_random() >> 56 < in_256[index / 10000 % COUNT(in_256)];
}

static void *filled(size_t size)
{
    return memset(guarded(size), UNTOUCHED, size);
}

static void expect_untouched(const void *array, size_t first, size_t end)
{
    for (; first < end; first++)
        if (((const char *)array)[first] != UNTOUCHED)
            cr_assert_fail("byte %zu of %zu was written", first, end);
}

/* `out` has the items that are flagged, or those that are not. Gives their number. */
static size_t expect_part(size_t size, const char *in, const uint8_t *flags, size_t n, bool flagged,
                          const char *out)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++)
        if ((flags[i] != 0) == flagged && memcmp(out + kept++ * size, in + i * size, size) != 0)
            cr_assert_fail("item %zu of %zu, of %zu bytes, is missing", i, n, size);
    return kept;
}

static void check_select(size_t size, size_t n)
{
    char *in = guarded(n * size), *out = filled(n * size);
    uint8_t *flags = guarded(n);
    for (size_t i = 0; i < n * size; i++)
        in[i] = (char)next_random();
    for (size_t i = 0; i < n; i++)
        flags[i] = (uint8_t)(is_chosen(i) << i % 8);
    uint64_t count;
    OK(mc_partition_flagged(queue, size, in, flags, n, out, &count));
    size_t kept = expect_part(size, in, flags, n, true, out);
    cr_assert_eq(count, kept);
    expect_part(size, in, flags, n, false, out + kept * size);
    OK(mc_select_flagged(queue, size, in, flags, n, memset(out, UNTOUCHED, n * size), &count));
    expect_part(size, in, flags, n, true, out);
    cr_assert_eq(count, kept);
    expect_untouched(out, kept * size, n * size);
    memcpy(out + kept * size, in + kept * size, (n - kept) * size);
    OK(mc_select_flagged(queue, size, in, flags, n, in, &count));
    cr_assert(count == kept && memcmp(in, out, n * size) == 0, "%zu of %zu bytes in place", n,
              size);
    release(in, n * size);
    release(out, n * size);
    release(flags, n);
}

ON_EVERY_PATH(selection_keeps_the_flagged_items_and_writes_no_more)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 500, 1500};
    for (size_t s = 0; s < COUNT(sizes); s++)
        for (size_t i = 0, n; (n = test_length(i, sizes[s])); i++)
            check_select(sizes[s], n);
}

ON_EVERY_PATH(long_selections_and_partitions_are_streamed_whole)
{
    check_select(12, 16 * MIB / 12 + 5);
}

/* Float keys include NaNs, and runs of zeros of both signs. */
static void *random_keys(mc_type type, size_t n)
{
    void *keys = guarded(n * size_of(type));
    uint64_t key = 0;
    for (size_t i = 0; i < n; i++) {
        if (is_chosen(i))
            key ^= UINT64_C(1) << next_random() % (is_float(type) ? 3 : 8 * size_of(type));
        double real = key == 0 ? (i % 2 ? 0.0 : -0.0) : key == 7 && i % 70 == 0 ? NAN : (double)key;
        put(type, keys, i, is_float(type) ? (number){.real = real} : (number){key});
    }
    return keys;
}

static bool starts_run(mc_type type, const void *keys, size_t index)
{
    if (index == 0) return true;
    number a = get(type, keys, index - 1), b = get(type, keys, index);
    return is_float(type) ? a.real != b.real : a.integer != b.integer;
}

static void expect_first_keys(mc_type type, const char *keys, size_t n, const char *out,
                              size_t count)
{
    size_t size = size_of(type), runs = 0;
    for (size_t i = 0; i < n; i++)
        if (starts_run(type, keys, i) && memcmp(out + runs++ * size, keys + i * size, size) != 0)
            cr_assert_fail("key %zu of %zu, of type %d, is missing", i, n, type);
    if (count != runs)
        cr_assert_fail("%zu runs in %zu keys of type %d, not %zu", count, n, type, runs);
}

static void check_reduce_by_key(mc_type type, mc_op op, size_t n)
{
    size_t key_size = size_of(type), size = size_of(op.element.type);
    void *keys = random_keys(type, n), *values = random_items(op, n);
    void *out_keys = filled(n * key_size), *totals = filled(n * size);
    uint64_t count;
    OK(mc_reduce_by_key(queue, mc_equal(type), op, keys, values, n, out_keys, totals, &count));
    expect_first_keys(type, keys, n, out_keys, count);
    number total = identity_of(op);
    for (size_t i = 0, run = 0; i < n; i++) {
        total = fold_item(op, total, values, i);
        if (i + 1 < n && !starts_run(type, keys, i + 1)) continue;
        expect_result(op, totals, run++, total, n);
        total = identity_of(op);
    }
    expect_untouched(out_keys, count * key_size, n * key_size);
    expect_untouched(totals, count * size, n * size);
    release(keys, n * key_size);
    release(out_keys, n * key_size);
    release(values, n * size_of(op.input));
    release(totals, n * size);
}

/* Integer keys as wide as the values have a loop of their own. */
static void check_kinds_of_key(mc_op op, size_t n)
{
    check_reduce_by_key((op.input + op.kind * 4 + 1) % (MC_F64 + 1), op, n);
    if (op.input == op.element.type && size_of(op.input) >= 4)
        check_reduce_by_key(size_of(op.input) == 4 ? MC_I32 : MC_U64, op, n);
}

ON_EVERY_PATH(reductions_by_key_match_a_serial_loop)
{
    for_each_operator(check_kinds_of_key);
}

/* The initial value is the first item, where that has the results' type. */
static void check_scan_by_key(mc_op op, size_t n)
{
    mc_type type = (op.input + op.kind * 4 + 2) % (MC_F64 + 1);
    size_t size = size_of(op.element.type), way = next_random() >> 62;
    void *keys = random_keys(type, n), *values = random_items(op, n), *out = guarded(n * size);
    bool seeded = way & 2 && op.input == op.element.type, in_place = size == size_of(op.input);
    mc_scan_options options = {way & 1, seeded ? values : NULL, keys, mc_equal(type)};
    OK(mc_scan_with(queue, op, &options, in_place ? memcpy(out, values, n * size) : values, n,
                    out));
    number start = seeded ? fold_item(op, identity_of(op), values, 0) : identity_of(op);
    number total = start;
    for (size_t i = 0; i < n; i++) {
        number before = starts_run(type, keys, i) ? start : total;
        total = fold_item(op, before, values, i);
        expect_result(op, out, i, options.exclusive ? before : total, n);
    }
    release(keys, n * size_of(type));
    release(values, n * size_of(op.input));
    release(out, n * size);
}

ON_EVERY_PATH(scans_by_key_match_a_serial_loop)
{
    for_each_operator(check_scan_by_key);
}

/* Each value is its position, so those that are kept give the runs' lengths. */
static void check_runs(mc_type type, size_t n)
{
    size_t size = size_of(type);
    void *keys = random_keys(type, n), *unique = memcpy(guarded(n * size), keys, n * size);
    uint64_t *lengths = guarded(n * sizeof *lengths), count, runs;
    uint32_t *starts = guarded(n * sizeof *starts);
    for (size_t i = 0; i < n; i++)
        starts[i] = (uint32_t)i;
    OK(mc_unique_by_key(queue, mc_equal(type), unique, starts, sizeof *starts, n, unique, starts,
                        &count));
    expect_first_keys(type, keys, n, unique, count);
    OK(mc_run_length_encode(queue, mc_equal(type), keys, n, NULL, lengths, &runs));
    size_t position = 0;
    for (size_t run = 0; run < runs && starts[run] == position && starts_run(type, keys, position);
         run++)
        position += lengths[run];
    cr_assert(runs == count && position == n, "%zu keys of type %d", n, type);
    release(keys, n * size);
    release(unique, n * size);
    release(lengths, n * sizeof *lengths);
    release(starts, n * sizeof *starts);
}

ON_EVERY_PATH(unique_and_run_lengths_find_the_same_runs)
{
    for (mc_type type = MC_I8; type <= MC_F64; type++)
        for (size_t i = 0, n; (n = test_length(i, sizeof(uint64_t))); i++)
            check_runs(type, n);
}
