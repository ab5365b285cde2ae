/* On a coarse-grained device, two queues never get blocks of one chunk at the same time, whichever
 * queue frees them. The device has no graphs either. */
#include "stress.h"

enum { QUEUES = 2, MOST_CHUNKS = 1024, BLOCKS = 200, STEPS = 20000 };

typedef struct {
    char *base;
    size_t size, live_blocks[2]; /* by the queue that allocated them */
} chunk;

static chunk chunks[MOST_CHUNKS];

static void *acquire(void *data, size_t size)
{
    (void)data;
    chunk *unused = chunks;
    while (unused->size)
        BENCH_CHECK(++unused < chunks + MOST_CHUNKS);
    BENCH_OK(mc_memory_alloc(bench_device(), MC_MEMORY_DEVICE, size, (void **)&unused->base));
    unused->size = size;
    return unused->base;
}

static chunk *chunk_of(const void *block)
{
    chunk *found = chunks;
    while ((uintptr_t)block - (uintptr_t)found->base >= found->size)
        BENCH_CHECK(++found < chunks + MOST_CHUNKS);
    return found;
}

static void release(void *data, void *ptr, size_t size)
{
    (void)data;
    BENCH_CHECK(chunk_of(ptr)->size == size);
    *chunk_of(ptr) = (chunk){0};
    BENCH_OK(mc_memory_free(bench_device(), ptr));
}

/* The back end must hear of each free on a lent queue, and so refuses one after the visit. */
static void no_cache_hides_a_free_by_a_guest(mc_queue *owner)
{
    void *native, *block;
    mc_queue *lent;
    BENCH_OK(mc_queue_native(owner, &native));
    BENCH_OK(mc_queue_enter(bench_device(), native, &lent));
    BENCH_OK(mc_alloc(lent, 256, &block));
    BENCH_OK(mc_queue_leave(lent));
    BENCH_CHECK(mc_free(lent, block) == MC_ERROR_INVALID_ARGUMENT);
    BENCH_OK(mc_free(owner, block));
}

int main(void)
{
    mc_pool *pool = new_pool((mc_pool_options){.source = {acquire, release, NULL}}, 256 * MIB);
    mc_queue *queues[QUEUES] = {new_queue(), new_queue()};
    void *blocks[BLOCKS] = {0};
    size_t owners[BLOCKS] = {0};
    uint64_t random = 1;
    for (size_t step = 0; step < STEPS + BLOCKS; step++) {
        size_t i = step < STEPS ? bench_random(&random) % BLOCKS : step - STEPS;
        if (blocks[i]) chunk_of(blocks[i])->live_blocks[owners[i]]--;
        BENCH_OK(mc_free(queues[bench_random(&random) % 2], blocks[i]));
        if (step >= STEPS) continue;

        owners[i] = bench_random(&random) % 2;
        size_t size = bench_log_uniform(&random, 100, 2 * MIB);
        BENCH_OK(mc_pool_alloc(pool, queues[owners[i]], size, 0, &blocks[i]));
        chunk *home = chunk_of(blocks[i]);
        home->live_blocks[owners[i]]++;
        BENCH_CHECK(home->live_blocks[1 - owners[i]] == 0);
    }
    BENCH_OK(mc_pool_destroy(pool));
    no_cache_hides_a_free_by_a_guest(queues[0]);
    for (size_t i = 0; i < QUEUES; i++)
        BENCH_OK(mc_queue_destroy(queues[i]));
    return 0;
}
