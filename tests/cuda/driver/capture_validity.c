/* Calls that are made during a capture, and must leave it valid. */
#include "beside.h"

BESIDE_SUITE(capture_validity);

enum { SIZE = 4096 };

static void *work_elsewhere(void *unused)
{
    mc_queue *other;
    mc_event *event;
    mc_heap *heap;
    mc_pool *pool;
    void *block;
    bool finished;
    OK(mc_queue_create(device, &other));
    OK(mc_event_create(device, &event));
    for (int kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_HOST; kind++) {
        OK(mc_pool_create(device, (mc_memory_kind)kind, &pool));
        OK(mc_pool_alloc(pool, other, 3 * MIB, 0, &block));
        fill_bytes(other, block, 9, SIZE);
        OK(mc_event_record(event, other));
        OK(mc_event_query(event, &finished));
        OK(mc_event_wait(event));
        expect_bytes(other, block, 9, SIZE);
        OK(mc_free(other, block));
        OK(mc_pool_destroy(pool));
    }
    OK(mc_heap_create(device, MIB, &heap));
    OK(mc_heap_destroy(heap));
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(other));
    return unused;
}

Test(capture_validity, work_on_other_queues_leaves_it_valid)
{
    void *block = device_block(SIZE);
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    work_elsewhere(NULL);
    run_on_thread(work_elsewhere, NULL);
    fill_bytes(queue, block, 1, SIZE);
    run_and_destroy(end_capture(stream), stream);
    expect_bytes(queue, block, 1, SIZE);

    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    DRIVER(ThreadExchangeStreamCaptureMode, &mode);
    cr_assert_eq(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

Test(capture_validity, the_first_use_of_another_gpu_leaves_it_valid)
{
    mc_queue *other;
    mc_device *second = second_device();
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_queue_create(second, &other));
    run_and_destroy(end_capture(stream), stream);
    OK(mc_queue_destroy(other));
}

Test(capture_validity, follows_an_event_from_outside_it)
{
    mc_queue *other;
    mc_event *event;
    void *from = device_block(SIZE), *to = device_block(SIZE);
    OK(mc_queue_wait(queue));
    OK(mc_queue_create(device, &other));
    OK(mc_event_create(device, &event));
    delay(stream_of(other));
    fill_bytes(other, from, 4, SIZE);
    OK(mc_event_record(event, other));

    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_queue_wait_event(queue, event));
    OK(mc_copy(queue, to, from, SIZE));
    run_and_destroy(end_capture(stream), stream);
    expect_bytes(queue, to, 4, SIZE);
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(other));
}

Test(capture_validity, the_host_cannot_ask_about_its_events_and_leaves_it_valid)
{
    mc_event *event;
    bool finished;
    double seconds;
    OK(mc_event_create(device, &event));
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    OK(mc_event_record(event, queue));
    FAILS(mc_event_wait(event), MC_ERROR_INVALID_ARGUMENT, "captured");
    FAILS(mc_event_query(event, &finished), MC_ERROR_INVALID_ARGUMENT, "captured");
    FAILS(mc_event_elapsed(event, event, &seconds), MC_ERROR_INVALID_ARGUMENT, "captured");
    run_and_destroy(end_capture(stream), stream);
    OK(mc_event_record(event, queue));
    OK(mc_event_wait(event));
    OK(mc_event_destroy(event));
}

Test(capture_validity, what_a_graph_cannot_hold_is_refused_and_leaves_it_valid)
{
    char pageable[SIZE] = {0};
    void *block = device_block(SIZE);
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    FAILS(mc_queue_wait(queue), MC_ERROR_INVALID_ARGUMENT, "captured");
    FAILS(mc_copy(queue, block, pageable, SIZE), MC_ERROR_INVALID_ARGUMENT, "pinned");
    FAILS(mc_copy(queue, pageable, block, SIZE), MC_ERROR_INVALID_ARGUMENT, "pinned");
    fill_bytes(queue, block, 1, SIZE);
    run_and_destroy(end_capture(stream), stream);
    expect_bytes(queue, block, 1, SIZE);
}

Test(capture_validity, the_legacy_stream_is_refused_beside_a_blocking_stream_only)
{
    void *block = device_block(SIZE);
    mc_queue *legacy;
    OK(mc_queue_wait(queue));
    OK(mc_queue_wrap(device, NULL, &legacy));

    begin_capture(stream_of(queue));
    fill_bytes(legacy, block, 1, SIZE);
    OK(mc_queue_wait(legacy));
    DRIVER(GraphExecDestroy, end_capture(stream_of(queue)));

    begin_capture(CU_STREAM_PER_THREAD);
    FAILS(mc_fill(legacy, block, "", 1, SIZE), MC_ERROR_INVALID_ARGUMENT, "legacy stream");
    FAILS(mc_queue_wait(legacy), MC_ERROR_INVALID_ARGUMENT, "legacy stream");
    DRIVER(GraphExecDestroy, end_capture(CU_STREAM_PER_THREAD));

    expect_bytes(legacy, block, 1, SIZE);
    OK(mc_queue_destroy(legacy));
}

static void *allocate_on_own_per_thread_stream(void *unused)
{
    mc_queue *own;
    void *block;
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &own));
    for (size_t size = 256; size <= 16 * MIB; size *= 16) {
        OK(mc_alloc(own, size, &block));
        fill_bytes(own, block, 3, size);
        expect_bytes(own, block, 3, size);
        OK(mc_free(own, block));
    }
    OK(mc_queue_destroy(own));
    return unused;
}

/* The other thread's pool calls come across this thread's freed block, and cannot reach its stream
 * without spoiling the capture. */
Test(capture_validity, of_a_per_thread_stream_survives_another_threads_allocations)
{
    mc_queue *own;
    void *block;
    OK(mc_queue_wrap(device, CU_STREAM_PER_THREAD, &own));
    OK(mc_alloc(own, 16 * MIB, &block));
    fill_bytes(own, block, 1, 16 * MIB);
    OK(mc_free(own, block));

    begin_capture(CU_STREAM_PER_THREAD);
    run_on_thread(allocate_on_own_per_thread_stream, NULL);
    OK(mc_alloc(own, SIZE, &block));
    fill_bytes(own, block, 2, SIZE);
    run_and_destroy(end_capture(CU_STREAM_PER_THREAD), CU_STREAM_PER_THREAD);
    expect_bytes(own, block, 2, SIZE);
    OK(mc_free(own, block));
    OK(mc_queue_destroy(own));
}
