/* The host's heap calls. */
#include <stdlib.h>

#include "heap_fixture.h"

HEAP_SUITE(heap_host);

Test(heap_host, bad_arguments_are_refused)
{
    const struct {
        mc_heap_options options;
        mc_status status;
        const char *text;
    } cases[] = {
        {{.size = SIZE_MAX}, MC_ERROR_OUT_OF_MEMORY, "at most"},
        {{.size = MC_HEAP_MAX_SIZE}, MC_ERROR_OUT_OF_MEMORY, "mc_heap_create_with"},
        {{.size = MIB, .alignment = 48}, MC_ERROR_INVALID_ARGUMENT, "alignment 48"},
        {{.size = MIB, .alignment = 8192}, MC_ERROR_INVALID_ARGUMENT, "alignment 8192"},
        {{.size = MIB, .max_size = KIB}, MC_ERROR_INVALID_ARGUMENT, "max_size"},
        {{.size = MIB, .max_size = GIB, .memory = device_block(MIB)},
         MC_ERROR_INVALID_ARGUMENT,
         "grow"},
        {{.size = MIB, .on_exhaustion = 7}, MC_ERROR_INVALID_ARGUMENT, "on_exhaustion"},
        {{.size = MIB, .reserved = {[6] = 1}}, MC_ERROR_INVALID_ARGUMENT, "reserved"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        mc_heap *heap = (mc_heap *)&heap;
        FAILS(mc_heap_create_with(device, &cases[i].options, &heap), cases[i].status,
              cases[i].text);
        cr_assert_null(heap);
    }
    mc_heap *heap = heap_of(MIB);
    uint64_t value;
    FAILS(mc_heap_get(heap, 99, &value), MC_ERROR_INVALID_ARGUMENT, "key");
    FAILS(mc_heap_get(heap, MC_HEAP_SIZE, NULL), MC_ERROR_INVALID_ARGUMENT, "value");
    FAILS(mc_heap_available(heap, 16, NULL), MC_ERROR_INVALID_ARGUMENT, "count");
    FAILS(mc_heap_walk(heap, NULL, NULL), MC_ERROR_INVALID_ARGUMENT, "visit");
    FAILS(mc_heap_create(device, MIB, NULL), MC_ERROR_INVALID_ARGUMENT, "heap");
    cr_assert(available(heap, 0) == 0 && available(heap, SIZE_MAX) == 0);
    cr_assert_null(mc_heap_address(NULL));
    OK(mc_heap_create(device, 0, &heap));
    cr_assert_null(heap);
    OK(mc_heap_destroy(NULL));
}

Test(heap_host, calls_wait_for_queued_kernels)
{
    uint32_t *served = device_block(sizeof *served);
    mc_heap *heap = heap_of(4 * MIB), *short_lived;
    LAUNCH("count_served", 640, heap, 32, served);
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), 640);
    LAUNCH("count_served", 640, heap, GIB, served);
    LAUNCH("count_served", 640, heap, 32, served);
    OK(mc_heap_reset(heap));
    OK(mc_queue_wait(queue));
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BLOCKS) + heap_figure(heap, MC_HEAP_FAILED_MALLOCS),
                 0);

    OK(mc_heap_create(device, 4 * MIB, &short_lived));
    LAUNCH("count_served", 640, short_lived, 32, served);
    OK(mc_heap_destroy(short_lived));
    uint32_t count;
    download(&count, served, sizeof count);
    cr_assert_eq(count, 3 * 640);
}

Test(heap_host, minimum_alignment_applies_to_every_block)
{
    enum { COUNT = 300 };
    for (size_t alignment = 64; alignment <= 4096; alignment *= 8) {
        mc_heap *heap = heap_with((mc_heap_options){.size = 32 * MIB, .alignment = alignment});
        heap_step *steps = malloc_steps(COUNT, 0);
        for (size_t i = 0; i < COUNT; i++)
            steps[i].size = 1 + i * i / 2;
        run_steps(heap, steps, COUNT);
        cr_assert_eq(expect_apart(heap, steps, COUNT), COUNT);
        for (size_t i = 0; i < COUNT; i++)
            cr_assert_eq(steps[i].block % alignment, 0);
        cr_assert_eq(available(heap, 1), available(heap, alignment));
        free(steps);
    }
}

Test(heap_host, exhaustion_can_fail_the_next_wait)
{
    mc_heap *heap = heap_with((mc_heap_options){.size = MIB, .on_exhaustion = MC_HEAP_FAIL_WAIT});
    uint32_t *served = device_block(sizeof *served);
    mc_queue *bystander;
    OK(mc_queue_create(device, &bystander));
    LAUNCH("count_served", 64, heap, 16, served);
    OK(mc_queue_wait(queue));
    for (int round = 0; round < 2; round++) {
        LAUNCH("count_served", 128, heap, 2 * MIB, served);
        OK(mc_queue_wait(bystander));
        FAILS(mc_queue_wait(queue), MC_ERROR_OUT_OF_MEMORY,
              "128 of the kernels' mallocs, one of them for 2097152 bytes");
        OK(mc_queue_wait(queue));
        OK(mc_heap_reset(heap));
    }
    OK(mc_queue_destroy(bystander));
}

Test(heap_host, one_wait_settles_every_heap_that_failed)
{
    uint32_t *served = device_block(sizeof *served);
    for (int i = 0; i < 2; i++) {
        mc_heap *heap =
            heap_with((mc_heap_options){.size = MIB, .on_exhaustion = MC_HEAP_FAIL_WAIT});
        LAUNCH("count_served", 64, heap, 2 * MIB, served);
    }
    FAILS(mc_queue_wait(queue), MC_ERROR_OUT_OF_MEMORY, "64 of");
    OK(mc_queue_wait(queue));
}

static bool stop_at_third(void *block, size_t size, void *data)
{
    (void)block, (void)size;
    return ++*(int *)data < 3;
}

Test(heap_host, classes_and_walk_describe_the_blocks)
{
    mc_heap *heap = heap_of(16 * MIB);
    heap_step steps[] = {{.call = MALLOC, .size = 40000},
                         {.call = MALLOC, .size = 1050},
                         {.call = MALLOC, .size = 10},
                         {.call = MALLOC, .size = 16},
                         {.call = MALLOC, .size = 81920}};
    run_steps_in_order(heap, steps, 5);
    mc_heap_class_use uses[4] = {0};
    size_t count;
    OK(mc_heap_classes(heap, uses, 1, &count));
    cr_assert(count == 3 && uses[1].block_size == 0);
    OK(mc_heap_classes(heap, uses, 4, &count));
    cr_assert(uses[0].block_size == 16 && uses[0].live_blocks == 2);
    cr_assert_eq((uses[0].free_blocks + 2) * 16, uses[0].reserved_bytes);
    cr_assert(uses[1].block_size == 1056 && uses[1].live_blocks == 1);
    cr_assert(uses[2].block_size == 0 && uses[2].live_blocks == 2);
    cr_assert_eq(uses[2].reserved_bytes, 40960 + 81920);
    int visits = 0;
    OK(mc_heap_walk(heap, stop_at_third, &visits));
    cr_assert_eq(visits, 3);
}

Test(heap_host, growth_keeps_blocks_where_they_are)
{
    enum { COUNT = 400 };
    mc_heap_options options = {.size = MIB, .max_size = 64 * GIB};
    if (!supports(MC_CAN_MAP_PAGES)) {
        mc_heap *none;
        FAILS(mc_heap_create_with(device, &options, &none), MC_ERROR_UNSUPPORTED, "");
        FAILS(mc_heap_grow(heap_of(MIB), 2 * MIB), MC_ERROR_UNSUPPORTED, "");
        return;
    }
    mc_heap *heap = heap_with(options);
    void *ref = mc_heap_address(heap);
    heap_step *steps = malloc_steps(COUNT, 0);
    for (size_t i = 0; i < COUNT; i++)
        steps[i].size = i % 10 ? 1 + i * 13 : 40000 + i;
    const size_t sizes[] = {MIB, MIB + 1, MIB + 5000, 3 * MIB + 1, 40 * MIB};
    for (size_t round = 0; round < 5; round++) {
        uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
        OK(mc_heap_grow(heap, sizes[round]));
        OK(mc_heap_check(heap));
        cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), failed);
        for (size_t i = 0; i < COUNT; i++)
            steps[i].call = steps[i].block ? MEASURE : MALLOC;
        run_steps(heap, steps, COUNT);
        size_t blocks = expect_apart(heap, steps, COUNT);
        cr_assert(round == 0 ? blocks < COUNT : round < 4 || blocks == COUNT);
    }
    cr_assert_eq(mc_heap_address(heap), ref);
    FAILS(mc_heap_grow(heap, MIB), MC_ERROR_INVALID_ARGUMENT, "shrink");
    FAILS(mc_heap_grow(heap, 65 * GIB), MC_ERROR_INVALID_ARGUMENT, "max_size");
    free_blocks(heap, steps, COUNT);
    cr_assert_neq(run_step(heap, (heap_step){.call = MALLOC, .size = 39 * MIB}).block, 0);
    free(steps);
}

Test(heap_host, a_snapshot_translates_live_blocks_and_outlives_the_heap)
{
    enum { COUNT = 60 };
    mc_heap *heap;
    OK(mc_heap_create(device, 32 * MIB, &heap));
    heap_step *steps = malloc_steps(COUNT, 0);
    for (size_t i = 0; i < COUNT; i++)
        steps[i].size = i % 4 ? 100 : 500000;
    run_steps(heap, steps, COUNT);
    char *freed[] = {(char *)steps[8].block, (char *)steps[9].block};
    free_blocks(heap, steps + 8, 2);
    mc_heap_snapshot *snapshot;
    OK(mc_heap_snapshot_create(heap, &snapshot));
    OK(mc_heap_destroy(heap));

    void *copy;
    for (const heap_step *one = steps; one < steps + COUNT; one++) {
        if (!one->block) continue;
        OK(mc_heap_snapshot_translate(snapshot, (void *)one->block, &copy));
        cr_assert_eq(*(uint32_t *)copy, one->stamp);
        OK(mc_heap_snapshot_translate(snapshot, (void *)(one->block + one->usable - 4), &copy));
        cr_assert_eq(*(uint32_t *)copy, one->stamp + one->usable / 4 - 1);
    }
    OK(mc_heap_snapshot_translate(snapshot, NULL, &copy));
    cr_assert_null(copy);
    const void *wrong[] = {freed[0], freed[1] + 4, &copy};
    for (size_t i = 0; i < 3; i++)
        FAILS(mc_heap_snapshot_translate(snapshot, wrong[i], &copy), MC_ERROR_INVALID_ARGUMENT,
              "no live block");
    OK(mc_heap_snapshot_destroy(snapshot));
    free(steps);
}

Test(heap_host, the_check_finds_stray_writes)
{
    mc_heap *heap = heap_of(MIB);
    char *base = mc_heap_address(heap);
    uint64_t capacity = heap_figure(heap, MC_HEAP_CAPACITY);
    heap_step whole = run_step(heap, (heap_step){.call = MALLOC, .size = capacity});
    char *metadata = (char *)whole.block + capacity;
    const struct {
        char *start, value;
        size_t size;
    } strays[] = {
        {base, 1, 4},        {base + 80, 1, 4},       {metadata, 0, 4},
        {metadata, 1, 4096}, {metadata + 8192, 4, 1}, {metadata, -1, base + MIB - metadata}};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        OK(mc_heap_reset(heap));
        run_step(heap, (heap_step){.call = MALLOC, .size = 100});
        OK(mc_fill(queue, strays[i].start, &strays[i].value, 1, strays[i].size));
        FAILS(mc_heap_check(heap), MC_ERROR_DEVICE, "damaged");
    }
    OK(mc_heap_reset(heap));
}

Test(heap_host, memory_that_is_no_heap_is_left_alone)
{
    mc_program *program = build(SOURCE(MC_KERNEL void use(MC_GLOBAL uint32_t * words) {
                                    words[2] = mc_heap_malloc((mc_heap_ref)words, 16) != 0;
                                }),
                                NULL);
    uint32_t words[3], *on_device = device_block(4096);
    OK(MC_LAUNCH(queue, kernel_of(program, "use"), 1, 1, on_device));
    download(words, on_device, sizeof words);
    cr_assert(words[1] == 0 && words[2] == 0);
}

Test(heap_host, code_built_for_another_layout_is_refused)
{
    mc_program *program = build(SOURCE(MC_KERNEL void use(mc_heap_ref heap, MC_GLOBAL void *block,
                                                          MC_GLOBAL uint32_t *served) {
                                    mc_heap_free(heap, block);
                                    *served = mc_heap_malloc(heap, 16) != 0;
                                }),
                                "-DMC_HEAP_LAYOUT=0x6d630777u");
    mc_heap *heap = heap_of(MIB);
    heap_step block = run_step(heap, (heap_step){.call = MALLOC, .size = 16});
    uint32_t served, *on_device = device_block(sizeof served);
    OK(MC_LAUNCH(queue, kernel_of(program, "use"), 1, 1, heap, (void *)block.block, on_device));
    download(&served, on_device, sizeof served);
    cr_assert_eq(served, 0);
    FAILS(mc_heap_check(heap), MC_ERROR_UNSUPPORTED, "0x6d630777");
    block.call = MEASURE;
    cr_assert_eq(run_step(heap, block).usable, 16);
    OK(mc_heap_reset(heap));
}
