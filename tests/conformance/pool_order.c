/* Queue order: who may have a freed block, and when. */
#include <string.h>

#include "pool_helpers.h"
#include "slow.h"

SUITE(pool_order);

static const size_t sizes[] = {EACH_SORT_OF_SIZE};

/* Has room for just one block, so that whoever allocates next must get the same memory. */
static mc_pool *pool_for_one(size_t size, mc_memory_kind kind)
{
    mc_pool *pool = new_pool((mc_pool_options){.kind = kind});
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, (size + 255) / 256 * 256));
    return pool;
}

/* Paints a new block on `on`, lets `late` finish, and expects the paint to be there still. */
static void expect_own_block(mc_pool *pool, mc_queue *on, mc_queue *late, size_t size)
{
    void *block = take(pool, on, size);
    mc_queue *painter = on ? on : new_queue();
    paint(painter, block, size, 2);
    OK(mc_queue_wait(painter));
    OK(mc_queue_wait(late));
    expect_paint(painter, block, size, 2);
    OK(mc_free(painter, block));
    if (!on) OK(mc_queue_destroy(painter));
}

Test(pool_order, a_long_kernel_cannot_overwrite_another_queues_block)
{
    mc_program *program = build_slow_store(device);
    mc_queue *other = new_queue();
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        size_t size = sizes[i / 2];
        mc_pool *pool =
            i % 2 ? pool_for_one(size, MC_MEMORY_DEVICE) : new_pool((mc_pool_options){0});
        uint32_t *block = take(pool, queue, size);
        /* The simulated driver is late by itself, and slow at kernels. */
        if (simulated())
            paint(queue, block, size, 1);
        else
            store_slowly(queue, program, block, 1);
        OK(mc_free(queue, block));
        expect_own_block(pool, other, queue, size);
        OK(mc_pool_destroy(pool));
    }
    OK(mc_queue_destroy(other));
    OK(mc_program_destroy(program));
}

Test(pool_order, the_freeing_queue_reuses_a_block_at_once)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    for (size_t i = 0; i < COUNT(sizes); i++) {
        void *block = take(pool, queue, sizes[i]);
        paint_late(queue, block, sizes[i], 1);
        OK(mc_free(queue, block));
        cr_assert_eq(take(pool, queue, sizes[i]), block);
        OK(mc_free(queue, block));
    }
    OK(mc_pool_destroy(pool));
}

Test(pool_order, finished_memory_serves_another_queue_without_growth)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    mc_queue *other = new_queue();
    OK(mc_free(queue, take(pool, queue, 8 * MIB)));
    OK(mc_queue_wait(queue));
    uint64_t calls = figure(pool, MC_POOL_DRIVER_CALLS);
    OK(mc_free(other, take(pool, other, 8 * MIB)));
    cr_assert_eq(figure(pool, MC_POOL_DRIVER_CALLS), calls);
    OK(mc_queue_destroy(other));
    OK(mc_pool_destroy(pool));
}

Test(pool_order, a_block_in_use_on_a_second_queue_waits_for_that_too)
{
    mc_queue *other = new_queue();
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        size_t size = sizes[i / 2];
        mc_pool *pool =
            i % 2 ? pool_for_one(size, MC_MEMORY_DEVICE) : new_pool((mc_pool_options){0});
        char *block = take(pool, queue, size);
        OK(mc_use_on(other, block + 300));
        OK(mc_use_on(other, block));
        paint_late(other, block, size, 1);
        OK(mc_free(queue, block));
        FAILS(mc_free(queue, block), MC_ERROR_INVALID_ARGUMENT, "freed already");
        expect_own_block(pool, queue, other, size);
        OK(mc_pool_destroy(pool));
    }
    OK(mc_queue_destroy(other));
}

Test(pool_order, blocks_outlive_the_queues_that_had_them)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    for (size_t i = 0; i < COUNT(sizes); i++) {
        mc_queue *brief = new_queue();
        void *block = take(pool, brief, sizes[i]);
        OK(mc_free(brief, take(pool, brief, sizes[i])));
        OK(mc_use_on(brief, block));
        paint_late(brief, block, sizes[i], 5);
        OK(mc_queue_destroy(brief));
        expect_paint(queue, block, sizes[i], 5);
        OK(mc_free(queue, block));
    }
    OK(mc_pool_trim(pool, 0));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 0);
    OK(mc_pool_destroy(pool));
}

Test(pool_order, calls_with_no_queue_follow_all_queues)
{
    mc_queue *other = new_queue();
    for (size_t i = 0; i < COUNT(sizes); i++) {
        mc_pool *pool = pool_for_one(sizes[i], MC_MEMORY_DEVICE);
        void *block = take(pool, queue, sizes[i]);
        paint_late(queue, block, sizes[i], 1);
        OK(mc_free(queue, block));
        expect_own_block(pool, NULL, queue, sizes[i]);

        block = take(pool, NULL, sizes[i]);
        paint_late(other, block, sizes[i], 1);
        OK(mc_pool_free(pool, block));
        expect_own_block(pool, queue, other, sizes[i]);
        OK(mc_pool_destroy(pool));
    }
    OK(mc_queue_destroy(other));
}

/* With no limit, both sorts of call have a cache, and the two must not mix. */
Test(pool_order, a_call_with_no_queue_gets_no_slot_that_a_queue_still_uses)
{
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_HOST; kind++) {
        if (!has_kind(kind)) continue;
        mc_queue *other = new_queue();
        mc_pool *pool = new_pool((mc_pool_options){.kind = kind});
        OK(mc_pool_free(pool, take(pool, NULL, KIB)));
        void *block = take(pool, NULL, KIB);
        paint_late(queue, block, KIB, 1);
        OK(mc_free(queue, block));
        block = take(pool, NULL, KIB);
        paint(other, block, KIB, 2);
        OK(mc_queue_wait(other));
        OK(mc_queue_wait(queue));
        expect_paint(other, block, KIB, 2);
        OK(mc_pool_free(pool, block));
        OK(mc_pool_destroy(pool));
        OK(mc_queue_destroy(other));
    }
}

Test(pool_order, a_copy_from_a_freed_host_block_delivers_the_old_data)
{
    void *target = device_block(3 * MIB);
    for (size_t i = 0; i < 4 * COUNT(sizes); i++) {
        size_t size = sizes[i / 4];
        mc_memory_kind kind = i & 2 ? MC_MEMORY_HOST : MC_MEMORY_SHARED;
        if (!has_kind(kind)) continue;
        mc_pool *pool =
            i & 1 ? pool_for_one(size, kind) : new_pool((mc_pool_options){.kind = kind});
        void *block = take(pool, queue, size);
        memset(block, 1, size);
        paint_late(queue, target, size, 0);
        OK(mc_copy(queue, target, block, size));
        OK(mc_free(queue, block));
        block = take(pool, queue, size);
        memset(block, 2, size);
        expect_paint(queue, target, size, 1);
        OK(mc_free(queue, block));
        OK(mc_pool_destroy(pool));
    }
}

/* On the simulated driver and the CPU, work on memory that has gone back is a fault. */
Test(pool_order, memory_goes_back_to_the_driver_after_its_work)
{
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        mc_pool *pool = new_pool((mc_pool_options){0});
        void *block = take(pool, queue, sizes[i / 2]);
        paint_late(queue, block, sizes[i / 2], 1);
        OK(mc_free(queue, block));
        if (i % 2) {
            OK(mc_pool_trim(pool, 0));
            cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 0);
        }
        OK(mc_pool_destroy(pool));
        OK(mc_queue_wait(queue));
    }
}

/* With this much waiting on one queue, the pool has the other follow it rather than grow again. */
Test(pool_order, a_queue_that_takes_over_unfinished_memory_follows_its_work)
{
    mc_pool *pool = new_pool((mc_pool_options){0});
    mc_queue *late = new_queue();
    for (int i = 0; i < 2; i++) {
        void *block = take(pool, queue, 128 * MIB);
        paint_late(late, block, KIB, 1);
        OK(mc_free(late, block));
    }
    void *block = take(pool, queue, 128 * MIB);
    cr_assert_leq(figure(pool, MC_POOL_RESERVED_BYTES), 256 * MIB);
    paint(queue, block, KIB, 2);
    OK(mc_queue_wait(queue));
    OK(mc_queue_destroy(late));
    expect_paint(queue, block, KIB, 2);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(pool_order, a_host_that_runs_ahead_of_its_queues_does_not_grow_the_pool_without_end)
{
    mc_queue *consumer = new_queue();
    const size_t streamed[] = {60 * KIB, 4 * MIB};
    for (size_t i = 0; i < 2 * COUNT(streamed); i++) {
        mc_memory_kind kind = i % 2 ? MC_MEMORY_HOST : MC_MEMORY_DEVICE;
        if (!has_kind(kind)) continue;
        mc_pool *pool = new_pool((mc_pool_options){.kind = kind});
        for (size_t total = 0; total < 512 * MIB; total += streamed[i / 2]) {
            void *block = take(pool, queue, streamed[i / 2]);
            paint(consumer, block, 4, 1);
            OK(mc_free(consumer, block));
        }
        cr_assert_lt(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), 128 * MIB);
        OK(mc_pool_destroy(pool));
    }
    OK(mc_queue_destroy(consumer));
}
