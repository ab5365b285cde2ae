/* How much a pool holds. */

#include "pool_helpers.h"

SUITE(pool_growth);

/* How soon a host block comes back depends on the queue's pace, which waiting takes out of play. */
static void run_sequence(mc_pool *pool, mc_memory_kind kind)
{
    void *blocks[40] = {0};
    uint32_t state = 1;
    for (int step = 0; step < 400; step++) {
        state = state * 1664525 + 1013904223;
        void **block = &blocks[(state >> 8) % COUNT(blocks)];
        OK(mc_free(queue, *block));
        if (kind == MC_MEMORY_HOST) OK(mc_queue_wait(queue));
        *block = take(pool, queue, 1 + ((state >> 9) >> (state >> 28)));
    }
    free_all(queue, blocks, COUNT(blocks));
    OK(mc_queue_wait(queue));
}

Test(pool_growth, a_sequence_that_repeats_needs_no_driver_call)
{
    for (int variant = 0; variant < 3; variant++) {
        mc_pool_options options = {.kind = variant == 2 ? MC_MEMORY_HOST : MC_MEMORY_DEVICE,
                                   .plain_chunks = variant == 1};
        if (!has_kind(options.kind)) continue;
        mc_pool *pool = new_pool(options);
        for (int pass = 0; pass < 4; pass++)
            run_sequence(pool, options.kind);
        uint64_t calls = figure(pool, MC_POOL_DRIVER_CALLS);
        cr_assert_gt(calls, 0);
        for (int pass = 0; pass < 3; pass++)
            run_sequence(pool, options.kind);
        cr_assert_eq(figure(pool, MC_POOL_DRIVER_CALLS), calls, "variant %d", variant);
        OK(mc_pool_destroy(pool));
    }
}

/* The simulated driver finishes a marker after a few queries, however long they take. */
Test(pool_growth, a_loop_over_one_host_block_stays_small_on_a_busy_machine)
{
    if (!simulated()) cr_skip_test("needs a driver whose pace is not the clock's");
    mc_pool *pool = new_pool((mc_pool_options){.kind = MC_MEMORY_HOST});
    for (int i = 0; i < 1000; i++)
        OK(mc_free(queue, take(pool, queue, 6 * MIB)));
    cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 18 * MIB);
    OK(mc_pool_destroy(pool));
}

Test(pool_growth, growing_sizes_leave_no_trail)
{
    for (int chunks = 0; chunks < 2; chunks++) {
        mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = chunks});
        for (size_t size = 2 * MIB; size <= 64 * MIB; size += MIB)
            OK(mc_free(queue, take(pool, queue, size)));
        cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES),
                      chunks || !supports(MC_CAN_MAP_PAGES) ? 100 * MIB : 64 * MIB);
        OK(mc_pool_destroy(pool));
        pool = new_pool((mc_pool_options){.plain_chunks = chunks});
        for (size_t size = 256; size <= MIB; size += size / 16)
            OK(mc_free(queue, take(pool, queue, size)));
        cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 12 * MIB, "every class: 22 MiB");
        OK(mc_pool_destroy(pool));
    }
}

/* At most 1 MiB is live, in sizes of every class, and with lifetimes of every length. */
static void use_little(mc_pool *pool)
{
    void *blocks[16] = {0};
    size_t sizes[COUNT(blocks)] = {0}, live = 0;
    uint32_t state = 1;
    for (int step = 0; step < 600; step++) {
        state = state * 1664525 + 1013904223;
        size_t place = (state >> 4) % (1 + (state >> 8) % COUNT(blocks));
        OK(mc_free(queue, blocks[place]));
        live -= sizes[place];
        sizes[place] = ((state >> 12) >> (state >> 7) % 9) % (MIB - live + 1);
        live += sizes[place];
        blocks[place] = take(pool, queue, sizes[place]);
    }
    free_all(queue, blocks, COUNT(blocks));
}

Test(pool_growth, a_small_user_pays_little)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    use_little(pool);
    cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 6 * MIB);
    OK(mc_pool_destroy(pool));

    pool = limited_pool(MIB + MIB / 4, false);
    use_little(pool);
    OK(mc_pool_destroy(pool));
}

Test(pool_growth, blocks_that_grow_side_by_side_seldom_move)
{
    for (int chunks = 0; chunks < 2; chunks++) {
        mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = chunks});
        void *blocks[2] = {0};
        int moves = 0;
        for (size_t step = 0; step < 1000; step++) {
            void **block = &blocks[step % 2], *before = *block;
            OK(mc_pool_realloc(pool, queue, 128 * KIB + step * 4 * KIB, 0, block));
            moves += *block != before;
        }
        cr_assert_lt(moves, 40, "%d moves", moves);
        cr_assert_leq(figure(pool, MC_POOL_LIVE_BYTES), 2 * (128 + 4000) * KIB);
        free_all(queue, blocks, COUNT(blocks));
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_growth, small_blocks_do_not_pin_a_freed_huge_one)
{
    const size_t small[] = {100, 5000, 100 * KIB, MIB, 13 * MIB};
    for (int variant = 0; variant < 4; variant++) {
        bool huge_goes_first = variant & 2;
        mc_pool *pool = limited_pool(128 * MIB, variant & 1);
        void *huge = take(pool, queue, 96 * MIB), *kept[COUNT(small)];
        if (huge_goes_first) OK(mc_free(queue, huge));
        for (size_t i = 0; i < COUNT(small); i++) {
            kept[i] = take(pool, queue, small[i]);
            paint(queue, kept[i], small[i], i);
        }
        if (!huge_goes_first) OK(mc_free(queue, huge));
        OK(mc_free(queue, take(pool, queue, 108 * MIB)));
        for (size_t i = 0; i < COUNT(small); i++)
            expect_paint(queue, kept[i], small[i], i);
        cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 128 * MIB);
        free_all(queue, kept, COUNT(kept));
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_growth, nor_do_they_under_a_tight_limit)
{
    for (size_t limit = 5000000; limit <= 80000000; limit *= 2) {
        mc_pool *pool = limited_pool(limit, false);
        void *huge = take(pool, queue, limit / 10 * 6), *kept[4];
        for (size_t i = 0; i < COUNT(kept); i++)
            kept[i] = take(pool, queue, (size_t)100 << 2 * i);
        OK(mc_free(queue, huge));
        OK(mc_free(queue, take(pool, queue, limit / 10 * 9)));
        free_all(queue, kept, COUNT(kept));
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_growth, many_pools_leave_the_process_its_addresses)
{
    if (!maps_host_pages()) cr_skip_test("is about the host's addresses");
    enum { POOLS = 500 };
    mc_pool *pools[POOLS];
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (size_t i = 0; i < POOLS; i++) {
        pools[i] = new_pool((mc_pool_options){0});
        uintptr_t address = (uintptr_t)take(pools[i], queue, 2 * MIB);
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
        OK(mc_free(queue, (void *)address));
    }
    cr_assert_lt(highest - lowest, 5 * KIB * GIB);
    for (size_t i = 0; i < POOLS; i++)
        OK(mc_pool_destroy(pools[i]));
}

Test(pool_growth, scattered_free_pages_serve_one_block)
{
    if (!supports(MC_CAN_MAP_PAGES)) cr_skip_test("needs mapped pages");
    mc_pool *pool = limited_pool(64 * MIB, false);
    void *blocks[16];
    for (size_t i = 0; i < COUNT(blocks); i++) {
        blocks[i] = take(pool, queue, 4 * MIB);
        paint(queue, blocks[i], KIB, i);
    }
    for (size_t i = 0; i < COUNT(blocks); i += 2)
        OK(mc_pool_realloc(pool, queue, 0, 0, &blocks[i]));
    OK(mc_free(queue, take(pool, queue, 32 * MIB)));
    for (size_t i = 1; i < COUNT(blocks); i += 2)
        expect_paint(queue, blocks[i], KIB, i);
    free_all(queue, blocks, COUNT(blocks));
    OK(mc_pool_destroy(pool));
}

static void *swap_blocks(void *data)
{
    void **blocks = data;
    for (size_t i = 0; i < 8; i++) {
        OK(mc_free(queue, blocks[i]));
        OK(mc_alloc(queue, 500 << i, &blocks[i]));
    }
    return NULL;
}

Test(pool_growth, a_thousand_threads_that_free_each_others_blocks_leave_nothing)
{
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    void *blocks[8] = {0};
    for (int i = 0; i < 1000; i++)
        run_in_thread(swap_blocks, blocks);
    free_all(queue, blocks, COUNT(blocks));
    cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 8 * MIB);
    cr_assert_eq(figure(pool, MC_POOL_LIVE_BLOCKS), 0);
    cr_assert_eq(figure(pool, MC_POOL_LIVE_BYTES), 0);
}

Test(pool_growth, reserving_ahead_saves_the_driver_calls)
{
    for (int chunks = 0; chunks < 2; chunks++) {
        mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = chunks});
        OK(mc_pool_reserve(pool, 40 * MIB));
        OK(mc_pool_reserve(pool, 40 * MIB));
        cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 40 * MIB);
        cr_assert_eq(figure(pool, MC_POOL_LIVE_BLOCKS), 0);
        OK(mc_free(queue, take(pool, queue, 40 * MIB)));
        void *blocks[24];
        for (size_t i = 0; i < COUNT(blocks); i++)
            blocks[i] = take(pool, queue, (size_t)1 << i);
        cr_assert_eq(figure(pool, MC_POOL_DRIVER_CALLS), 1);
        free_all(queue, blocks, COUNT(blocks));
        FAILS(mc_pool_reserve(pool, SIZE_MAX), MC_ERROR_OUT_OF_MEMORY, "out of memory");
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_growth, trim_limit_and_threshold_return_idle_memory)
{
    mc_pool *pool = limited_pool(GIB, false);
    void *blocks[8];
    for (size_t i = 0; i < COUNT(blocks); i++)
        blocks[i] = take(pool, queue, 16 * MIB);
    paint(queue, blocks[0], KIB, 3);
    free_all(queue, blocks + 1, COUNT(blocks) - 1);
    OK(mc_queue_wait(queue));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 128 * MIB);
    OK(mc_pool_trim(pool, 96 * MIB));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 96 * MIB);
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 64 * MIB));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 64 * MIB);

    OK(mc_pool_set(pool, MC_POOL_RELEASE_THRESHOLD_BYTES, 0));
    OK(mc_free(queue, take(pool, queue, 1)));
    OK(mc_queue_wait(queue));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 16 * MIB);
    expect_paint(queue, blocks[0], KIB, 3);

    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, MIB));
    FAILS(mc_pool_alloc(pool, queue, 1, 0, &blocks[1]), MC_ERROR_OUT_OF_MEMORY, "limit");
    OK(mc_free(queue, blocks[0]));
    OK(mc_pool_destroy(pool));
}

Test(pool_growth, the_figures_are_exact)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    void *blocks[3] = {take(pool, queue, 256), take(pool, queue, 4096)}, *elsewhere;
    OK(mc_alloc(queue, 1, &elsewhere));
    OK(mc_free(queue, elsewhere));
    OK(mc_free(queue, take(pool, queue, 3 * MIB)));
    cr_assert_eq(figure(pool, MC_POOL_PEAK_LIVE_BYTES), 3 * MIB + 4096 + 256);
    blocks[2] = take(pool, queue, 3 * MIB);
    OK(mc_free(queue, take(pool, queue, 256)));
    OK(mc_free(queue, blocks[1]));
    cr_assert_eq(figure(pool, MC_POOL_LIVE_BLOCKS), 2);
    cr_assert_eq(figure(pool, MC_POOL_LIVE_BYTES), 3 * MIB + 256);
    cr_assert_eq(figure(pool, MC_POOL_PEAK_LIVE_BYTES), 3 * MIB + 4096 + 512);
    OK(mc_free(queue, blocks[2]));
    uint64_t reserved = figure(pool, MC_POOL_RESERVED_BYTES);
    OK(mc_pool_trim(pool, 0));
    cr_assert_eq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), reserved);
    OK(mc_pool_set(pool, MC_POOL_PEAK_LIVE_BYTES, 0));
    OK(mc_pool_set(pool, MC_POOL_PEAK_RESERVED_BYTES, 0));
    cr_assert_eq(figure(pool, MC_POOL_PEAK_LIVE_BYTES), 256);
    cr_assert_lt(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), reserved);
    FAILS(mc_pool_set(pool, MC_POOL_LIVE_BYTES, 0), MC_ERROR_INVALID_ARGUMENT, "can be set");
    FAILS(mc_pool_get(pool, (mc_pool_key)99, &reserved), MC_ERROR_INVALID_ARGUMENT, "no such key");
    OK(mc_free(queue, blocks[0]));
    OK(mc_pool_destroy(pool));
}
