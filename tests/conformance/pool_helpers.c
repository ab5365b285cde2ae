#include "pool_helpers.h"

#include <pthread.h>
#include <stdlib.h>

mc_pool *new_pool(mc_pool_options options)
{
    mc_pool *pool;
    OK(mc_pool_create_with(device, &options, &pool));
    return pool;
}

mc_pool *limited_pool(uint64_t limit, bool plain_chunks)
{
    mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = plain_chunks});
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, limit));
    return pool;
}

mc_queue *new_queue(void)
{
    mc_queue *created;
    OK(mc_queue_create(device, &created));
    return created;
}

void *take(mc_pool *pool, mc_queue *on, size_t size)
{
    void *block;
    OK(mc_pool_alloc(pool, on, size, 0, &block));
    return block;
}

uint64_t figure(mc_pool *pool, mc_pool_key key)
{
    uint64_t value;
    OK(mc_pool_get(pool, key, &value));
    return value;
}

bool has_kind(mc_memory_kind kind)
{
    return kind == MC_MEMORY_DEVICE ||
           supports(kind == MC_MEMORY_HOST ? MC_CAN_HOST_MEMORY : MC_CAN_SHARED_MEMORY);
}

void paint(mc_queue *on, void *block, size_t size, uint8_t value)
{
    OK(mc_fill(on, block, &value, 1, size));
}

void paint_late(mc_queue *on, void *block, size_t size, uint8_t value)
{
    static void *ballast;
    size_t ballast_size = adapter_is("native_cpu") || simulated() ? KIB : 16 * MIB;
    if (!ballast) {
        ballast = device_block(ballast_size);
        OK(mc_queue_wait(queue));
    }
    for (int i = 0; i < 4; i++)
        paint(on, ballast, ballast_size, 0);
    paint(on, block, size, value);
}

void expect_host_paint(const void *block, size_t size, uint8_t value)
{
    const uint8_t *bytes = block;
    size_t same = 0;
    while (same < size && bytes[same] == value)
        same++;
    cr_assert_eq(same, size, "byte %zu of %zu is not %u", same, size, value);
}

void expect_paint(mc_queue *on, const void *block, size_t size, uint8_t value)
{
    void *copy = malloc(size);
    OK(mc_copy(on, copy, block, size));
    OK(mc_queue_wait(on));
    expect_host_paint(copy, size, value);
    free(copy);
}

void run_in_thread(void *(*body)(void *), void *data)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, body, data), 0);
    pthread_join(thread, NULL);
}

bool maps_host_pages(void)
{
    return device_fact(MC_DEVICE_TYPE) == MC_DEVICE_CPU && supports(MC_CAN_MAP_PAGES);
}

void free_all(mc_queue *on, void **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        OK(mc_free(on, blocks[i]));
}
