/* Pools of every sort, and blocks shared with another process. */
#include <pthread.h>
#include <unistd.h>

#include "scenario.h"

#define LIMIT (32 * MIB)

/* A slot that shares its slab, one that has a slab to itself, and an extent. */
static const size_t sizes[] = {301, 70001, MIB + 1};

enum { BLOCKS = BENCH_COUNT(sizes), SHARED_BYTES = 1001, SHARED_COLOUR = 9 };

static void expect_live(mc_pool *pool, uint64_t expected)
{
    uint64_t blocks;
    STEP(mc_pool_get(pool, MC_POOL_LIVE_BLOCKS, &blocks));
    BENCH_CHECK(blocks == expected);
}

static void enlarge(mc_pool *pool, mc_queue *queue, void **block, size_t size)
{
    mc_block_info info;
    size_t usable;
    STEP(mc_pool_realloc(pool, queue, 2 * size, 0, block)) expect_colour(queue, *block, size, 7);
    STEP(mc_usable_size(device, *block, &usable));
    STEP(mc_block_query(device, (char *)*block + size, &info));
    BENCH_CHECK(usable >= 2 * size && info.base == *block && info.size == usable);
    paint(queue, (char *)*block + size, usable - size, 8);
}

static void use_blocks(mc_pool *pool, mc_queue *first, mc_queue *second)
{
    void *blocks[BLOCKS], *rows;
    size_t pitch;
    for (size_t i = 0; i < BLOCKS; i++) {
        STEP(mc_pool_calloc(pool, first, sizes[i], 1, 0, &blocks[i]));
        expect_colour(first, blocks[i], sizes[i], 0);
        paint(first, blocks[i], sizes[i], 7);
    }
    STEP(mc_pool_alloc_pitched(pool, first, 100, 50, &pitch, &rows));
    paint(first, rows, pitch * 50, 6);
    for (size_t i = 0; i < BLOCKS; i++) {
        enlarge(pool, first, &blocks[i], sizes[i]);
        STEP(mc_use_on(second, blocks[i]));
    }
    STEP(mc_pool_trim(pool, 0));
    expect_live(pool, BLOCKS + 1);
    STEP(mc_pool_free(pool, rows));
    for (size_t i = 0; i < BLOCKS; i++) {
        expect_colour(first, blocks[i], sizes[i], 7);
        paint(first, blocks[i], 1, 1);
        STEP(mc_free(i % 2 ? first : second, blocks[i]));
    }
    expect_live(pool, 0);
}

/* It fits only if nothing was lost, and keeps its byte only if earlier work has been waited for. */
static void use_whole(mc_pool *pool, size_t size, mc_queue *first, mc_queue *second)
{
    void *whole;
    STEP(mc_pool_alloc(pool, second, size, 0, &whole));
    paint(second, whole, 1, 2);
    BENCH_OK(mc_queue_wait(second));
    BENCH_OK(mc_queue_wait(first));
    expect_colour(second, whole, 1, 2);
    STEP(mc_free(second, whole));
}

static bool give_up(void *data, mc_pool *pool, size_t size)
{
    (void)data, (void)pool, (void)size;
    return false;
}

static void use_pool(mc_pool *pool)
{
    mc_queue *first = open_queue(), *second = open_queue();
    STEP(mc_pool_on_out_of_memory(pool, give_up, NULL));
    STEP(mc_pool_reserve(pool, MIB));
    use_blocks(pool, first, second);
    STEP(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, LIMIT));
    use_whole(pool, LIMIT, first, second);
    STEP(mc_pool_destroy(pool));
    LAST_STEP(mc_queue_destroy(first));
    LAST_STEP(mc_queue_destroy(second));
}

static void use_pool_with(mc_pool_options options)
{
    mc_pool *pool;
    STEP(mc_pool_create_with(device, &options, &pool));
    use_pool(pool);
}

void use_paged_pool(void)
{
    mc_pool *pool;
    STEP(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    use_pool(pool);
}

void use_chunked_pool(void)
{
    use_pool_with((mc_pool_options){.plain_chunks = true});
}

void use_host_pool(void)
{
    if (can(MC_CAN_HOST_MEMORY)) use_pool_with((mc_pool_options){.kind = MC_MEMORY_HOST});
}

void use_callers_memory(void)
{
    void *memory;
    BENCH_OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, LIMIT, &memory));
    use_pool_with((mc_pool_options){.memory = memory, .memory_size = LIMIT});
    mc_queue *queue = open_queue();
    paint(queue, memory, KIB, 3);
    BENCH_OK(mc_queue_destroy(queue));
    BENCH_OK(mc_memory_free(device, memory));
}

static void *allocate_elsewhere(void *blocks)
{
    mc_queue *queue = open_queue();
    for (size_t i = 0; i < BLOCKS; i++)
        BENCH_OK(mc_alloc(queue, sizes[i], (void **)blocks + i));
    BENCH_OK(mc_queue_destroy(queue));
    return NULL;
}

/* A thread that begins with a free has no cache yet, and its queue no lane. */
void use_foreign_blocks(void)
{
    mc_queue *queue = open_queue();
    void *blocks[BLOCKS];
    pthread_t thread;
    BENCH_CHECK(pthread_create(&thread, NULL, allocate_elsewhere, blocks) == 0);
    BENCH_CHECK(pthread_join(thread, NULL) == 0);
    for (size_t i = 0; i < BLOCKS; i++)
        STEP(mc_free(queue, blocks[i]));
    LAST_STEP(mc_queue_destroy(queue));
}

void use_default_pool(void)
{
    mc_queue *queue = open_queue();
    void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        STEP(mc_alloc(queue, sizes[i], &blocks[i]));
        paint(queue, blocks[i], sizes[i], (uint8_t)i);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        expect_colour(queue, blocks[i], sizes[i], (uint8_t)i);
        STEP(mc_free(queue, blocks[i]));
    }
    LAST_STEP(mc_queue_destroy(queue));
}

/* Sharing */

static mc_ipc_handle foreign_handle;

static void export_until_end_of_input(int output, int input)
{
    mc_pool *pool;
    void *block;
    BENCH_OK(mc_device_default(&device));
    if (!can(MC_CAN_SHARE)) return;
    mc_queue *queue = open_queue();
    BENCH_OK(mc_pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    BENCH_OK(mc_pool_alloc(pool, queue, SHARED_BYTES, 0, &block));
    paint(queue, block, SHARED_BYTES, SHARED_COLOUR);
    BENCH_OK(mc_queue_wait(queue));
    BENCH_OK(mc_ipc_export(device, block, &foreign_handle));
    BENCH_CHECK(write(output, &foreign_handle, sizeof foreign_handle) > 0);
    BENCH_CHECK(read(input, &(char){0}, 1) == 0);
}

void start_exporter(void)
{
    int up[2], down[2];
    BENCH_CHECK(pipe(up) == 0 && pipe(down) == 0);
    pid_t child = fork();
    BENCH_CHECK(child >= 0);
    if (child == 0) {
        close(down[1]);
        export_until_end_of_input(up[1], down[0]);
        _exit(0);
    }
    close(up[1]);
    BENCH_CHECK(read(up[0], &foreign_handle, sizeof foreign_handle) >= 0);
}

void use_sharing(void)
{
    if (!can(MC_CAN_SHARE)) return;
    mc_queue *queue = open_queue();
    mc_pool *pool;
    mc_ipc_handle handle;
    void *block;
    size_t size;
    STEP(mc_pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    STEP(mc_pool_alloc(pool, queue, KIB, 0, &block));
    STEP(mc_ipc_export(device, block, &handle));
    STEP(mc_free(queue, block));
    STEP(mc_pool_destroy(pool));
    STEP(mc_ipc_open(device, &foreign_handle, &block, &size));
    BENCH_CHECK(size >= SHARED_BYTES);
    expect_colour(queue, block, SHARED_BYTES, SHARED_COLOUR);
    STEP(mc_ipc_close(device, block));
    BENCH_OK(mc_queue_destroy(queue));
}
