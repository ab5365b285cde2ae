/* mc-runtime's default pool, through the public API and with the default checks. */
#include <stdlib.h>

#include "pool_workloads.h"

typedef struct {
    mc_pool *pool;
    uint64_t earlier_calls;
    size_t turn, queue_count;
    mc_queue *queues[];
} ours;

static uint64_t figure(const ours *self, mc_pool_key key)
{
    uint64_t value;
    BENCH_OK(mc_pool_get(self->pool, key, &value));
    return value;
}

static void *open_ours(const bench_contender *contender)
{
    ours *self = bench_array(1, sizeof *self + contender->setting * sizeof(mc_queue *));
    self->queue_count = contender->setting;
    for (size_t i = 0; i < self->queue_count; i++)
        BENCH_OK(mc_queue_create(bench_device(), &self->queues[i]));
    BENCH_OK(mc_pool_default(bench_device(), MC_MEMORY_DEVICE, &self->pool));
    BENCH_OK(mc_pool_set(self->pool, MC_POOL_PEAK_RESERVED_BYTES, 0));
    self->earlier_calls = figure(self, MC_POOL_DRIVER_CALLS);
    return self;
}

static void limit_ours(void *state, uint64_t bytes)
{
    BENCH_OK(mc_pool_set(((ours *)state)->pool, MC_POOL_LIMIT_BYTES, bytes));
}

static void close_ours(void *state)
{
    ours *self = state;
    BENCH_CHECK(figure(self, MC_POOL_LIVE_BLOCKS) == 0);
    for (size_t i = 0; i < self->queue_count; i++)
        BENCH_OK(mc_queue_destroy(self->queues[i]));
    limit_ours(self, UINT64_MAX);
    BENCH_OK(mc_pool_trim(self->pool, 0));
    BENCH_CHECK(figure(self, MC_POOL_RESERVED_BYTES) == 0);
    free(self);
}

static void *allocate(void *queue, size_t size)
{
    void *block;
    mc_alloc(queue, size, &block); /* NULL on failure */
    return block;
}

static void release(void *queue, void *block)
{
    BENCH_OK(mc_free(queue, block));
}

static void *allocate_in_turn(void *state, size_t size)
{
    ours *self = state;
    mc_queue *queue = self->queues[self->turn];
    if (++self->turn == self->queue_count) self->turn = 0;
    return allocate(queue, size);
}

static void release_in_turn(void *state, void *block)
{
    ours *self = state;
    release(self->queues[self->turn], block);
}

static bool replay_ours(void *state, const bench_step *steps, size_t count, void **slots)
{
    ours *self = state;
    if (self->queue_count > 1)
        return bench_replay(self, steps, count, slots, allocate_in_turn, release_in_turn);
    return bench_replay(self->queues[0], steps, count, slots, allocate, release);
}

static bench_usage usage_of_ours(void *state)
{
    const ours *self = state;
    return (bench_usage){figure(self, MC_POOL_PEAK_RESERVED_BYTES),
                         figure(self, MC_POOL_DRIVER_CALLS) - self->earlier_calls};
}

const bench_contender bench_mc_pool = {"mc-runtime",  1,         open_ours, close_ours, replay_ours,
                                       usage_of_ours, limit_ours};
