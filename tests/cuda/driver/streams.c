#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "beside.h"

BESIDE_SUITE(streams);

enum { SIZE = 4096 };

/* The caller's work before and after ours stays in order with it. */
static void interleave(CUstream stream)
{
    mc_queue *wrapped;
    char *block;
    OK(mc_queue_wrap(device, stream, &wrapped));
    OK(mc_alloc(wrapped, 2 * SIZE, (void **)&block));
    delay(stream);
    DRIVER(MemsetD8Async, device_address(block), 1, SIZE, stream);
    OK(mc_copy(wrapped, block + SIZE, block, SIZE));
    DRIVER(MemsetD8Async, device_address(block), 2, SIZE, stream);
    OK(mc_queue_destroy(wrapped));

    expect_bytes(queue, block, 2, SIZE);
    expect_bytes(queue, block + SIZE, 1, SIZE);
    OK(mc_free(queue, block));
}

Test(streams, a_wrapped_one_keeps_its_order_and_stays_the_callers)
{
    CUstream stream;
    DRIVER(StreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    interleave(stream);
    DRIVER(StreamSynchronize, stream);
    DRIVER(StreamDestroy, stream);
}

Test(streams, the_default_ones_can_be_wrapped)
{
    interleave(NULL);
    interleave(CU_STREAM_LEGACY);
    interleave(CU_STREAM_PER_THREAD);
}

Test(streams, a_queues_own_takes_the_callers_work)
{
    interleave(stream_of(queue));
}

Test(streams, one_of_another_context_is_refused)
{
    CUcontext other;
    CUstream stream;
    mc_queue *wrapped;
    DRIVER(CtxCreate, &other, 0, 0);
    DRIVER(StreamCreate, &stream, 0);
    FAILS(mc_queue_wrap(device, stream, &wrapped), MC_ERROR_INVALID_ARGUMENT, "another context");
    cr_assert_null(wrapped);
    DRIVER(StreamDestroy, stream);
    DRIVER(CtxDestroy, other);
}

/* Large, since the driver happens to stage small copies at once. */
Test(streams, a_copy_has_finished_with_pageable_memory_at_either_end)
{
    size_t size = 8 * MIB;
    uint8_t *host = malloc(size);
    void *block = device_block(size);
    cr_assert_not_null(host);

    memset(host, 3, size);
    delay(stream_of(queue));
    OK(mc_copy(queue, block, host, size));
    memset(host, 4, size);
    delay(stream_of(queue));
    OK(mc_copy(queue, host, block, size));
    cr_assert(host[0] == 3 && memcmp(host, host + 1, size - 1) == 0);

    memset(host, 5, size);
    delay(stream_of(queue));
    OK(mc_copy_2d(queue, block, SIZE, host, SIZE, SIZE, size / SIZE));
    free(host);
    expect_bytes(queue, block, 5, size);
}

typedef struct {
    mc_queue *queue;
    void *block;
    pthread_barrier_t barrier;
} thread_work;

/* Leaves a late write in its per-thread stream, to a block that it has freed. */
static void *write_late_and_free(void *argument)
{
    thread_work *work = argument;
    DRIVER(CtxSetCurrent, context_of(device));
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &work->queue));
    OK(mc_alloc(work->queue, MIB, &work->block));
    delay(CU_STREAM_PER_THREAD);
    fill_bytes(work->queue, work->block, 1, MIB);
    OK(mc_free(work->queue, work->block));
    pthread_barrier_wait(&work->barrier);
    pthread_barrier_wait(&work->barrier);
    OK(mc_queue_destroy(work->queue));
    return NULL;
}

Test(streams, two_threads_per_thread_streams_are_two_streams)
{
    mc_pool *pool;
    uint64_t reserved;
    thread_work other;
    pthread_t thread;
    pthread_barrier_init(&other.barrier, NULL, 2);
    cr_assert_eq(pthread_create(&thread, NULL, write_late_and_free, &other), 0);
    pthread_barrier_wait(&other.barrier);

    /* Taking all that the pool may have forces it to take the other thread's block too. */
    mc_queue *own;
    void *blocks[256];
    size_t count = 0;
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &own));
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, reserved));
    while (count < 256 && mc_alloc(own, MIB, &blocks[count]) == MC_OK)
        fill_bytes(own, blocks[count++], 2, MIB);
    cr_assert_eq(count, reserved / MIB);
    OK(mc_queue_wait(own));

    pthread_barrier_wait(&other.barrier);
    pthread_join(thread, NULL);
    while (count--) {
        expect_bytes(own, blocks[count], 2, MIB);
        OK(mc_free(own, blocks[count]));
    }
    OK(mc_queue_destroy(own));
}

static void *copy_to_second_half(void *argument)
{
    thread_work *work = argument;
    OK(mc_copy(work->queue, (char *)work->block + SIZE, work->block, SIZE));
    return NULL;
}

Test(streams, another_thread_keeps_a_per_thread_streams_order)
{
    thread_work work = {.block = device_block(2 * SIZE)};
    OK(mc_queue_wait(queue));
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &work.queue));
    delay(CU_STREAM_PER_THREAD);
    fill_bytes(work.queue, work.block, 1, SIZE);
    run_on_thread(copy_to_second_half, &work);
    fill_bytes(work.queue, work.block, 2, SIZE);
    expect_bytes(work.queue, (char *)work.block + SIZE, 1, SIZE);
    OK(mc_queue_destroy(work.queue));
}

static void *wrap_and_write_late(void *argument)
{
    thread_work *work = argument;
    DRIVER(CtxSetCurrent, context_of(device));
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &work->queue));
    delay(CU_STREAM_PER_THREAD);
    fill_bytes(work->queue, work->block, 1, SIZE);
    return NULL;
}

/* The C library gives the second thread the first one's pthread_t. */
Test(streams, a_per_thread_streams_queue_outlives_its_thread)
{
    thread_work work = {.block = device_block(2 * SIZE)};
    OK(mc_queue_wait(queue));
    run_on_thread(wrap_and_write_late, &work);
    run_on_thread(copy_to_second_half, &work);
    OK(mc_queue_destroy(work.queue));
    expect_bytes(queue, (char *)work.block + SIZE, 1, SIZE);
}
