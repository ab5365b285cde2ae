/* validate: calls that leave their blocks, and guards. */
#include <sys/mman.h>

#include "mistakes.h"

VALIDATING_SUITE(memory);

Test(memory, copies_and_fills_stay_within_live_blocks)
{
    static char host[2000];
    char *block = take(1000);
    const char *named = block_text(block, 1000);
    OK(mc_copy(queue, block, host, 1000));
    OK(mc_fill_2d(queue, block, 450, "", 1, 100, 3));
    OK(mc_copy(queue, block + 1000, host, 0));
    REJECTED(mc_copy(queue, block, host, 1001), "mc_copy: to=", named);
    REJECTED(mc_copy(queue, host, block + 999, 2), "mc_copy: from=", "past the end");
    REJECTED(mc_fill(queue, block + 1000, "", 1, 1), "mc_fill: to=", named);
    REJECTED(mc_fill_2d(queue, block, 450, "", 1, 101, 3), "mc_fill_2d: to=", named);
    REJECTED(mc_copy_2d(queue, host, 101, block, 450, 101, 3), "mc_copy_2d: from=", named);
    REJECTED(mc_copy_2d(queue, block, 450, host, 101, 101, 3), "mc_copy_2d: to=", named);
    REJECTED(mc_copy_between(queue, host, queue, block, 1001), "from=", named);
    REJECTED(mc_prefetch(queue, block, 1001, MC_TO_HOST), "mc_prefetch", named);
    REJECTED(mc_advise(device, block, 1001, MC_ADVISE_DEFAULT), "mc_advise", named);
    mc_pool *pool;
    mc_heap *heap;
    mc_pool_options over = {.memory = block, .memory_size = KIB};
    REJECTED(mc_pool_create_with(device, &over, &pool), "memory=", named);
    REJECTED(mc_heap_create_with(device, &(mc_heap_options){MIB, .memory = block}, &heap),
             "memory=", named);

    OK(mc_free(queue, block));
    REJECTED(mc_copy(queue, host, block + 500, 1), "freed by mc_free", named);
    REJECTED(mc_fill(queue, block, "", 1, 1), "freed by mc_free", named);
    REJECTED(mc_free(queue, block), "freed by mc_free", named);
    REJECTED(mc_use_on(queue, block), "freed by mc_free", named);
}

Test(memory, a_stale_pointer_is_found_after_more_blocks_of_its_size)
{
    const size_t sizes[] = {100, 5000, MIB};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        void *stale = take(sizes[i]);
        OK(mc_free(queue, stale));
        for (int round = 0; round < 20; round++) {
            void *next = take(sizes[i]);
            REJECTED(mc_fill(queue, stale, "", 1, 1), "freed by", block_text(stale, sizes[i]));
            REJECTED(mc_free(queue, stale), "freed by", block_text(stale, sizes[i]));
            OK(mc_free(queue, next));
        }
    }
}

Test(memory, quarantined_blocks_are_bounded_and_count_as_free)
{
    mc_pool *pool;
    uint64_t value;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    for (size_t i = 0; i < 200; i++) {
        void *block;
        OK(mc_pool_alloc(pool, queue, i % 2 ? 100 : 10 * MIB, 0, &block));
        OK(mc_free(queue, block));
        if (i != 190) continue;
        OK(mc_pool_trim(pool, 0));
        OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &value));
        cr_assert_eq(value, 0);
    }
    OK(mc_pool_get(pool, MC_POOL_PEAK_RESERVED_BYTES, &value));
    cr_assert_lt(value, 256 * MIB);
    OK(mc_pool_get(pool, MC_POOL_PEAK_LIVE_BYTES, &value));
    cr_assert_lt(value, 11 * MIB);
    OK(mc_pool_destroy(pool));
}

enum { N = 64 };

/* Expects the call to be rejected with each of its arrays in turn, `at[i]`, a byte too short; an
 * array of size 0 has no known extent, and is freed instead. The call never reaches the adapter. */
#define EACH_ARRAY(call, ...) \
    for (const size_t sizes[] = {__VA_ARGS__}, *size = sizes; \
         size < sizes + sizeof sizes / sizeof *sizes; size++) { \
        void *at[8]; \
        const char *named = lay_out(at, (size_t)(size - sizes), *size); \
        REJECTED(call, *size ? "past the end" : "freed", named); \
    }

/* The short array has just enough room for the byte that is missing. */
static const char *lay_out(void **at, size_t wrong, size_t size)
{
    static char *roomy, *tight, *freed;
    if (!roomy) {
        roomy = take(8 * KIB);
        tight = take(4 * KIB);
        OK(mc_free(queue, freed = take(MIB)));
    }
    for (size_t i = 0; i < 8; i++)
        at[i] = roomy + i * KIB;
    at[wrong] = size ? tight + 4 * KIB - (size - 1) : freed;
    return size ? block_text(tight, 4 * KIB) : block_text(freed, MIB);
}

Test(memory, every_array_of_a_reduction_or_scan_is_checked)
{
    mc_op op = mc_widen(mc_sum(MC_U16), MC_U64), least = mc_min(MC_F32);
    mc_equality equal = mc_equal(MC_U32);
    mc_element byte = mc_scalar(MC_U8), half = mc_scalar(MC_U16);
    EACH_ARRAY(mc_reduce(queue, op, at[0], N, at[1]), 2 * N, 8)
    EACH_ARRAY(
        mc_transform_reduce(queue, mc_custom_map(byte, half, "", at[2]), op, at[0], N, at[1]), N, 8,
        0)
    EACH_ARRAY(mc_find_extreme(queue, least, at[0], N, at[1], at[2]), 4 * N, 4, 8)
    EACH_ARRAY(mc_segmented_reduce(queue, op, at[0], N, at[1], 3, at[2]), 2 * N, 32, 24)
    EACH_ARRAY(mc_reduce_by_key(queue, equal, op, at[0], at[1], N, at[2], at[3], at[4]), 4 * N,
               2 * N, 0, 0, 8)
    EACH_ARRAY(mc_run_length_encode(queue, equal, at[0], N, at[1], at[2], at[3]), 4 * N, 0, 0, 8)
    EACH_ARRAY(mc_inclusive_scan(queue, op, at[0], N, at[1]), 2 * N, 8 * N)
    EACH_ARRAY(mc_exclusive_scan(queue, op, at[0], N, at[1]), 2 * N, 8 * N)
    EACH_ARRAY(mc_scan_with(queue, op, &(mc_scan_options){.keys = at[2], .equality = equal}, at[0],
                            N, at[1]),
               2 * N, 8 * N, 4 * N)
}

Test(memory, every_array_of_a_selection_is_checked)
{
    mc_element item = mc_custom_element("item", 12, "");
#define TEST(data) mc_custom_predicate(item, "", data)
    EACH_ARRAY(mc_select_flagged(queue, 3, at[0], at[1], N, at[2], at[3]), 3 * N, N, 0, 8)
    EACH_ARRAY(mc_partition_flagged(queue, 3, at[0], at[1], N, at[2], at[3]), 3 * N, N, 3 * N, 8)
    EACH_ARRAY(mc_select_if(queue, TEST(at[3]), at[0], N, at[1], at[2]), 12 * N, 0, 8, 0)
    EACH_ARRAY(mc_partition_if(queue, TEST(at[3]), at[0], N, at[1], at[2]), 12 * N, 12 * N, 8, 0)
    EACH_ARRAY(mc_partition_three_way(queue, TEST(at[3]), TEST(at[4]), at[0], N, at[1], at[2]),
               12 * N, 12 * N, 16, 0, 0)
    EACH_ARRAY(mc_unique_by_key(queue, mc_equal(MC_F64), at[0], at[1], 5, N, at[2], at[3], at[4]),
               8 * N, 5 * N, 0, 0, 8)
}

Test(memory, every_array_of_the_other_algorithms_is_checked)
{
    mc_order order = mc_ascending(MC_I32);
    mc_element byte = mc_scalar(MC_U8), half = mc_scalar(MC_BF16);
    EACH_ARRAY(mc_histogram_even(queue, MC_I16, at[0], N, "", "", 5, at[1]), 2 * N, 40)
    EACH_ARRAY(mc_histogram(queue, MC_I16, at[0], N,
                            (mc_bins[]){{2, .counts = at[1]}, {3, .counts = at[2]}}, 2),
               4 * N, 16, 24)
    EACH_ARRAY(mc_transform(queue, mc_custom_map(byte, half, "", at[2]), at[0], N, at[1]), N, 2 * N,
               0)
    EACH_ARRAY(mc_adjacent_difference(queue, MC_F64, at[0], N, at[1]), 8 * N, 8 * N)
    EACH_ARRAY(mc_copy_batch(queue, at[0], 2), 48)
    EACH_ARRAY(mc_sort(queue, order, at[0], N), 4 * N)
    EACH_ARRAY(mc_sort_pairs(queue, order, at[0], at[1], 3, N), 4 * N, 3 * N)
    EACH_ARRAY(mc_segmented_sort(queue, order, at[0], at[1], 3, N, at[2], 2), 4 * N, 3 * N, 24)
    EACH_ARRAY(mc_merge(queue, order, (mc_sequence){at[0], at[1], 5},
                        (mc_sequence){at[2], at[3], 7}, 3, at[4], at[5]),
               20, 15, 28, 21, 48, 36)
    EACH_ARRAY(mc_top_k(queue, order, at[0], at[1], 3, N, 5, at[2], at[3]), 4 * N, 3 * N, 20, 15)
}

static void write_byte(char *block, size_t offset)
{
    static mc_kernel *poke;
    if (!poke)
        poke = kernel_of(
            build(SOURCE(MC_KERNEL void poke(MC_GLOBAL char *to, uint64_t at) { to[at] = 0; }), ""),
            "poke");
    OK(MC_LAUNCH(queue, poke, 1, 1, block, offset));
}

Test(memory, a_write_past_the_end_is_found_at_the_free)
{
    mc_pool *pool;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    const size_t sizes[] = {1, 1000, 4096, 2 * MIB};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        size_t size = sizes[i / 2], usable, pitch;
        bool beyond = i % 2;
        void *blocks[5] = {take(size)};
        OK(mc_pool_calloc(pool, NULL, size, 1, 0, &blocks[1]));
        OK(mc_pool_realloc(pool, queue, 300, 0, &blocks[2]));
        OK(mc_pool_realloc(pool, queue, size, 0, &blocks[2]));
        OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, size, &blocks[3]));
        OK(mc_pool_alloc_pitched(pool, queue, size, 2, &pitch, &blocks[4]));
        OK(mc_usable_size(device, blocks[0], &usable));
        cr_assert_eq(usable, size);
        for (size_t j = 0; j < 5; j++) {
            size_t end = j == 4 ? 2 * pitch : size;
            write_byte(blocks[j], beyond ? end + j % 2 * 63 : end - 1);
            mc_status status = j == 1   ? mc_pool_free(pool, blocks[j])
                               : j == 3 ? mc_memory_free(device, blocks[j])
                                        : mc_free(queue, blocks[j]);
            if (beyond)
                REJECTED(status, "wrote past the end", block_text(blocks[j], end));
            else
                OK(status);
        }
    }
    OK(mc_pool_destroy(pool));
}

Test(memory, a_resize_finds_the_write_and_changes_nothing)
{
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    void *block = take(100), *before = block;
    write_byte(block, 104);
    REJECTED(mc_pool_realloc(pool, queue, MIB, 0, &block), "mc_pool_realloc", "bytes 104 to 104");
    cr_assert_eq(block, before);
    OK(mc_pool_realloc(pool, queue, MIB, 0, &block));
    REJECTED(mc_fill(queue, before, "", 1, 1), "freed by mc_pool_realloc", block_text(before, 100));
    OK(mc_free(queue, block));
}

Test(memory, reserved_pages_must_be_mapped)
{
    if (!supports(MC_CAN_MAP_PAGES)) cr_skip_test("needs mapping");
    uint64_t page;
    char *base;
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    OK(mc_address_reserve(device, 10 * page, (void **)&base));
    OK(mc_address_map(device, base + 7 * page, 3 * page));
    OK(mc_fill(queue, base + 8 * page - 1, "", 1, 2));
    REJECTED(mc_fill(queue, base + 7 * page - 1, "", 1, 2), "not mapped", "mc_address_reserve");
    REJECTED(mc_fill(queue, base + 10 * page - 1, "", 1, 2), "past the end", "mc_address_reserve");
    OK(mc_address_unmap(device, base + 8 * page, 2 * page));
    REJECTED(mc_fill(queue, base + 8 * page - 1, "", 1, 2), "not mapped", "mc_fill");
    OK(mc_address_unmap(device, base + 7 * page, page));
    OK(mc_address_release(device, base));
}

Test(memory, a_freed_address_is_a_mistake_until_somebody_else_maps_it)
{
    if (!adapter_is("native_cpu")) cr_skip_test("needs device memory that is the host's");
    void *raw;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 64 * MIB, &raw));
    REJECTED(mc_fill(queue, raw, "", 1, 64 * MIB + 1), "past the end", "mc_memory_alloc");
    OK(mc_memory_free(device, raw));
    REJECTED(mc_fill(queue, raw, "", 1, 1), "freed by mc_memory_free", block_text(raw, 64 * MIB));
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    cr_assert_eq(mmap(raw, MIB, PROT_READ | PROT_WRITE, flags, -1, 0), raw);
    OK(mc_fill(queue, raw, "", 1, MIB));
}

static bool free_meanwhile(void *block, mc_pool *pool, size_t size)
{
    (void)size;
    REJECTED(mc_pool_free(pool, block), "already freeing", block_text(block, KIB));
    return false;
}

Test(memory, of_two_calls_that_free_a_block_at_once_the_second_is_refused)
{
    mc_pool *pool;
    void *block = take(KIB);
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_on_out_of_memory(pool, free_meanwhile, block));
    FAILS(mc_pool_realloc(pool, queue, SIZE_MAX, 0, &block), MC_ERROR_OUT_OF_MEMORY, "");
    REJECTED(mc_fill(queue, block, "", 1, KIB + 1), "past the end", block_text(block, KIB));
    OK(mc_free(queue, block));
}
