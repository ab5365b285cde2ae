/* How much of a heap can be used, and what happens when it is full. */
#include <stdlib.h>
#include <string.h>

#include "heap_fixture.h"

HEAP_SUITE(heap_capacity);

Test(heap_capacity, most_bytes_are_served_before_the_first_refusal)
{
    const size_t sizes[][2] = {{16, 16},     {48, 48},       {1050, 1050}, {4096, 4096},
                               {8192, 8192}, {70000, 70000}, {4, 8192}};
    mc_heap *heap = heap_of(256 * MIB);
    double sum = 0;
    for (size_t i = 0; i < 7; i++) {
        /* One GPU thread takes too long over millions; another test shows that the count holds. */
        uint64_t bytes = device_fact(MC_DEVICE_WARP_SIZE) > 1 && sizes[i][1] < 1024
                             ? available(heap, sizes[i][0]) * sizes[i][0]
                             : exhaust(heap, sizes[i][0], sizes[i][1]).bytes;
        double share = (double)bytes / (256 * MIB);
        cr_expect_geq(share, 0.90, "%zu to %zu bytes: %f", sizes[i][0], sizes[i][1], share);
        sum += share;
        OK(mc_heap_reset(heap));
    }
    cr_assert_geq(sum / 7, 0.96);
}

Test(heap_capacity, a_small_heap_fills_its_slabs_with_near_sizes)
{
    cr_expect_gt(exhaust(heap_of(MIB), 4, 8192).bytes, MIB * 66 / 100);
    cr_expect_gt(exhaust(heap_of(4 * MIB), 4, 8192).bytes, 4 * MIB * 83 / 100);
}

Test(heap_capacity, heaps_of_odd_sizes_stay_inside_their_memory)
{
    const size_t too_small[] = {1, 16, 4097, MC_HEAP_MIN_SIZE - 1};
    for (size_t i = 0; i < 4; i++) {
        mc_heap *heap = (mc_heap *)&heap;
        FAILS(mc_heap_create(device, too_small[i], &heap), MC_ERROR_INVALID_ARGUMENT, "65536");
        cr_assert_null(heap);
    }

    enum { ROOM = 1 << 20, GUARD = 0x5a };
    unsigned char *memory = device_block(ROOM), *seen = malloc(ROOM);
    const size_t sizes[] = {MC_HEAP_MIN_SIZE, 65537, 70001, 99999, 536577, 1000003};
    for (size_t i = 0; i < 6; i++) {
        size_t before = 1 + i * 1531;
        OK(mc_fill(queue, memory, &(char){GUARD}, 1, ROOM));
        mc_heap *heap;
        OK(mc_heap_create_with(
            device, &(mc_heap_options){.size = sizes[i], .memory = memory + before}, &heap));
        size_t count = available(heap, 48);
        cr_assert_gt(count * 48, sizes[i] * 3 / 4);
        heap_step *steps = malloc_steps(count + 1, 48);
        run_steps_in_order(heap, steps, count + 1);
        cr_assert_eq(expect_apart(heap, steps, count + 1), count);
        free_blocks(heap, steps, count);
        OK(mc_heap_check(heap));
        OK(mc_heap_destroy(heap));
        free(steps);

        download(seen, memory, ROOM);
        memset(seen + before, GUARD, sizes[i]);
        cr_assert(seen[0] == GUARD && memcmp(seen, seen + 1, ROOM - 1) == 0);
    }
    free(seen);
}

Test(heap_capacity, empty_memory_serves_any_other_size)
{
    mc_heap *heap = heap_of(32 * MIB);
    uint64_t fresh = available(heap, 70000), count = available(heap, 4096);
    heap_step *steps = malloc_steps(count, 4096);
    run_steps(heap, steps, count);
    cr_assert_gt(expect_apart(heap, steps, count), count * 95 / 100);
    free_blocks(heap, steps, count);
    cr_assert_eq(available(heap, 70000), fresh);
    cr_assert_eq(exhaust(heap, 70000, 70000).blocks, fresh);
    free(steps);
}

Test(heap_capacity, a_class_that_has_run_out_borrows_from_larger_ones)
{
    mc_heap *heap = heap_of(MIB);
    cr_assert_neq(run_step(heap, (heap_step){.call = MALLOC, .size = 2000}).block, 0);
    exhaust(heap, 4096, 4096);
    uint64_t spare = available(heap, 2000);
    cr_assert_gt(spare, 0);
    cr_assert_eq(run_step(heap, (heap_step){.call = ALIGNED, .size = 96, .other = 32}).block, 0);
    cr_assert_eq(exhaust(heap, 96, 96).blocks, spare);
}

Test(heap_capacity, a_full_heap_refuses_a_million_more)
{
    enum { MORE = 1000000 };
    mc_heap *heap = heap_of(MIB);
    exhaust(heap, 64, 64);
    uint32_t served, *on_device = device_block(sizeof served);
    LAUNCH("count_served", MORE, heap, 64, on_device);
    download(&served, on_device, sizeof served);
    cr_assert_eq(served, 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), MORE + 1);
}

Test(heap_capacity, racing_callers_get_nearly_all_of_it)
{
    mc_heap *heap = heap_of(16 * MIB);
    const size_t sizes[] = {256, 1050, 8192, 70000};
    for (size_t i = 0; i < 4; i++) {
        uint64_t count = available(heap, sizes[i]);
        uint32_t served, *on_device = device_block(sizeof served);
        LAUNCH("count_served", count, heap, sizes[i], on_device);
        download(&served, on_device, sizeof served);
        cr_expect_gt(served, count * 93 / 100, "%u of %lu blocks of %zu", served, count, sizes[i]);
        cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), served);
        OK(mc_heap_check(heap));
        OK(mc_heap_reset(heap));
    }
}

Test(heap_capacity, blocks_beyond_4_gib_are_distinct)
{
    enum { SMALL = 500 };
    need(MC_CAN_BUILD);
    mc_heap *heap = heap_of(4 * GIB + 512 * MIB);
    heap_step *steps = malloc_steps(2 * SMALL + 1, 1000);
    steps[SMALL].size = 4 * GIB;
    run_steps_in_order(heap, steps, SMALL + 1);
    for (size_t i = SMALL + 1; i <= 2 * SMALL; i++)
        steps[i].size = i % 2 ? 2000 : 50000;
    run_steps(heap, steps + SMALL + 1, SMALL);
    cr_assert_eq(expect_apart(heap, steps, 2 * SMALL + 1), 2 * SMALL + 1);
    cr_assert_gt(steps[2 * SMALL].block - (uintptr_t)mc_heap_address(heap), 4 * GIB);
    cr_assert_gt(heap_figure(heap, MC_HEAP_LIVE_BYTES), 4 * GIB);
    free_blocks(heap, steps, 2 * SMALL + 1);
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BYTES), 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), 0);
    free(steps);
}
