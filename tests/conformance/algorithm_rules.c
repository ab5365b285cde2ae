/* What holds for all the device-wide algorithms: refusals, scratch, the cache of programs. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_rules);

#define REFUSED(call, text) FAILS(call, MC_ERROR_INVALID_ARGUMENT, text)

static const uint32_t zero;

static mc_op custom_sum(const char *body)
{
    return mc_custom_op(mc_scalar(MC_U32), body, &zero);
}

Test(algorithm_rules, bad_arrays_are_refused)
{
    mirror array = random_bytes(100, 4), other = random_bytes(100, 8);
    uint32_t *items = array.device;
    uint64_t *counts = other.device;
    mc_op sum = mc_sum(MC_U32);
    REFUSED(mc_reduce(NULL, sum, items, 1, counts), "queue is NULL");
    REFUSED(mc_reduce(queue, sum, NULL, 1, items), "in is NULL");
    REFUSED(mc_reduce(queue, sum, NULL, 0, NULL), "out is NULL");
    REFUSED(mc_reduce(queue, sum, (char *)items + 2, 1, counts), "in is not aligned");
    REFUSED(mc_reduce(queue, sum, items, SIZE_MAX / 4 + 2, counts), "past the end");
    REFUSED(mc_reduce(queue, sum, items, 10, items + 9), "in and out overlap");
    REFUSED(mc_inclusive_scan(queue, sum, items, 10, items + 1), "in and out overlap");
    REFUSED(mc_exclusive_scan(queue, sum, items + 9, 10, items), "in and out overlap");
    REFUSED(mc_inclusive_scan(queue, mc_widen(sum, MC_U64), counts, 10, counts), "overlap");
    REFUSED(mc_scan_with(queue, sum, NULL, items, 10, items), "options is NULL");
    REFUSED(mc_select_flagged(queue, 1, counts + 1, array.device, 9, items, counts),
            "flags overlap");
    REFUSED(mc_select_flagged(queue, 4, items + 1, other.device, 9, items, counts + 9), "overlap");
    REFUSED(mc_select_flagged(queue, 4, items, other.device, 9, items, NULL), "count is NULL");
    REFUSED(mc_select_flagged(queue, 0, items, other.device, 9, items, counts + 9), "item_size");
    REFUSED(mc_segmented_reduce(queue, sum, items, 1, counts, SIZE_MAX, items + 1), "past the end");
    REFUSED(mc_copy_batch(queue, NULL, 1), "copies is NULL");
    EXPECT(array);
    EXPECT(other);
    free_mirrors();
}

Test(algorithm_rules, bad_operators_and_bins_are_refused)
{
    uint64_t *in = device_block(800), *out = device_block(800);
    mc_element huge = mc_custom_element("huge", MC_MAX_ELEMENT_BYTES + 1, "");
    mc_map map = mc_custom_map(mc_scalar(MC_U8), mc_scalar(MC_U8), "return x;", NULL);
    REFUSED(mc_reduce(queue, mc_sum((mc_type)12), in, 1, out), "12 is no mc_type");
    REFUSED(mc_reduce(queue, mc_widen(mc_sum(MC_U32), MC_U16), in, 1, out), "accumulator");
    REFUSED(mc_reduce(queue, mc_widen(mc_sum(MC_F32), MC_I64), in, 1, out), "accumulator");
    REFUSED(mc_reduce(queue, custom_sum(NULL), in, 1, out), "body is NULL");
    REFUSED(mc_reduce(queue, mc_custom_op(huge, "", in), in, 1, out), "from 1 to 256 bytes");
    REFUSED(mc_transform_reduce(queue, map, mc_sum(MC_U32), in, 1, out), "the map does not give");
    REFUSED(mc_find_extreme(queue, mc_sum(MC_U32), in, 1, out, NULL), "mc_min or mc_max");

    const float bounds[] = {0, 1, INFINITY, NAN, 2};
    REFUSED(mc_histogram_even(queue, MC_F32, in, 1, bounds, bounds, 4, out), "less than upper");
    REFUSED(mc_histogram_even(queue, MC_F32, in, 1, bounds, bounds + 3, 4, out), "less than upper");
    REFUSED(mc_histogram_even(queue, MC_F32, in, 1, bounds, bounds + 2, 4, out), "finite");
    REFUSED(mc_histogram_even(queue, MC_F32, in, 1, bounds, bounds + 1, 0, out), "no bins");
    REFUSED(mc_histogram_even(queue, MC_F32, in, 1, bounds, bounds + 1, 1u << 31, out), "at most");
    REFUSED(mc_histogram_range(queue, MC_F32, in, 1, bounds, 4, out), "edges 2 and 3");

    static const char *const bad_tiles[] = {"scan", "scan=48x4", "*=64x0", "scan=64x4;x=1x1"};
    for (size_t i = 0; i < COUNT_OF(bad_tiles); i++) {
        setenv("MC_TILES", bad_tiles[i], 1);
        REFUSED(mc_reduce(queue, custom_sum("return a + b;"), in, 1, out), "MC_TILES");
    }
}

Test(algorithm_rules, a_bad_body_or_size_fails_with_the_log)
{
    uint32_t *in = device_block(800), *out = device_block(800);
    FAILS(mc_reduce(queue, custom_sum("\nreturn a + unheard_of;"), in, 2, out), MC_ERROR_BUILD,
          "unheard_of");
    mc_op wrong = mc_custom_op(mc_custom_element("uint16_t", 4, NULL), "return a;", &zero);
    FAILS(mc_reduce(queue, wrong, in, 2, out), MC_ERROR_BUILD, "must_have_the_size_given");
    if (simulated()) return; /* its compiler runs with no warnings, so none becomes an error */
    FAILS(mc_reduce(queue, custom_sum("a += b;"), in, 2, out), MC_ERROR_BUILD, "return");
}

Test(algorithm_rules, a_users_macros_reach_the_bodies_and_not_the_algorithm)
{
    uint32_t items[] = {1, 2, 3}, *array = device_block(sizeof items);
    mc_element element = mc_custom_element("uint32_t", sizeof *items,
                                           "#define count 10\n  #  define n(x) (x)\n"
                                           "#ifndef MC_GLOBAL\n#define MC_GLOBAL\n#endif");
    OK(mc_copy(queue, array, items, sizeof items));
    OK(mc_transform(queue, mc_custom_map(element, element, "return n(x) * count;", NULL), array, 3,
                    array));
    download(items, array, sizeof items);
    cr_assert(items[0] == 10 && items[1] == 20 && items[2] == 30);
}

Test(algorithm_rules, an_output_may_be_just_long_enough)
{
    enum { N = 4096, KEPT = 64 };
    uint32_t *blocks[2], last;
    for (size_t i = 0; i < 2; i++)
        OK(mc_alloc(queue, N, (void **)&blocks[i]));
    uint32_t *out = blocks[blocks[1] < blocks[0]];
    uint8_t *flags = (uint8_t *)blocks[blocks[0] < blocks[1]];
    cr_assert_lt((uintptr_t)flags, (uintptr_t)out + N * sizeof *out);
    OK(mc_fill(queue, flags, "", 1, N));
    OK(mc_fill(queue, flags + N - KEPT, "x", 1, KEPT));
    mirror in = random_bytes(N, 4);
    OK(mc_select_flagged(queue, 4, in.device, flags, N, out, device_block(8)));
    download(&last, out + KEPT - 1, sizeof last);
    cr_assert_eq(last, ((uint32_t *)in.host)[N - 1]);
    for (size_t i = 0; i < 2; i++)
        OK(mc_free(queue, blocks[i]));
    free_mirrors();
}

/* The arrays are outside the pool, which can then be held to nothing. */
Test(algorithm_rules, without_scratch_nothing_is_written)
{
    enum { N = 140001 };
    static uint32_t items[N], found[N];
    for (size_t i = 0; i < N; i++)
        items[i] = (uint32_t)draw();
    uint32_t *array = device_block(sizeof items);
    OK(mc_copy(queue, array, items, sizeof items));
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 0));
    mc_op sum = !builds_slowly() ? custom_sum("return a + b;") : mc_sum(MC_U32);
    FAILS(mc_inclusive_scan(queue, sum, array, N, array), MC_ERROR_OUT_OF_MEMORY, "no scratch");
    FAILS(mc_adjacent_difference(queue, MC_U32, array, N, array), MC_ERROR_OUT_OF_MEMORY,
          "no scratch");
    download(found, array, sizeof found);
    cr_assert_arr_eq(found, items, sizeof items);

    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, UINT64_MAX));
    OK(mc_inclusive_scan(queue, sum, array, N, array));
    download(found, array, sizeof found);
    for (size_t i = 1; i < N; i++)
        items[i] += items[i - 1];
    cr_assert_arr_eq(found, items, sizeof items);
    uint64_t live;
    OK(mc_pool_get(pool, MC_POOL_LIVE_BLOCKS, &live));
    cr_assert_eq(live, 0);
}

/* The reduction of {6, 3} under a body that lives only as long as the call; 0 on failure. */
static uint32_t combine_pair(char symbol)
{
    char body[] = "return a ? b;";
    *strchr(body, '?') = symbol;
    uint32_t items[] = {6, 3, 0}, *array = NULL;
    bool worked = mc_alloc(queue, sizeof items, (void **)&array) == MC_OK &&
                  mc_copy(queue, array, items, sizeof items) == MC_OK &&
                  mc_reduce(queue, custom_sum(body), array, 2, array + 2) == MC_OK &&
                  mc_copy(queue, items, array, sizeof items) == MC_OK;
    return mc_free(queue, array) == MC_OK && worked ? items[2] : 0;
}

static void *combine_pairs(void *wrong)
{
    for (int round = 0; round < 20; round++)
        *(int *)wrong += combine_pair('+') != 9 || combine_pair('^') != 5;
    return NULL;
}

Test(algorithm_rules, programs_are_found_by_their_text_from_any_thread_or_child)
{
    if (!builds_are_cheap()) cr_skip_test("needs MC_TEST_EXHAUSTIVE=1 on this adapter");
    pthread_t threads[3];
    int wrong[3] = {0};
    for (size_t i = 0; i < 3; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, combine_pairs, &wrong[i]), 0);
    for (size_t i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        cr_assert_eq(wrong[i], 0);
    }
    if (!adapter_is("native_cpu")) return;
    pid_t child = fork();
    if (child == 0) _exit(combine_pair('+') != 9 || combine_pair('|') != 7);
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

/* In a child, whose first call reads MC_CPU_THREADS. The body keeps to the portable kernels. */
static void scan_floats(const char *threads, int report)
{
    enum { N = 1000003 };
    static const float no_sum;
    setenv("MC_CPU_THREADS", threads, 1);
    open_device();
    mirror items = mirror_of(N, 4);
    for (size_t i = 0; i < N; i++)
        ((float *)items.host)[i] = (float)(draw() % 1000) / 7;
    upload_mirror(items);
    mc_op sum = mc_custom_op(mc_scalar(MC_F32), "return a + b;", &no_sum);
    OK(mc_inclusive_scan(queue, sum, items.device, N, items.device));
    download(items.host, items.device, items.size);
    uint64_t hash = 0;
    for (size_t i = 0; i < N; i++)
        hash = hash * 31 + ((uint32_t *)items.host)[i];
    _exit(write(report, &hash, sizeof hash) != sizeof hash);
}

Test(algorithm_threads, float_results_do_not_depend_on_their_number)
{
    const char *adapters = getenv("MC_ADAPTERS");
    if (!adapters || strcmp(adapters, "native_cpu") != 0) cr_skip_test("for the native CPU");
    uint64_t hashes[2];
    for (size_t i = 0; i < 2; i++) {
        int ends[2];
        cr_assert_eq(pipe(ends), 0);
        pid_t child = fork();
        if (child == 0) scan_floats(i ? "3" : "1", ends[1]);
        close(ends[1]);
        cr_assert_eq(read(ends[0], &hashes[i], sizeof *hashes), sizeof *hashes);
        close(ends[0]);
        waitpid(child, NULL, 0);
    }
    cr_assert_eq(hashes[0], hashes[1]);
}

static uint64_t number_at(const void *from, size_t size)
{
    uint64_t value = 0;
    download(&value, from, size);
    return value;
}

/* All items are 1, but for a 2 near the end. */
Test(algorithm_rules, more_items_than_32_bits_count)
{
    const size_t n = ((size_t)1 << 32) + 1001, odd = n - 7;
    uint64_t largest;
    OK(mc_device_get(device, MC_DEVICE_MAX_ALLOCATION_BYTES, &largest));
    if (!is_exhaustive() || simulated() || largest < n)
        cr_skip_test("needs MC_TEST_EXHAUSTIVE=1 and one allocation above 4 GiB");
    uint8_t *items = device_block(n), *small;
    uint64_t *out = device_block(64), *count = device_block(8);
    OK(mc_alloc(queue, 256, (void **)&small));
    OK(mc_fill(queue, items, "\1", 1, n));
    OK(mc_fill(queue, items + odd, "\2", 1, 1));

    OK(mc_reduce(queue, mc_widen(mc_sum(MC_U8), MC_U64), items, n, out));
    cr_expect_eq(number_at(out, 8), n + 1);
    OK(mc_argmax(queue, MC_U8, items, n, NULL, out));
    cr_expect_eq(number_at(out, 8), odd);
    OK(mc_histogram_range(queue, MC_U8, items, n, "\0\2\3", 2, out));
    cr_expect_eq(number_at(out, 8), n - 1);
    const uint64_t offsets[] = {0, odd, n};
    OK(mc_copy(queue, out + 4, offsets, sizeof offsets));
    OK(mc_segmented_reduce(queue, mc_widen(mc_sum(MC_U8), MC_U64), items, n, out + 4, 2, out));
    cr_expect(number_at(out, 8) == odd && number_at(out + 1, 8) == 8);
    mc_equality equal = mc_custom_equal(mc_scalar(MC_U8), "return a == b;");
    OK(mc_run_length_encode(queue, equal, items, n, NULL, (uint64_t *)small, count));
    cr_expect(number_at(count, 8) == 3 && number_at(small, 8) == odd);
    mc_predicate late = mc_custom_predicate(mc_scalar(MC_U8), "return i >> 32 && x == 2;", NULL);
    OK(mc_select_if(queue, late, items, n, small, count));
    cr_expect(number_at(count, 8) == 1 && number_at(small, 1) == 2);
    OK(mc_inclusive_scan(queue, mc_custom_op(mc_scalar(MC_U8), "return a + b;", &zero), items, n,
                         items));
    cr_expect_eq(number_at(items + n - 1, 1), (uint8_t)(n + 1));
    OK(mc_free(queue, small));
}
