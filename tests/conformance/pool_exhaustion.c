/* What a pool does before it is out of memory, and what it says then. */
#include <pthread.h>
#include <stdlib.h>

#include "pool_helpers.h"

SUITE(pool_exhaustion);

static size_t fill_up(mc_pool *pool, mc_queue *on, size_t size, void **blocks)
{
    size_t count = 0;
    while (mc_pool_alloc(pool, on, size, 0, &blocks[count]) == MC_OK)
        count++;
    return count;
}

Test(pool_exhaustion, all_of_a_limit_can_be_used_by_any_size_and_queue)
{
    const size_t limits[] = {100 * KIB, 3 * MIB, 33 * MIB}, sizes[] = {4 * KIB, 100 * KIB, KIB};
    void **blocks = malloc((33 * KIB + 1) * sizeof *blocks);
    mc_queue *queues[] = {queue, new_queue()};
    for (size_t i = 0; i < 2 * COUNT(limits); i++) {
        size_t limit = limits[i / 2];
        mc_pool *pool = limited_pool(limit, i % 2);
        for (size_t j = 0; j < COUNT(sizes); j++) {
            size_t count = fill_up(pool, queues[j % 2], sizes[j], blocks);
            cr_assert_geq(count * sizes[j], limit / 100 * 90, "%zu of %zu in %zu", count, sizes[j],
                          limit);
            free_all(queues[j % 2], blocks, count);
        }
        cr_assert_lt(figure(pool, MC_POOL_DRIVER_CALLS), 600);
        OK(mc_free(queue, take(pool, queue, limit)));
        cr_assert_leq(figure(pool, MC_POOL_PEAK_RESERVED_BYTES), limit);
        OK(mc_pool_destroy(pool));
    }
    OK(mc_queue_destroy(queues[1]));
    free(blocks);
}

typedef struct {
    mc_pool *pool;
    mc_queue *queue;
    pthread_barrier_t barrier;
    void *blocks[1024];
} sleeper;

static void *cache_and_sleep(void *data)
{
    sleeper *self = data;
    for (size_t i = 0; i < COUNT(self->blocks); i++)
        self->blocks[i] = take(self->pool, self->queue, 1 + 61 * i);
    free_all(self->queue, self->blocks, COUNT(self->blocks));
    pthread_barrier_wait(&self->barrier);
    pthread_barrier_wait(&self->barrier);
    OK(mc_free(self->queue, take(self->pool, self->queue, 1)));
    return NULL;
}

Test(pool_exhaustion, a_sleeping_threads_cache_on_another_queue_serves_the_last_byte)
{
    sleeper other = {.pool = limited_pool(64 * MIB, false), .queue = new_queue()};
    pthread_t thread;
    pthread_barrier_init(&other.barrier, NULL, 2);
    cr_assert_eq(pthread_create(&thread, NULL, cache_and_sleep, &other), 0);
    pthread_barrier_wait(&other.barrier);
    OK(mc_free(queue, take(other.pool, queue, 64 * MIB)));
    pthread_barrier_wait(&other.barrier);
    pthread_join(thread, NULL);
    OK(mc_queue_destroy(other.queue));
    OK(mc_pool_destroy(other.pool));
}

/* Untouched memory costs these two nothing, while an OpenCL driver may promise any amount. */
Test(pool_exhaustion, other_pools_give_way_when_the_device_is_full)
{
    if (!maps_host_pages() && !simulated()) cr_skip_test("needs a device that is cheap to fill");
    uint64_t total;
    OK(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &total));
    size_t most = total / 5 * 3;
    mc_pool_options options = {.plain_chunks = true};
    mc_pool *first = new_pool(options), *second = new_pool(options);
    void *block;
    if (mc_pool_alloc(first, queue, most, 0, &block) != MC_OK) cr_skip_test("%s", mc_last_error());
    OK(mc_free(queue, block));
    OK(mc_free(queue, take(second, queue, most)));
    cr_assert_eq(figure(first, MC_POOL_RESERVED_BYTES), 0);
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, most, &block));
    cr_assert_eq(figure(second, MC_POOL_RESERVED_BYTES), 0);
    OK(mc_memory_free(device, block));
    OK(mc_pool_destroy(first));
    OK(mc_pool_destroy(second));
}

typedef struct {
    void *victim;
    int calls;
} rescue;

static bool free_victim(void *data, mc_pool *pool, size_t size)
{
    rescue *state = data;
    void *nested, *victim = state->victim;
    state->calls++;
    state->victim = NULL;
    FAILS(mc_pool_alloc(pool, queue, size, 0, &nested), MC_ERROR_OUT_OF_MEMORY, "limit");
    OK(mc_free(queue, victim));
    return victim != NULL;
}

Test(pool_exhaustion, running_out_asks_the_callback_and_then_explains)
{
    mc_pool *pool = limited_pool(8 * MIB, false);
    rescue state = {take(pool, queue, 6 * MIB), 0};
    OK(mc_pool_on_out_of_memory(pool, free_victim, &state));
    void *block = take(pool, queue, 4 * MIB), *refused;
    cr_assert_eq(state.calls, 1);
    OK(mc_free(queue, block));
    OK(mc_pool_trim(pool, 0));
    block = take(pool, queue, 6 * MIB);
    FAILS(mc_pool_alloc(pool, queue, 3000000, 0, &refused), MC_ERROR_OUT_OF_MEMORY,
          "3000000 bytes: the pool has 6291456 live in 1 blocks, 6291456 reserved and a limit of "
          "8388608, and the device");
    cr_assert_eq(state.calls, 2);
    if (supports(MC_CAN_REPORT_FREE_BYTES))
        FAILS(mc_pool_alloc(pool, queue, 3000000, 0, &refused), MC_ERROR_OUT_OF_MEMORY,
              "device has");
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(pool_exhaustion, an_aligned_block_takes_no_more_of_a_small_pool_than_its_size)
{
    char *memory = device_block(8 * KIB);
    memory += -(uintptr_t)memory % (4 * KIB);
    mc_pool *pool = new_pool((mc_pool_options){.memory = memory, .memory_size = 2 * KIB});
    void *blocks[2], *refused;
    OK(mc_pool_alloc(pool, queue, 256, 4 * KIB, &blocks[0]));
    blocks[1] = take(pool, queue, 2 * KIB - 256);
    FAILS(mc_pool_alloc(pool, queue, 100, KIB, &refused), MC_ERROR_OUT_OF_MEMORY, "for 100 bytes");
    free_all(queue, blocks, COUNT(blocks));
    OK(mc_pool_destroy(pool));
}
