#include "crowds.h"

#include <stdio.h>
#include <stdlib.h>

#define EACH(i) for (size_t i = 0; i < count; i++)
#define HEADER "#include <mc/kernel.h>\n"

static bool can(mc_capability capability)
{
    return mc_device_supports(bench_device(), capability) == MC_OK;
}

static void use_block(mc_pool *pool, mc_queue *queue)
{
    void *block;
    BENCH_OK(pool ? mc_pool_alloc(pool, queue, 1000, 0, &block) : mc_alloc(queue, 1000, &block));
    BENCH_OK(mc_free(queue, block));
    BENCH_OK(mc_queue_wait(queue));
}

static bool queues(mc_queue *queue, void **things, size_t count)
{
    (void)queue;
    EACH(i) things[i] = new_queue();
    EACH(i) use_block(NULL, things[i]);
    EACH(i) BENCH_OK(mc_queue_destroy(things[i]));
    return true;
}

static bool events(mc_queue *queue, void **things, size_t count)
{
    EACH(i) BENCH_OK(mc_event_create(bench_device(), (mc_event **)&things[i]));
    EACH(i) BENCH_OK(mc_event_record(things[i], queue));
    EACH(i) BENCH_OK(mc_event_wait(things[i]));
    EACH(i) BENCH_OK(mc_event_destroy(things[i]));
    return true;
}

static bool pools(mc_queue *queue, void **things, size_t count)
{
    EACH(i) things[i] = new_pool((mc_pool_options){0}, UINT64_MAX);
    EACH(i) use_block(things[i], queue);
    EACH(i) BENCH_OK(mc_pool_destroy(things[i]));
    return true;
}

static bool heaps(mc_queue *queue, void **things, size_t count)
{
    const mc_heap_options options = {.size = MC_HEAP_MIN_SIZE, .on_exhaustion = MC_HEAP_FAIL_WAIT};
    EACH(i) BENCH_OK(mc_heap_create_with(bench_device(), &options, (mc_heap **)&things[i]));
    EACH(i) BENCH_OK(mc_heap_check(things[i]));
    EACH(i) BENCH_OK(mc_queue_wait(queue));
    EACH(i) BENCH_OK(mc_heap_destroy(things[i]));
    return true;
}

static bool raw_allocations(mc_queue *queue, void **things, size_t count)
{
    (void)queue;
    EACH(i) BENCH_OK(mc_memory_alloc(bench_device(), MC_MEMORY_DEVICE, 1000, &things[i]));
    EACH(i) BENCH_OK(mc_memory_free(bench_device(), things[i]));
    return true;
}

static bool address_ranges(mc_queue *queue, void **things, size_t count)
{
    (void)queue;
    if (!can(MC_CAN_MAP_PAGES)) return false;
    uint64_t page;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_PAGE_BYTES, &page));
    EACH(i) BENCH_OK(mc_address_reserve(bench_device(), page, &things[i]));
    EACH(i) BENCH_OK(mc_address_map(bench_device(), things[i], page));
    EACH(i) BENCH_OK(mc_address_unmap(bench_device(), things[i], page));
    EACH(i) BENCH_OK(mc_address_release(bench_device(), things[i]));
    return true;
}

static bool ipc_mappings(mc_queue *queue, void **things, size_t count)
{
    if (!can(MC_CAN_SHARE)) return false;
    void *block;
    mc_ipc_handle handle;
    mc_pool *pool = new_pool((mc_pool_options){.shareable = true}, UINT64_MAX);
    BENCH_OK(mc_pool_alloc(pool, queue, 1000, 0, &block));
    BENCH_OK(mc_ipc_export(bench_device(), block, &handle));
    if (mc_ipc_open(bench_device(), &handle, things, NULL) != MC_OK) return false; /* as on CUDA */
    EACH(i) if (i) BENCH_OK(mc_ipc_open(bench_device(), &handle, &things[i], NULL));
    EACH(i) BENCH_OK(mc_ipc_close(bench_device(), things[i]));
    BENCH_OK(mc_free(queue, block));
    BENCH_OK(mc_pool_destroy(pool));
    return true;
}

static pthread_barrier_t all_there;

static void *attend(void *queue)
{
    use_block(NULL, queue);
    pthread_barrier_wait(&all_there);
    return NULL;
}

static bool threads(mc_queue *queue, void **things, size_t count)
{
    pthread_barrier_init(&all_there, NULL, (unsigned)count);
    EACH(i) things[i] = (void *)start_thread(attend, queue);
    EACH(i) pthread_join((pthread_t)things[i], NULL);
    return true;
}

static mc_program *build(const char *source, const char *options)
{
    mc_program *program;
    BENCH_OK(mc_program_build(bench_device(), source, options, &program));
    return program;
}

static bool programs(mc_queue *queue, void **things, size_t count)
{
    (void)queue;
    EACH(i) things[i] = build(HEADER "MC_KERNEL void k(int x) {}", NULL);
    EACH(i) BENCH_OK(mc_program_destroy(things[i]));
    return true;
}

/* `start`, then `count` pieces, each with its number in place of the %1$zu. From malloc. */
static char *repeat(const char *start, const char *piece, size_t count)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    BENCH_CHECK(file && fputs(start, file) >= 0);
    EACH(i) fprintf(file, piece, i);
    BENCH_CHECK(fclose(file) == 0);
    return text;
}

static bool kernels(mc_queue *queue, void **things, size_t count)
{
    (void)queue;
    char name[32], *source = repeat(HEADER, "MC_KERNEL void k%1$zu(int x) {}\n", count);
    mc_program *program = build(source, NULL);
    EACH(i)
    {
        snprintf(name, sizeof name, "k%zu", i);
        BENCH_OK(mc_program_kernel(program, name, (mc_kernel **)&things[i]));
    }
    BENCH_OK(mc_program_destroy(program));
    free(source);
    return true;
}

static bool source_lines(mc_queue *queue, void **things, size_t count)
{
    (void)queue, (void)things;
    char *source = repeat(
        HEADER, "#ifndef M%1$zu\n#define M%1$zu int\n#endif\ntypedef M%1$zu t%1$zu;\n", count / 4);
    BENCH_OK(mc_program_destroy(build(source, NULL)));
    free(source);
    return true;
}

static bool options(mc_queue *queue, void **things, size_t count)
{
    (void)queue, (void)things;
    char *text = repeat("", " -DM%1$zu=1", count);
    BENCH_OK(mc_program_destroy(build(HEADER, text)));
    free(text);
    return true;
}

const crowd crowds[] = {
    {"queues", 100, queues},
    {"events", 1000, events},
    {"pools", 50, pools},
    {"heaps", 50, heaps},
    {"raw allocations", 300, raw_allocations},
    {"address ranges", 10, address_ranges},
    {"IPC mappings", 50, ipc_mappings},
    {"threads", 20, threads},
    {"programs", 20, programs},
    {"kernels in a program", 10, kernels},
    {"lines of source", 1000, source_lines},
    {"build options", 100, options},
};
const size_t crowd_count = BENCH_COUNT(crowds);
