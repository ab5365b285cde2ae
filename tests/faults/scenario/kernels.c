/* Programs, launches and heaps. */
#include <stdio.h>

#include "counting_image.image.h"
#include "scenario.h"

extern const char counting_source[];

enum { ITEMS = 4, BLOCK_BYTES = 48 };

static const char heap_source[] = "#include <mc/kernel.h>\n"
                                  "MC_KERNEL void take(mc_heap_ref heap)\n"
                                  "{\n"
                                  "    MC_GLOBAL uint32_t *block =\n"
                                  "        (MC_GLOBAL uint32_t *)mc_heap_malloc(heap, 48);\n"
                                  "    if (block) *block = 42;\n"
                                  "}\n";

/* Builds a program that lives as long as the process. */
static mc_kernel *kernel_of(mc_program **program, const char *source, const char *name)
{
    mc_kernel *kernel;
    if (!*program) BENCH_OK(mc_program_build(device, source, NULL, program));
    STEP(mc_program_kernel(*program, name, &kernel));
    return kernel;
}

/* A launch that has failed must not have run. */
static void count_once(mc_kernel *kernel)
{
    mc_queue *queue = open_queue();
    void *counts;
    BENCH_OK(mc_alloc(queue, ITEMS, &counts));
    paint(queue, counts, ITEMS, 0);
    const mc_arg argument = MC_ARG(counts);
    STEP(mc_launch(queue, kernel, 2, ITEMS / 2, &argument, 1));
    expect_colour(queue, counts, ITEMS, 1);
    BENCH_OK(mc_free(queue, counts));
    BENCH_OK(mc_queue_destroy(queue));
}

void use_launches(void)
{
    static mc_program *program;
    count_once(kernel_of(&program, counting_source, "count"));
}

static void use_program(const char *source, const char *options)
{
    mc_program *program;
    STEP(mc_program_build(device, source, options, &program));
    count_once(kernel_of(&program, source, "count"));
    LAST_STEP(mc_program_destroy(program));
}

void use_cached_program(void)
{
    STEP(mc_device_supports(device, MC_CAN_BUILD));
    use_program(counting_source, NULL);
}

/* A program that may depend on other files is not cached. */
void use_compiler(void)
{
    char source[1000];
    snprintf(source, sizeof source,
             "#ifdef HEADER\n#include HEADER\n#endif\n#define T real\ntypedef float real;\n"
             "#if 0\nMC_KERNEL void count(T x) {}\n#endif\n%s",
             counting_source);
    use_program(source, "-DUNUSED=1 -I.");
}

void use_image(void)
{
    mc_program *program;
    STEP(mc_program_load(device, counting_image, counting_image_size, &program));
    count_once(kernel_of(&program, NULL, "count"));
    LAST_STEP(mc_program_destroy(program));
}

/* Heaps */

static void expect_live(mc_heap *heap, uint64_t expected)
{
    uint64_t blocks;
    STEP(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &blocks));
    BENCH_CHECK(blocks == expected);
    STEP(mc_heap_check(heap));
}

static bool note_block(void *block, size_t size, void *last)
{
    (void)size;
    *(void **)last = block;
    return true;
}

static void inspect(mc_heap *heap)
{
    mc_heap_class_use use;
    mc_heap_snapshot *snapshot;
    uint64_t available;
    size_t classes;
    void *block = NULL, *copy;
    expect_live(heap, ITEMS);
    STEP(mc_heap_available(heap, BLOCK_BYTES, &available));
    STEP(mc_heap_classes(heap, &use, 1, &classes));
    BENCH_CHECK(available > 0 && classes == 1 && use.live_blocks == ITEMS);
    STEP(mc_heap_walk(heap, note_block, &block));
    STEP(mc_heap_snapshot_create(heap, &snapshot));
    STEP(mc_heap_snapshot_translate(snapshot, block, &copy));
    BENCH_CHECK(copy && *(uint32_t *)copy == 42);
    STEP(mc_heap_snapshot_destroy(snapshot));
}

static void use_heap_in_a_block(mc_queue *queue)
{
    mc_heap_options options = {.size = MC_HEAP_MIN_SIZE + 1};
    mc_heap *heap;
    BENCH_OK(mc_alloc(queue, options.size, &options.memory));
    STEP(mc_heap_create_with(device, &options, &heap));
    expect_live(heap, 0);
    LAST_STEP(mc_heap_destroy(heap));
    BENCH_OK(mc_free(queue, options.memory));
}

void use_heaps(void)
{
    static mc_program *program;
    mc_kernel *take = kernel_of(&program, heap_source, "take");
    mc_queue *queue = open_queue();
    mc_heap *heap;
    STEP(mc_heap_create(device, MC_HEAP_MIN_SIZE, &heap));
    LAST_STEP(mc_heap_destroy(heap));
    use_heap_in_a_block(queue);

    mc_heap_options options = {.size = 256 * KIB, .on_exhaustion = MC_HEAP_FAIL_WAIT};
    if (can(MC_CAN_MAP_PAGES)) options.max_size = 8 * MIB;
    STEP(mc_heap_create_with(device, &options, &heap));
    const mc_arg argument = MC_ARG(heap);
    STEP(mc_launch(queue, take, 1, ITEMS, &argument, 1));
    STEP(mc_queue_wait(queue));
    if (options.max_size) STEP(mc_heap_grow(heap, 3 * MIB));
    inspect(heap);
    STEP(mc_heap_reset(heap));
    expect_live(heap, 0);
    BENCH_OK(mc_launch(queue, take, 1, ITEMS, &argument, 1));
    LAST_STEP(mc_heap_destroy(heap));
    BENCH_OK(mc_queue_destroy(queue));
}
