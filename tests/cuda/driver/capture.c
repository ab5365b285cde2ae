/* The memory and the launches that a graph takes in. */
#include <unistd.h>

#include "beside.h"

BESIDE_SUITE(capture);

enum { SIZE = 4096 };

static uint64_t reserved_after_trim(mc_pool *pool)
{
    uint64_t reserved;
    OK(mc_pool_trim(pool, 0));
    OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    return reserved;
}

/* The driver says that a graph is gone on a thread of its own, some time later. */
static void expect_memory_returns(mc_pool *pool)
{
    for (int waited = 0; waited < 5000 && reserved_after_trim(pool); waited++)
        usleep(1000);
    cr_assert_eq(reserved_after_trim(pool), 0);
}

static void use_scratch_in_a_graph(size_t size)
{
    CUstream stream = stream_of(queue);
    void *result = device_block(size);
    void *scratch;
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_queue_wait(queue));

    begin_capture(stream);
    OK(mc_alloc(queue, size, &scratch));
    fill_bytes(queue, scratch, 1, size);
    OK(mc_copy(queue, result, scratch, size));
    OK(mc_free(queue, scratch));
    CUgraphExec executable = end_capture(stream);
    expect_bytes(queue, result, 0, size);
    cr_assert_geq(reserved_after_trim(pool), size);

    void *later;
    OK(mc_alloc(queue, size, &later));
    fill_bytes(queue, later, 2, size);
    DRIVER(GraphLaunch, executable, stream);
    run_and_destroy(executable, stream);
    expect_bytes(queue, result, 1, size);
    expect_bytes(queue, later, 2, size);
    OK(mc_free(queue, later));
    expect_memory_returns(pool);
}

Test(capture, a_block_stays_the_graphs_until_that_is_released)
{
    use_scratch_in_a_graph(256);
    use_scratch_in_a_graph(5 * MIB);
}

Test(capture, a_graph_reuses_its_own_scratch_and_keeps_the_blocks_it_was_told_of)
{
    mc_pool *pool;
    void *scratch[2], *used, *freed;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_alloc(pool, NULL, 2 * MIB, 0, &used));
    OK(mc_pool_alloc(pool, NULL, 2 * MIB, 0, &freed));
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_use_on(queue, used));
    fill_bytes(queue, used, 1, 2 * MIB);
    fill_bytes(queue, freed, 1, 2 * MIB);
    OK(mc_free(queue, freed));
    for (int i = 0; i < 2; i++) {
        OK(mc_pool_calloc(pool, queue, 2, MIB, 0, &scratch[i]));
        OK(mc_free(queue, scratch[i]));
    }
    cr_assert(scratch[0] == scratch[1] && scratch[0] != freed);
    CUgraphExec executable = end_capture(stream);
    OK(mc_free(queue, used));
    cr_assert_eq(reserved_after_trim(pool), 6 * MIB);
    FAILS(mc_pool_destroy(pool), MC_ERROR_INVALID_ARGUMENT, "belong to a graph");
    run_and_destroy(executable, stream);
    expect_memory_returns(pool);
    OK(mc_pool_destroy(pool));
}

Test(capture, takes_in_a_queue_that_follows_one_of_its_events)
{
    mc_pool *pool;
    mc_queue *joined;
    mc_event *event;
    void *scratch;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_queue_create(device, &joined));
    OK(mc_event_create(device, &event));
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_event_record(event, queue));
    OK(mc_queue_wait_event(joined, event));
    OK(mc_pool_calloc(pool, joined, SIZE, 1, 0, &scratch));
    OK(mc_free(joined, scratch));
    OK(mc_event_record(event, joined));
    OK(mc_queue_wait_event(queue, event));
    CUgraphExec executable = end_capture(stream);
    cr_assert_geq(reserved_after_trim(pool), SIZE);
    run_and_destroy(executable, stream);
    expect_memory_returns(pool);
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(joined));
    OK(mc_pool_destroy(pool));
}

Test(capture, blocks_freed_after_it_was_spoilt_come_back)
{
    mc_pool *pool;
    void *earlier, *inside;
    CUgraph graph;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_alloc(pool, queue, SIZE, 0, &earlier));
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_pool_alloc(pool, queue, SIZE, 0, &inside));
    cr_assert_neq(driver()->StreamSynchronize(stream), CUDA_SUCCESS);
    OK(mc_free(queue, inside));
    OK(mc_free(queue, earlier));
    cr_assert_neq(driver()->StreamEndCapture(stream, &graph), CUDA_SUCCESS);
    expect_memory_returns(pool);
    OK(mc_pool_destroy(pool));
}

/* The user's own work from before a capture cannot be waited for until that ends. */
Test(capture, calls_with_no_queue_leave_a_block_to_the_work_from_before_it)
{
    mc_pool *pool;
    mc_queue *queues[2] = {queue}, *other;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_queue_create(device, &queues[1]));
    OK(mc_queue_create(device, &other));
    for (size_t round = 0; round < 6; round++) {
        size_t size = round < 3 ? SIZE : 4 * MIB, captured = round % 3 ? 2 : 1;
        mc_queue *writer = queues[round % 3 / 2];
        void *block, *next;
        OK(mc_pool_alloc(pool, NULL, size, 0, &block));
        delay(stream_of(writer));
        DRIVER(MemsetD8Async, device_address(block), 1, size, stream_of(writer));
        for (size_t i = 0; i < captured; i++)
            begin_capture(stream_of(queues[i]));

        OK(mc_pool_free(pool, block));
        if (round % 2) cr_assert_geq(reserved_after_trim(pool), size); /* that ends a quarantine */
        OK(mc_pool_alloc(pool, NULL, size, 0, &next));
        cr_assert_neq(next, block);
        FAILS(mc_pool_realloc(pool, NULL, 64 * size, 0, &next), MC_ERROR_UNSUPPORTED, "capture");
        fill_bytes(other, next, 2, size);
        OK(mc_queue_wait(other));

        for (size_t i = 0; i < captured; i++)
            DRIVER(GraphExecDestroy, end_capture(stream_of(queues[i])));
        OK(mc_queue_wait(writer));
        expect_bytes(other, next, 2, size);
        OK(mc_pool_free(pool, next));
        cr_assert_eq(reserved_after_trim(pool), 0);
    }
    OK(mc_queue_destroy(other));
    OK(mc_queue_destroy(queues[1]));
    OK(mc_pool_destroy(pool));
}

/* A captured stream may not wait for an event from outside its capture. */
Test(capture, a_full_pool_gives_a_graph_the_block_that_another_queue_freed)
{
    size_t size = 8 * MIB;
    mc_pool *pool;
    mc_queue *other;
    void *block;
    uint64_t reserved;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_queue_create(device, &other));
    OK(mc_pool_alloc(pool, other, size, 0, &block));
    OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, reserved));
    cr_assert_lt(reserved, 2 * size);
    delay(stream_of(other));
    fill_bytes(other, block, 1, size);
    OK(mc_free(other, block));

    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_pool_alloc(pool, queue, size, 0, &block));
    fill_bytes(queue, block, 2, size);
    run_and_destroy(end_capture(stream), stream);
    OK(mc_queue_destroy(other));
    expect_bytes(queue, block, 2, size);
    OK(mc_free(queue, block));
    expect_memory_returns(pool);
    OK(mc_pool_destroy(pool));
}

Test(capture, a_launch_runs_with_each_replay)
{
    mc_kernel *count = kernel_of(
        build(SOURCE(MC_KERNEL void count(MC_GLOBAL uint32_t * sum) { mc_atomic_add(sum, 1); }),
              NULL),
        "count");
    uint32_t *sum = device_block(sizeof *sum);
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(MC_LAUNCH(queue, count, 2, 32, sum));
    CUgraphExec executable = end_capture(stream);
    DRIVER(GraphLaunch, executable, stream);
    run_and_destroy(executable, stream);

    uint32_t counted;
    download(&counted, sum, sizeof counted);
    cr_assert_eq(counted, 2 * 2 * 32);
}
