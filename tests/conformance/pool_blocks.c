/* Single blocks: bad input, alignment, queries, and the calls that zero and resize. */
#include <string.h>

#include "pool_helpers.h"

SUITE(pool_blocks);

static const size_t sizes[] = {EACH_SORT_OF_SIZE};

Test(pool_blocks, zero_and_null_succeed)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    void *block = &block;
    size_t size = 1;
    OK(mc_alloc(queue, 0, &block));
    cr_assert_null(block);
    block = &block;
    OK(mc_pool_calloc(pool, queue, 0, 8, 0, &block));
    cr_assert_null(block);
    OK(mc_free(queue, NULL));
    OK(mc_pool_free(pool, NULL));
    OK(mc_use_on(queue, NULL));
    OK(mc_ipc_close(device, NULL));
    OK(mc_usable_size(device, NULL, &size));
    cr_assert_eq(size, 0);
    cr_assert_eq(figure(pool, MC_POOL_DRIVER_CALLS), 0);
    OK(mc_pool_destroy(pool));
    OK(mc_pool_destroy(NULL));
}

Test(pool_blocks, impossible_requests_fail_and_the_next_works)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    void *block;
    size_t pitch;
    const size_t huge[] = {SIZE_MAX, SIZE_MAX - 255, SIZE_MAX / 2 + 1, (size_t)1 << 50};
    for (size_t i = 0; i < COUNT(huge); i++) {
        block = &block;
        FAILS(mc_alloc(queue, huge[i], &block), MC_ERROR_OUT_OF_MEMORY, "out of memory");
        cr_assert_null(block);
        FAILS(mc_pool_calloc(pool, queue, huge[i], 1 << 14, 0, &block), MC_ERROR_OUT_OF_MEMORY, "");
        FAILS(mc_pool_alloc_pitched(pool, queue, huge[i], 1 << 14, &pitch, &block),
              MC_ERROR_OUT_OF_MEMORY, "");
    }
    FAILS(mc_pool_alloc(pool, queue, 1, (size_t)1 << 63, &block), MC_ERROR_OUT_OF_MEMORY, "");
    OK(mc_free(queue, take(pool, queue, 1)));
    block = &block;
    FAILS(mc_pool_alloc(pool, queue, 1, 5, &block), MC_ERROR_INVALID_ARGUMENT, "power of two");
    cr_assert_null(block);
    FAILS(mc_pool_alloc(pool, queue, 1, 0, NULL), MC_ERROR_INVALID_ARGUMENT, "ptr is NULL");
    FAILS(mc_alloc(queue, 1, NULL), MC_ERROR_INVALID_ARGUMENT, "ptr is NULL");
    OK(mc_pool_destroy(pool));
}

Test(pool_blocks, bad_frees_are_refused_and_change_nothing)
{
    mc_pool *pool = new_pool((mc_pool_options){0}), *other = new_pool((mc_pool_options){0});
    for (size_t i = 0; i < COUNT(sizes); i++) {
        char *block = take(pool, queue, sizes[i]);
        FAILS(mc_free(queue, block + 1), MC_ERROR_INVALID_ARGUMENT, "1 bytes inside");
        FAILS(mc_free(queue, block + 256), MC_ERROR_INVALID_ARGUMENT, "256 bytes inside");
        FAILS(mc_free(queue, &pool), MC_ERROR_INVALID_ARGUMENT, "foreign");
        FAILS(mc_free(queue, device_block(KIB)), MC_ERROR_INVALID_ARGUMENT, "foreign");
        FAILS(mc_free(queue, (void *)((uintptr_t)block ^ (uintptr_t)1 << 60)),
              MC_ERROR_INVALID_ARGUMENT, "foreign");
        FAILS(mc_pool_free(other, block), MC_ERROR_INVALID_ARGUMENT, "another pool");
        FAILS(mc_pool_destroy(pool), MC_ERROR_INVALID_ARGUMENT, "1 live blocks");
        OK(mc_free(queue, block));
        FAILS(mc_free(queue, block), MC_ERROR_INVALID_ARGUMENT, "freed already");
        FAILS(mc_use_on(queue, block), MC_ERROR_INVALID_ARGUMENT, "freed already");

        void *first = take(pool, queue, sizes[i]), *second = take(pool, queue, sizes[i]);
        cr_assert_neq(first, second);
        OK(mc_free(queue, first));
        OK(mc_pool_free(pool, second));
        FAILS(mc_pool_free(pool, second), MC_ERROR_INVALID_ARGUMENT, "freed already");
    }
    OK(mc_pool_destroy(pool));
    OK(mc_pool_destroy(other));
}

Test(pool_blocks, another_devices_queue_is_refused)
{
    mc_device *devices[2];
    size_t count;
    OK(mc_device_list(devices, 2, &count));
    if (count < 2) cr_skip_test("needs two devices");
    mc_queue *far;
    OK(mc_queue_create(devices[1], &far));
    mc_pool *pool = new_pool((mc_pool_options){0});
    void *block = take(pool, queue, 1), *refused;
    FAILS(mc_pool_alloc(pool, far, 1, 0, &refused), MC_ERROR_INVALID_ARGUMENT, "different devices");
    FAILS(mc_free(far, block), MC_ERROR_INVALID_ARGUMENT, "foreign");
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
    OK(mc_queue_destroy(far));
}

Test(pool_blocks, every_alignment_is_kept)
{
    const size_t tried[] = {1, 700, 40000, 300000};
    for (int chunks = 0; chunks < 2; chunks++) {
        mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = chunks});
        void *blocks[26 * COUNT(tried)];
        for (size_t i = 0; i < COUNT(blocks); i++) {
            size_t alignment = (size_t)1 << i / COUNT(tried) >> 1, size = tried[i % COUNT(tried)];
            OK(mc_pool_alloc(pool, queue, size, alignment, &blocks[i]));
            cr_assert_eq((uintptr_t)blocks[i] % (alignment ? alignment : 256), 0);
            paint(queue, blocks[i], size, i);
        }
        for (size_t i = 0; i < COUNT(blocks); i++) {
            expect_paint(queue, blocks[i], tried[i % COUNT(tried)], i);
            OK(mc_free(queue, blocks[i]));
        }
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_blocks, any_address_inside_finds_its_block)
{
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        if (!has_kind(kind)) continue;
        mc_pool *pool;
        OK(mc_pool_default(device, kind, &pool));
        char *blocks[60];
        mc_block_info info;
        for (size_t i = 0, size = 1; i < COUNT(blocks); i++, size += size / 4 + 7)
            blocks[i] = take(pool, queue, size);
        for (size_t i = 0, size = 1; i < COUNT(blocks); i++, size += size / 4 + 7) {
            size_t usable;
            OK(mc_usable_size(device, blocks[i], &usable));
            cr_assert(usable >= size && usable <= size + size / 3 + 256);
            const size_t offsets[] = {usable - 1, usable / 2, 0};
            for (size_t j = 0; j < COUNT(offsets); j++) {
                OK(mc_block_query(device, blocks[i] + offsets[j], &info));
                cr_assert(info.base == blocks[i] && info.size == usable && info.pool == pool &&
                          info.device == device && info.kind == kind);
            }
            OK(mc_free(queue, blocks[i]));
            FAILS(mc_block_query(device, blocks[i] + usable / 2, &info), MC_ERROR_INVALID_ARGUMENT,
                  "no live block");
        }
        FAILS(mc_block_query(device, NULL, &info), MC_ERROR_INVALID_ARGUMENT, "no pool");
        FAILS(mc_pool_destroy(pool), MC_ERROR_INVALID_ARGUMENT, "default pool");
    }
}

Test(pool_blocks, calloc_zeroes_memory_that_was_used)
{
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        if (!has_kind(kind)) continue;
        mc_pool *pool = new_pool((mc_pool_options){.kind = kind});
        for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
            size_t size = sizes[i / 2] + 1;
            mc_queue *on = i % 2 ? queue : NULL;
            void *block = take(pool, on, size);
            paint(queue, block, size, 9);
            OK(on ? mc_free(on, block) : mc_pool_free(pool, block));
            OK(mc_queue_wait(queue));
            OK(mc_pool_calloc(pool, on, size, 1, 0, &block));
            if (kind != MC_MEMORY_DEVICE) expect_host_paint(block, size, 0);
            expect_paint(queue, block, size, 0);
            OK(mc_free(queue, block));
        }
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_blocks, realloc_keeps_the_contents)
{
    const size_t steps[] = {100, 200, 5000, 300, 200000, 3 * MIB, 5 * MIB, 70000, 50, MIB};
    for (int variant = 0; variant < 6; variant++) {
        mc_memory_kind kind = variant / 2;
        mc_queue *on = variant % 2 ? queue : NULL;
        if (!has_kind(kind)) continue;
        mc_pool *pool = new_pool((mc_pool_options){.kind = kind});
        void *block = NULL;
        for (size_t i = 0, kept = 0; i < COUNT(steps); kept = steps[i++]) {
            OK(mc_pool_realloc(pool, on, steps[i], i == 3 ? 4096 : 0, &block));
            cr_assert(i != 3 || (uintptr_t)block % 4096 == 0);
            kept = kept < steps[i] ? kept : steps[i];
            if (kind != MC_MEMORY_DEVICE) expect_host_paint(block, kept, i - 1);
            if (kept) expect_paint(queue, block, kept, i - 1);
            paint(queue, block, steps[i], i);
            cr_assert_eq(figure(pool, MC_POOL_LIVE_BLOCKS), 1);
        }
        void *before = block;
        FAILS(mc_pool_realloc(pool, on, SIZE_MAX, 0, &block), MC_ERROR_OUT_OF_MEMORY, "");
        cr_assert_eq(block, before);
        expect_paint(queue, block, MIB, COUNT(steps) - 1);
        OK(mc_pool_realloc(pool, on, 0, 0, &block));
        cr_assert_null(block);
        FAILS(mc_pool_realloc(pool, on, 8, 0, &before), MC_ERROR_INVALID_ARGUMENT, "freed");
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_blocks, realloc_stays_in_place_when_it_can)
{
    mc_pool *pool = limited_pool(32 * MIB, false);
    void *first = take(pool, queue, 10 * MIB), *block = first;
    OK(mc_pool_realloc(pool, queue, MIB, 0, &block));
    cr_assert(block == first && figure(pool, MC_POOL_LIVE_BYTES) == MIB);
    size_t size = supports(MC_CAN_MAP_PAGES) ? 32 * MIB : 10 * MIB;
    OK(mc_pool_realloc(pool, queue, size, 0, &block));
    cr_assert(block == first && figure(pool, MC_POOL_LIVE_BYTES) == size);
    paint(queue, block, size, 4);
    expect_paint(queue, block, size, 4);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(pool_blocks, realloc_takes_a_neighbour_that_another_queue_freed)
{
    mc_pool *pool = limited_pool(8 * MIB, false);
    mc_queue *other = new_queue();
    OK(mc_pool_reserve(pool, 8 * MIB));
    void *block = take(pool, NULL, 5 * MIB), *neighbour = take(pool, NULL, 3 * MIB);
    paint_late(other, neighbour, 3 * MIB, 1);
    OK(mc_free(other, neighbour));
    OK(mc_pool_realloc(pool, queue, 8 * MIB, 0, &block));
    paint(queue, block, 8 * MIB, 2);
    OK(mc_queue_wait(queue));
    OK(mc_queue_destroy(other));
    expect_paint(queue, block, 8 * MIB, 2);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(pool_blocks, pitched_rows_are_aligned_and_apart)
{
    enum { WIDTH = 300, HEIGHT = 7 };
    mc_pool *pool = new_pool((mc_pool_options){0});
    uint8_t rows[HEIGHT][WIDTH], back[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        memset(rows[row], row + 1, WIDTH);
    void *block;
    size_t pitch, usable;
    OK(mc_pool_alloc_pitched(pool, queue, WIDTH, HEIGHT, &pitch, &block));
    OK(mc_usable_size(device, block, &usable));
    cr_assert(pitch == 512 && usable >= pitch * HEIGHT);
    OK(mc_copy_2d(queue, block, pitch, rows, WIDTH, WIDTH, HEIGHT));
    OK(mc_copy_2d(queue, back, WIDTH, block, pitch, WIDTH, HEIGHT));
    cr_assert_arr_eq(back, rows, sizeof rows);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}
