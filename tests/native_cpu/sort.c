/* The sorts on each vector path and with several counts of threads, around each length at which
 * they change their method. A path that the processor lacks gives way to the next. */
#include <stdlib.h>
#include <string.h>

#include "sort_cases.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* No compiler can be found, so all that passes here works without one. */
static void open_with(const char *path, const char *threads)
{
    setenv("MC_CPU_VECTORS", path, 1);
    setenv("MC_CPU_THREADS", threads, 1);
    setenv("PATH", "", 1);
    open_device();
}

#define ON_PATH(name, path, threads) \
    Test(sort, name##_##path, .fini = close_device) \
    { \
        open_with(#path, #threads); \
        name(); \
    }
#define ON_EACH_PATH(name, avx512_threads, avx2_threads, portable_threads) \
    ON_PATH(name, avx512, avx512_threads) \
    ON_PATH(name, avx2, avx2_threads) \
    ON_PATH(name, portable, portable_threads)

static mc_order either_way(mc_type type, size_t choice)
{
    return choice % 2 ? mc_descending(type) : mc_ascending(type);
}

static void every_short_length(void)
{
    static const mc_type types[] = {MC_U32, MC_I32, MC_F32, MC_U64, MC_I64, MC_F64};
    for (size_t n = 2; n <= 700; n++) {
        for (size_t i = 0; i < COUNT(types); i++) {
            key_pattern pattern = i % 3 == n % 3 ? UNIFORM : (n / 3 + i) % PATTERN_COUNT;
            check_sort((sort_case){either_way(types[i], n / 7), pattern, .n = n});
        }
        check_sort(
            (sort_case){either_way(n % 12, n / 12), n / 5 % PATTERN_COUNT, n, .value_size = 4});
    }
}
ON_EACH_PATH(every_short_length, 1, 1, 1)

static void every_type_and_pattern(void)
{
    for (mc_type type = MC_I8; type <= MC_F64; type++) {
        for (key_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
            check_sort((sort_case){either_way(type, pattern), pattern, .n = 9001});
            check_sort((sort_case){either_way(type, pattern + 1), pattern, .n = 1500});
            check_sort(
                (sort_case){either_way(type, type + pattern), pattern, 9001, .value_size = 2});
        }
    }
}
ON_EACH_PATH(every_type_and_pattern, 1, 1, 1)

static void lengths_where_the_method_changes(void)
{
    static const size_t lengths[] = {2048, 4096, 8192, 16384, 32768};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        for (size_t n = lengths[i] - 1; n <= lengths[i] + 1; n++) {
            check_sort((sort_case){mc_ascending(MC_U32), UNIFORM, .n = n});
            check_sort((sort_case){mc_descending(MC_I64), ONE_OUT_OF_PLACE, .n = n});
            check_sort((sort_case){mc_ascending(MC_U16), ONE_OUT_OF_PLACE, .n = n});
            check_sort((sort_case){mc_ascending(MC_U64), CLUSTERED, n, .value_size = 4});
        }
    }
}
ON_EACH_PATH(lengths_where_the_method_changes, 2, 2, 2)

static void long_arrays(void)
{
    static const mc_type types[] = {MC_U32, MC_F64, MC_I16, MC_I64, MC_F32, MC_U8, MC_BF16};
    for (key_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        for (size_t i = 0; i < 3; i++) {
            mc_order order = either_way(types[(pattern * 3 + i) % COUNT(types)], pattern >> i);
            check_sort((sort_case){order, pattern, 120001, .value_size = i ? 0 : 4});
        }
    }
    check_sort((sort_case){mc_ascending(MC_U64), ALL_MAGNITUDES, 300007, .value_size = 8});
    check_sort((sort_case){mc_descending(MC_U64), SPARSE_BITS, 200003, .value_size = 4});
}
ON_EACH_PATH(long_arrays, 2, 7, 3)

/* One thread counts more of one key than its short counters hold. */
static void one_thread(void)
{
    check_sort((sort_case){mc_ascending(MC_U16), MOSTLY_ONE_KEY, 300007, .value_size = 4});
    check_sort((sort_case){mc_ascending(MC_U64), ALL_MAGNITUDES, 300007, .value_size = 4});
}
ON_PATH(one_thread, avx512, 1)

static void more_threads_than_pieces(void)
{
    check_sort((sort_case){mc_ascending(MC_I32), UNIFORM, .n = 1200007});
    check_sort((sort_case){mc_ascending(MC_U32), UNIFORM, 1200007, .value_size = 1});
    check_sort((sort_case){mc_ascending(MC_U32), UNIFORM, 50000, .value_size = 4});
}
ON_PATH(more_threads_than_pieces, avx512, 70)

static void bit_ranges(void)
{
    static const uint32_t widths[] = {8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64};
    for (mc_type type = MC_I8; type <= MC_F64; type++) {
        uint32_t width = widths[type];
        const uint32_t ranges[][2] = {{0, 1}, {width - 1, width}, {1, width}, {3, width - 2}};
        for (size_t i = 0; i < 2 * COUNT(ranges); i++) {
            mc_order order = mc_bit_range(either_way(type, i), ranges[i / 2][0], ranges[i / 2][1]);
            check_sort((sort_case){order, UNIFORM, .n = i % 3 ? 900 : 9000});
            check_sort((sort_case){order, EXTREMES, 300, .value_size = 4});
        }
    }
}
ON_EACH_PATH(bit_ranges, 2, 2, 2)

static void value_sizes(void)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 17, 300};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        check_sort((sort_case){mc_ascending(MC_F32), UNIFORM, 35000, .value_size = sizes[i]});
        check_sort((sort_case){mc_descending(MC_U64), CLUSTERED, 500, .value_size = sizes[i]});
    }
}
ON_PATH(value_sizes, avx512, 2)

static void segments(void)
{
    static const size_t lengths[] = {0, 1, 2, 0, 7, 33, 300, 16, 3};
    uint64_t offsets[1001] = {5};
    for (size_t i = 1; i < COUNT(offsets); i++)
        offsets[i] = offsets[i - 1] + (i == 500 ? 70000
                                       : i == 9 ? 9000
                                                : lengths[i % COUNT(lengths)]);
    static const mc_type types[] = {MC_I32, MC_F64, MC_F32, MC_U8, MC_U16};
    for (size_t i = 0; i < 2 * COUNT(types); i++) {
        check_sort((sort_case){either_way(types[i / 2], i / 3), i / 2 == 2 ? EXTREMES : UNIFORM,
                               offsets[1000] + 9, i % 2 * 4, offsets, .segments = 1000});
    }
}
ON_EACH_PATH(segments, 3, 1, 2)

/* Tiny segments are sorted in batches: first short ones between longer segments, then full ones. */
static void tiny_segments(void)
{
    uint64_t offsets[1004] = {0};
    for (size_t i = 1; i < COUNT(offsets); i++)
        offsets[i] = offsets[i - 1] + (i < 500 ? i * i % 23 : i % 17);
    for (mc_type type = MC_I8; type <= MC_F64; type++)
        check_sort((sort_case){either_way(type, type / 2), type % 2 ? UNIFORM : EXTREMES,
                               offsets[1003], type % 3 ? 0 : 4, offsets, .segments = 1003});
}
ON_EACH_PATH(tiny_segments, 1, 2, 1)

static void top_k(void)
{
    static const size_t lengths[] = {1, 2048, 2049, 40001};
    for (size_t i = 0; i < COUNT(lengths) * PATTERN_COUNT; i++) {
        size_t n = lengths[i % COUNT(lengths)], ks[] = {1, n / 90 + 1, (n + 1) / 2, n};
        for (size_t j = 0; j < COUNT(ks); j++)
            check_sort((sort_case){either_way((i / 4 + 5 * j) % 12, i / 3), i / COUNT(lengths), n,
                                   .value_size = (i + j) % 3 * 4, .k = ks[j]});
    }

    check_sort((sort_case){mc_bit_range(mc_ascending(MC_U32), 31, 32), NARROW, 9000, 4, .k = 70});
}
ON_EACH_PATH(top_k, 2, 1, 3)

/* Few enough to be sought by blocks, whose first items tie under most patterns. */
static void top_few(void)
{
    for (key_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        for (size_t k = 2; k <= 68; k += 66)
            check_sort((sort_case){either_way((pattern + k) % 12, pattern), pattern, 35003,
                                   .value_size = 4, .k = k});
}
ON_EACH_PATH(top_few, 2, 1, 3)

/* Enough of them to be counted. With a -0 or a NaN, or with values, they must not be. */
static void narrow_keys(void)
{
    static const mc_type types[] = {MC_I8, MC_U16, MC_I16, MC_F16, MC_BF16};
    for (size_t i = 0; i < COUNT(types); i++)
        check_sort((sort_case){either_way(types[i], i), i < 3 ? UNIFORM : FEW_KEYS, .n = 131075});
    check_sort((sort_case){mc_ascending(MC_F16), EXTREMES, .n = 131075});
    check_sort((sort_case){mc_ascending(MC_I16), SPARSE_BITS, 270000, 0, (uint64_t[]){7, 269990},
                           .segments = 1});
}
ON_PATH(narrow_keys, avx512, 2)
ON_PATH(narrow_keys, portable, 3)

/* The second pattern hides one key where no sample looks. */
static void few_different_keys(void)
{
    static const mc_type types[] = {MC_I32, MC_F32, MC_U64, MC_F64};
    for (size_t i = 0; i < 2 * COUNT(types); i++) {
        key_pattern pattern = i % 2 ? FEW_KEYS_AND_A_STRANGER : FEW_KEYS;
        check_sort((sort_case){either_way(types[i / 2], i / 3), pattern, .n = 40000 + 4099 * i});
    }
}
ON_EACH_PATH(few_different_keys, 1, 3, 2)

static void short_arrays_start_no_thread(void)
{
    size_t threads = count_entries("/proc/self/task");
    check_sort((sort_case){mc_ascending(MC_U32), UNIFORM, .n = 20000});
    check_sort((sort_case){mc_ascending(MC_F32), UNIFORM, 20000, .value_size = 4});
    cr_assert_eq(count_entries("/proc/self/task"), threads);
    check_sort((sort_case){mc_ascending(MC_U32), UNIFORM, .n = 40000});
    cr_assert_gt(count_entries("/proc/self/task"), threads);
}
ON_PATH(short_arrays_start_no_thread, avx512, 4)

static uint32_t *falling_keys(size_t n)
{
    uint32_t *keys = device_block(n * sizeof *keys);
    for (uint32_t i = 0; i < n; i++)
        keys[i] = ~i;
    return keys;
}

static size_t count_unmoved(const uint32_t *keys, size_t n)
{
    uint32_t unmoved = 0;
    while (unmoved < n && keys[unmoved] == ~unmoved)
        unmoved++;
    return unmoved;
}

static void without_scratch_nothing_moves(void)
{
    size_t n = 4 * MIB;
    uint32_t *keys = falling_keys(2 * n), *values = keys + n;

    mc_pool *pool;
    uint64_t reserved;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, reserved));
    FAILS(mc_sort_pairs(queue, mc_ascending(MC_U32), keys, values, sizeof *values, n),
          MC_ERROR_OUT_OF_MEMORY, "mc_sort_pairs");
    cr_assert_eq(count_unmoved(keys, 2 * n), 2 * n);
}
ON_PATH(without_scratch_nothing_moves, avx512, 2)

static void bad_offsets(void)
{
    size_t n = 100000;
    uint32_t *keys = falling_keys(2 * n);
    uint64_t *offsets = device_block(4 * sizeof *offsets);
    const uint64_t lists[][4] = {{0, n, 0, n}, {0, 5, 9, 2 * n}, {UINT64_MAX, 0, 1, 2}};

    for (size_t i = 0; i < COUNT(lists); i++) {
        OK(mc_copy(queue, offsets, lists[i], sizeof lists[i]));
        OK(mc_segmented_sort(queue, mc_ascending(MC_U32), keys, NULL, 0, n, offsets, 3));
        cr_assert_eq(count_unmoved(keys, 2 * n), 2 * n);
    }
}
ON_PATH(bad_offsets, avx512, 2)

/* Needs 8 GiB. */
Test(sort, more_than_four_billion_keys, .fini = close_device, .timeout = 600)
{
    open_with("avx512", "2");
    if (!getenv("MC_TEST_EXHAUSTIVE")) cr_skip_test("needs MC_TEST_EXHAUSTIVE=1");
    size_t n = 4 * GIB + MIB, zeros = n - (size_t)255 * 3;
    uint8_t *keys = device_block(n);
    for (size_t i = 0; i < n - zeros; i++)
        keys[n - 2 - i * 5 * MIB] = (uint8_t)(1 + i % 255);
    OK(mc_sort(queue, mc_ascending(MC_U8), keys, n));
    cr_assert(keys[0] == 0 && memcmp(keys, keys + 1, zeros - 1) == 0);
    for (size_t i = 0; i < n - zeros; i++)
        cr_assert_eq(keys[zeros + i], 1 + i / 3);
}
