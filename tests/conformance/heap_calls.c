/* What each of the kernels' heap calls promises. */
#include <stdlib.h>

#include "heap_fixture.h"

HEAP_SUITE(heap_calls);

static heap_step resized(mc_heap *heap, heap_step block, size_t size)
{
    block.call = REALLOC;
    block.size = size;
    return run_step(heap, block);
}

Test(heap_calls, every_size_is_served_with_little_waste)
{
    enum { COUNT = 1500 };
    mc_heap *heap = heap_of(128 * MIB);
    heap_step *steps = malloc_steps(COUNT, 0);
    for (size_t i = 0; i < COUNT; i++)
        steps[i].size = i < 600 ? i + 1 : (i - 600) * 64 + 600 + i % 2 * 41;
    run_steps(heap, steps, COUNT);
    cr_assert_eq(expect_apart(heap, steps, COUNT), COUNT);
    for (const heap_step *one = steps; one < steps + COUNT; one++) {
        size_t slack = one->size <= 512 ? 15 : one->size <= 24576 ? one->size / 16 : 4095;
        if (one->usable < one->size || one->usable > one->size + slack)
            cr_assert_fail("%lu bytes got %lu", one->size, one->usable);
    }
    free_blocks(heap, steps, COUNT);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FREE_BYTES), heap_figure(heap, MC_HEAP_CAPACITY));
    free(steps);
}

Test(heap_calls, zero_null_and_impossible_requests)
{
    mc_heap *heap = heap_of(MIB);
    heap_step harmless[] = {{.call = MALLOC},
                            {.call = FREE},
                            {.call = REALLOC},
                            {.call = MEASURE},
                            {.call = CALLOC, .size = 8},
                            {.call = ALIGNED, .other = 64}};
    run_steps(heap, harmless, 6);
    cr_assert_eq(expect_apart(heap, harmless, 6), 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), 0);

    heap_step impossible[] = {
        {.call = MALLOC, .size = SIZE_MAX},
        {.call = MALLOC, .size = 4 * GIB + 16},
        {.call = MALLOC, .size = ((size_t)1 << 44) + 16},
        {.call = CALLOC, .size = 16, .other = ((size_t)1 << 60) + 1},
        {.call = ALIGNED, .size = 16, .other = 48},
        {.call = ALIGNED, .size = 16, .other = 0},
        {.call = ALIGNED, .size = SIZE_MAX, .other = (size_t)1 << 63},
    };
    run_steps(heap, impossible, 7);
    cr_assert_eq(expect_apart(heap, impossible, 7), 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), 7);
}

Test(heap_calls, one_block_takes_the_whole_heap)
{
    mc_heap *heap = heap_of(64 * MIB);
    uint64_t capacity = heap_figure(heap, MC_HEAP_CAPACITY);
    cr_assert_gt(capacity, 63 * MIB);
    cr_assert_eq(run_step(heap, (heap_step){.call = MALLOC, .size = capacity + 1}).block, 0);
    heap_step whole = run_step(heap, (heap_step){.call = MALLOC, .size = capacity});
    cr_assert_eq(whole.usable, capacity);
    free_blocks(heap, &whole, 1);

    /* A few small blocks do not scatter over it. */
    heap_step *small = malloc_steps(256, 100);
    run_steps(heap, small, 256);
    cr_assert_neq(run_step(heap, (heap_step){.call = MALLOC, .size = 60 * MIB}).block, 0);
    free(small);
}

Test(heap_calls, calloc_zeroes_used_memory_and_alignment_holds)
{
    enum { COUNT = 200 };
    mc_heap *heap = heap_of(128 * MIB);
    heap_step *steps = malloc_steps(COUNT, 0);
    for (size_t i = 0; i < COUNT; i++)
        steps[i].size = 4 * (1 + i * i / 4);
    run_steps(heap, steps, COUNT);
    free_blocks(heap, steps, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        steps[i] = (heap_step){.call = CALLOC, .size = 4, .other = 1 + i * i / 4};
    run_steps(heap, steps, COUNT);
    cr_assert_eq(expect_apart(heap, steps, COUNT), COUNT);
    free_blocks(heap, steps, COUNT);

    for (size_t i = 0; i < COUNT; i++)
        steps[i] = (heap_step){.call = ALIGNED, .size = 1 + i * i, .other = (size_t)1 << i % 21};
    run_steps(heap, steps, COUNT);
    cr_assert_eq(expect_apart(heap, steps, COUNT), COUNT);
    for (const heap_step *one = steps; one < steps + COUNT; one++) {
        cr_assert_eq(one->block % one->other, 0);
        cr_assert(one->usable >= one->size && one->usable <= one->size + 32 * KIB);
    }
    free_blocks(heap, steps, COUNT);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FREE_BYTES), heap_figure(heap, MC_HEAP_CAPACITY));
    free(steps);
}

Test(heap_calls, realloc_stays_in_place_when_it_can)
{
    mc_heap *heap = heap_of(8 * MIB);
    heap_step small = resized(heap, (heap_step){.stamp = 5}, 1030);
    cr_assert_eq(resized(heap, small, small.usable).block, small.block);
    cr_assert_eq(resized(heap, small, 600).block, small.block);
    heap_step moved = resized(heap, small, 20);
    cr_assert_eq(moved.usable, 32);

    heap_step large = resized(heap, moved, 100000), grown = resized(heap, large, 3 * MIB);
    cr_assert(grown.block == large.block && grown.usable == 3 * MIB);
    heap_step shrunk = resized(heap, grown, 64 * KIB);
    cr_assert(shrunk.block == large.block && shrunk.usable == 64 * KIB);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FREE_BYTES),
                 heap_figure(heap, MC_HEAP_CAPACITY) - 64 * KIB);

    /* With the heap full, growing fails and loses nothing, and shrinking still succeeds. */
    exhaust(heap, 4096, 4096);
    uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
    cr_assert_eq(resized(heap, shrunk, MIB).usable, 64 * KIB);
    cr_assert_eq(resized(heap, shrunk, SIZE_MAX).usable, 64 * KIB);
    heap_step tiny = resized(heap, shrunk, 16);
    cr_assert(tiny.block && tiny.usable <= 32 * KIB);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), failed + 2);
    uint64_t live = heap_figure(heap, MC_HEAP_LIVE_BLOCKS);
    cr_assert_eq(resized(heap, tiny, 0).block, 0);
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), live - 1);
}

/* In a heap this large, a native CPU worker keeps the pages of such blocks until its kernel ends.
 */
Test(heap_calls, large_blocks_are_free_from_the_call_on)
{
    enum { SIZE = 10 * 4096 };
    mc_heap *heap = heap_of(512 * MIB);
    uint64_t promised = available(heap, SIZE);
    heap_step *steps = malloc_steps(5, SIZE);
    run_steps_in_order(heap, steps, 4);
    uint64_t first = steps[0].block;
    steps[4] = steps[0];
    steps[4].call = REALLOC, steps[4].size = 3 * SIZE;
    steps[0] = (heap_step){.call = FREE_ANY, .block = first + 2 * SIZE};
    steps[1] = steps[2] = (heap_step){.call = FREE_ANY, .block = first + SIZE};
    steps[3] = (heap_step){.call = MEASURE, .block = first + SIZE};
    run_steps_in_order(heap, steps, 5);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), 1);
    cr_assert_eq(steps[3].usable, 0);
    cr_assert(steps[4].block == first && steps[4].usable == 3 * SIZE);
    cr_assert_eq(exhaust(heap, SIZE, SIZE).blocks, promised - 4);
    free(steps);
}

Test(heap_calls, foreign_and_interior_frees_are_refused)
{
    mc_heap *heap = heap_of(4 * MIB), *other = heap_of(MIB);
    heap_step small = run_step(heap, (heap_step){.call = MALLOC, .size = 48});
    heap_step large = run_step(heap, (heap_step){.call = MALLOC, .size = MIB});
    uint64_t base = (uintptr_t)mc_heap_address(heap);
    const uint64_t wrong[] = {small.block + 1,
                              small.block + 16,
                              small.block + 48,
                              small.block + 4080,
                              large.block + 16,
                              large.block + 4096,
                              large.block + 512 * KIB,
                              large.block + 2 * MIB,
                              base,
                              base + 4 * MIB - 64,
                              16,
                              UINT64_MAX,
                              (uintptr_t)device_block(256),
                              run_step(other, (heap_step){.call = MALLOC, .size = 48}).block};
    enum { COUNT = sizeof wrong / sizeof *wrong };
    heap_step steps[COUNT];
    const uint32_t calls[] = {MEASURE, FREE_ANY, REALLOC};
    for (size_t call = 0; call < 3; call++) {
        for (size_t i = 0; i < COUNT; i++)
            steps[i] = (heap_step){.call = calls[call], .size = 64, .block = wrong[i]};
        run_steps(heap, steps, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            cr_assert_eq(steps[i].usable, 0);
        cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), call * COUNT);
    }
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), 2);
    free_blocks(heap, (heap_step[]){small, large}, 2);
}

Test(heap_calls, double_frees_are_refused)
{
    enum { BLOCKS = 700, COPIES = 4, FREES = BLOCKS * COPIES };
    mc_heap *heap = heap_of(32 * MIB);
    heap_step *blocks = malloc_steps(BLOCKS, 64), *frees = malloc_steps(FREES, 0);
    for (size_t i = 0; i < BLOCKS; i += 7)
        blocks[i].size = 40000;
    run_steps(heap, blocks, BLOCKS);

    /* At once, by neighbouring lanes and by distant groups. */
    for (size_t i = 0; i < FREES; i++)
        frees[i] = (heap_step){.call = FREE_ANY, .block = blocks[i / 2 % BLOCKS].block};
    run_steps(heap, frees, FREES);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), FREES - BLOCKS);
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), 0);

    /* By one work-item, which then allocates: the new blocks differ. */
    heap_step pair[] = {{.call = MALLOC, .size = 64}, {.call = MALLOC, .size = 64}};
    run_steps_in_order(heap, pair, 2);
    frees[0] = frees[1] = (heap_step){.call = FREE_ANY, .block = pair[1].block};
    frees[2] = pair[0], frees[2].call = MEASURE;
    for (size_t i = 3; i < FREES; i++)
        frees[i] = (heap_step){.call = MALLOC, .size = 64};
    run_steps_in_order(heap, frees, FREES);
    cr_assert_eq(expect_apart(heap, frees, FREES), FREES - 2);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), FREES - BLOCKS + 1);
    free(blocks);
    free(frees);
}

Test(heap_calls, a_freed_block_serves_its_freer_at_once)
{
    mc_heap *heap = heap_of(MIB);
    const size_t sizes[] = {16, 4096, 70000};
    for (size_t i = 0; i < 3; i++) {
        heap_step steps[] = {run_step(heap, (heap_step){.call = MALLOC, .size = sizes[i]}),
                             {.call = ESTIMATE, .size = sizes[i]},
                             {.call = MALLOC, .size = sizes[i]}};
        uint64_t only = steps[0].block;
        exhaust(heap, sizes[i], sizes[i]);
        steps[0].call = FREE;
        steps[1].call = i == 1 ? ESTIMATE : SKIP;
        run_steps_in_order(heap, steps, 3);
        cr_assert_eq(steps[1].usable, i == 1);
        cr_assert_eq(steps[2].block, only);
        OK(mc_heap_reset(heap));
    }
}

Test(heap_calls, one_kernel_uses_several_heaps)
{
    enum { HEAPS = 6, ITEMS = 640 };
    mc_program *program =
        build(SOURCE(MC_KERNEL void use_all(MC_GLOBAL uint64_t * refs, uint32_t count) {
                  mc_heap_ref mine = (mc_heap_ref)refs[mc_global_id() % count];
                  mc_heap_ref next = (mc_heap_ref)refs[(mc_global_id() + 1) % count];
                  mc_heap_malloc(mine, 32);
                  mc_heap_free(next, mc_heap_malloc(next, 32));
              }),
              NULL);
    mc_heap *heaps[HEAPS];
    void *refs[HEAPS], *on_device = device_block(sizeof refs);
    for (size_t i = 0; i < HEAPS; i++)
        refs[i] = mc_heap_address(heaps[i] = heap_of(4 * MIB));
    OK(mc_copy(queue, on_device, refs, sizeof refs));
    OK(MC_LAUNCH(queue, kernel_of(program, "use_all"), ITEMS * HEAPS / 64, 64, on_device, HEAPS));
    for (size_t i = 0; i < HEAPS; i++) {
        cr_assert_eq(heap_figure(heaps[i], MC_HEAP_LIVE_BLOCKS), ITEMS);
        cr_assert_eq(heap_figure(heaps[i], MC_HEAP_BAD_FREES), 0);
    }
}
