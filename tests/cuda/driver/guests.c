/* mc_queue_enter: streams that are destroyed, replaced and captured without notice. */
#include "beside.h"

BESIDE_SUITE(guests);

enum { SMALL = 4096, LARGE = 4 << 20, MORE_THAN_ARE_KEPT = 100 };

static CUstream new_stream(void)
{
    CUstream stream;
    DRIVER(StreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

static void *allocate_on(CUstream stream, size_t size)
{
    mc_queue *lent;
    void *block;
    OK(mc_queue_enter(device, stream, &lent));
    OK(mc_alloc(lent, size, &block));
    OK(mc_queue_leave(lent));
    return block;
}

static void free_on(CUstream stream, void *block)
{
    mc_queue *lent;
    OK(mc_queue_enter(device, stream, &lent));
    OK(mc_free(lent, block));
    OK(mc_queue_leave(lent));
}

static mc_pool *limited_to(size_t size)
{
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, size));
    return pool;
}

/* Frees a block while its stream is still to write it. */
static void *free_while_written(CUstream stream, size_t size)
{
    void *block = allocate_on(stream, size);
    delay(stream);
    DRIVER(MemsetD8Async, device_address(block), 1, size, stream);
    free_on(stream, block);
    return block;
}

static void expect_write_survives(CUstream stream, void *block, size_t size)
{
    DRIVER(MemsetD8Async, device_address(block), 2, size, stream);
    DRIVER(StreamSynchronize, stream);
    DRIVER(CtxSynchronize);
    expect_bytes(queue, block, 2, size);
}

Test(guests, a_stream_gets_its_own_block_back_at_once)
{
    CUstream streams[] = {new_stream(), NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
    for (size_t i = 0; i < sizeof streams / sizeof(CUstream); i++) {
        void *block = free_while_written(streams[i], SMALL);
        cr_assert_eq(allocate_on(streams[i], SMALL), block);
        expect_write_survives(streams[i], block, SMALL);
    }
}

Test(guests, a_destroyed_streams_block_is_reused_only_after_its_work)
{
    limited_to(LARGE + 2 * MIB);
    CUstream first = new_stream(), second = new_stream();
    void *block = free_while_written(first, LARGE);
    DRIVER(StreamDestroy, first);
    cr_assert_eq(allocate_on(second, LARGE), block);
    expect_write_survives(second, block, LARGE);
}

Test(guests, a_destroyed_streams_memory_goes_back_to_the_driver)
{
    mc_pool *pool = limited_to(UINT64_MAX);
    CUstream stream = new_stream();
    free_while_written(stream, LARGE);
    DRIVER(StreamDestroy, stream);
    uint64_t reserved;
    OK(mc_pool_trim(pool, 0));
    OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    cr_assert_eq(reserved, 0);
    OK(mc_queue_wait(queue));
}

Test(guests, a_stream_that_takes_over_a_queue_follows_the_last_one)
{
    mc_queue *first_queue, *lent = NULL;
    CUstream stream = new_stream();
    OK(mc_queue_enter(device, stream, &first_queue));
    OK(mc_queue_leave(first_queue));
    void *block = free_while_written(stream, SMALL);
    for (int streams = 0; lent != first_queue; streams++) {
        cr_assert_lt(streams, MORE_THAN_ARE_KEPT);
        DRIVER(StreamDestroy, stream);
        stream = new_stream();
        OK(mc_queue_enter(device, stream, &lent));
        OK(mc_queue_leave(lent));
    }
    cr_assert_eq(allocate_on(stream, SMALL), block);
    expect_write_survives(stream, block, SMALL);
}

Test(guests, visits_nest)
{
    CUstream stream = new_stream();
    mc_queue *outer;
    void *block;
    OK(mc_queue_enter(device, stream, &outer));
    free_while_written(stream, SMALL);
    OK(mc_alloc(outer, SMALL, &block));
    fill_bytes(outer, block, 3, SMALL);
    OK(mc_queue_leave(outer));
    DRIVER(StreamSynchronize, stream);
    expect_bytes(queue, block, 3, SMALL);
}

Test(guests, a_capture_keeps_its_blocks)
{
    CUstream stream = new_stream();
    CUgraph graph;
    free_while_written(stream, SMALL);
    DRIVER(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    void *scratch = allocate_on(stream, SMALL);
    DRIVER(MemsetD8Async, device_address(scratch), 1, SMALL, stream);
    free_on(stream, scratch);
    DRIVER(StreamEndCapture, stream, &graph);
    for (int i = 0; i < 1000; i++)
        cr_assert_neq(allocate_on(stream, SMALL), scratch);
    DRIVER(GraphDestroy, graph);
}

Test(guests, misuse_is_refused)
{
    mc_queue *lent;
    CUstream stream = new_stream();
    void *block = allocate_on(stream, SMALL);
    OK(mc_queue_enter(device, stream, &lent));
    FAILS(mc_queue_destroy(lent), MC_ERROR_INVALID_ARGUMENT, "only lent");
    FAILS(mc_use_on(lent, block), MC_ERROR_INVALID_ARGUMENT, "only lent");
    OK(mc_queue_leave(lent));
    FAILS(mc_queue_leave(lent), MC_ERROR_INVALID_ARGUMENT, "not between");
    FAILS(mc_free(lent, block), MC_ERROR_INVALID_ARGUMENT, "not between");
    FAILS(mc_queue_leave(queue), MC_ERROR_INVALID_ARGUMENT, "not from mc_queue_enter");
    free_on(stream, block);

    CUcontext other;
    DRIVER(CtxCreate, &other, 0, 0);
    FAILS(mc_queue_enter(device, new_stream(), &lent), MC_ERROR_INVALID_ARGUMENT,
          "another context");
    cr_assert_null(lent);
    DRIVER(CtxDestroy, other);
}
