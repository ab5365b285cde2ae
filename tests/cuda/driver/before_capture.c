/* Calls that take no queue wait for the work that a queue was given before a capture began, though
 * the driver then forbids waiting for its stream. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "beside.h"

BESIDE_SUITE(before_capture);

enum { SIZE = 4096, BLOCKS = 64 };

#define GROW SOURCE(MC_KERNEL void grow(mc_heap_ref heap) { mc_heap_malloc(heap, 16); })

/* A queue, and the stream whose capture forbids waiting for it. */
typedef struct {
    mc_queue *queue;
    CUstream stream;
    CUstream captured;
} hindered_queue;

typedef enum { CREATED, WRAPPED, ENTERED, LEGACY, KINDS } queue_kind;

static hindered_queue open_queue(queue_kind kind)
{
    hindered_queue made = {.stream = CU_STREAM_LEGACY, .captured = CU_STREAM_PER_THREAD};
    if (kind == CREATED) {
        OK(mc_queue_create(device, &made.queue));
        made.stream = stream_of(made.queue);
    } else {
        if (kind != LEGACY) DRIVER(StreamCreate, &made.stream, CU_STREAM_NON_BLOCKING);
        OK((kind == ENTERED ? mc_queue_enter : mc_queue_wrap)(device, made.stream, &made.queue));
    }
    if (kind != LEGACY) made.captured = made.stream;
    delay(made.stream);
    return made;
}

static void close_queue(queue_kind kind, hindered_queue made)
{
    DRIVER(GraphExecDestroy, end_capture(made.captured));
    OK(mc_queue_wait(made.queue));
    OK(kind == ENTERED ? mc_queue_leave(made.queue) : mc_queue_destroy(made.queue));
    if (kind == WRAPPED || kind == ENTERED) DRIVER(StreamDestroy, made.stream);
}

/* Pinned memory shows the host how far a queue has come. */
static uint8_t *new_witness(void)
{
    void *witness;
    OK(mc_memory_alloc(device, MC_MEMORY_HOST, 1, &witness));
    *(uint8_t *)witness = 0;
    return witness;
}

/* The queue writes the memory and reads it back, and is then captured. */
static void use_then_capture(hindered_queue made, void *memory, uint8_t *witness)
{
    fill_bytes(made.queue, memory, 7, SIZE);
    OK(mc_copy(made.queue, witness, memory, 1));
    begin_capture(made.captured);
}

Test(before_capture, raw_memory_outlives_the_work)
{
    for (queue_kind kind = 0; kind < KINDS; kind++) {
        void *memory;
        uint8_t *witness = new_witness();
        OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, SIZE, &memory));
        hindered_queue made = open_queue(kind);
        use_then_capture(made, memory, witness);
        OK(mc_memory_free(device, memory));
        cr_assert_eq(*witness, 7, "queue of kind %d", kind);
        close_queue(kind, made);
        OK(mc_memory_free(device, witness));
    }
}

Test(before_capture, mapped_pages_outlive_the_work)
{
    need(MC_CAN_MAP_PAGES);
    size_t page = device_fact(MC_DEVICE_PAGE_BYTES);
    void *base;
    OK(mc_address_reserve(device, page, &base));
    for (queue_kind kind = 0; kind < KINDS; kind++) {
        uint8_t *witness = new_witness();
        OK(mc_address_map(device, base, page));
        hindered_queue made = open_queue(kind);
        use_then_capture(made, base, witness);
        OK(mc_address_unmap(device, base, page));
        cr_assert_eq(*witness, 7, "queue of kind %d", kind);
        close_queue(kind, made);
        OK(mc_memory_free(device, witness));
    }
    OK(mc_address_release(device, base));
}

Test(before_capture, a_heap_counts_the_mallocs)
{
    mc_kernel *grow = kernel_of(build(GROW, NULL), "grow");
    for (queue_kind kind = 0; kind < KINDS; kind++) {
        mc_heap *heap;
        uint64_t live;
        OK(mc_heap_create(device, MIB, &heap));
        hindered_queue made = open_queue(kind);
        OK(MC_LAUNCH(made.queue, grow, 1, BLOCKS, heap));
        begin_capture(made.captured);
        OK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &live));
        cr_assert_eq(live, BLOCKS, "queue of kind %d", kind);
        close_queue(kind, made);
        OK(mc_heap_destroy(heap));
    }
}

Test(before_capture, a_heap_and_a_program_outlive_a_launch)
{
    for (int round = 0; round < 2 * KINDS; round++) {
        queue_kind kind = (queue_kind)(round / 2);
        bool heap_first = round % 2;
        mc_heap *heap;
        mc_program *program;
        uint8_t *witness = new_witness();
        void *memory = device_block(SIZE);
        OK(mc_queue_wait(queue));
        OK(mc_heap_create(device, MIB, &heap));
        OK(mc_program_build(device, GROW, NULL, &program));
        hindered_queue made = open_queue(kind);
        OK(MC_LAUNCH(made.queue, kernel_of(program, "grow"), 1, BLOCKS, heap));
        use_then_capture(made, memory, witness);
        OK(heap_first ? mc_heap_destroy(heap) : mc_program_destroy(program));
        cr_assert_eq(*witness, 7, "queue of kind %d", kind);
        OK(heap_first ? mc_program_destroy(program) : mc_heap_destroy(heap));
        close_queue(kind, made);
        OK(mc_memory_free(device, witness));
    }
}

Test(before_capture, so_does_work_from_before_the_stream_was_handed_out)
{
    void *memory;
    uint8_t *witness = new_witness();
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, SIZE, &memory));
    fill_bytes(queue, memory, 7, SIZE);
    OK(mc_copy(queue, witness, memory, 1));
    CUstream stream = stream_of(queue);
    begin_capture(stream);
    cr_assert_eq(stream_of(queue), stream);
    fill_bytes(queue, witness, 9, 1); /* the graph's, which nothing waits for */
    OK(mc_memory_free(device, memory));
    cr_assert_eq(*witness, 7);
    run_and_destroy(end_capture(stream), stream);
    cr_assert_eq(*witness, 9);
    OK(mc_memory_free(device, witness));
}

Test(before_capture, a_visit_that_ends_during_it_leaves_its_work_known)
{
    void *memory;
    uint8_t *witness = new_witness();
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, SIZE, &memory));
    hindered_queue made = open_queue(ENTERED);
    use_then_capture(made, memory, witness);
    OK(mc_queue_leave(made.queue));
    OK(mc_memory_free(device, memory));
    cr_assert_eq(*witness, 7);
    DRIVER(GraphExecDestroy, end_capture(made.captured));
    DRIVER(StreamDestroy, made.stream);
    OK(mc_memory_free(device, witness));
}

/* Its freed blocks would become everyone's. */
Test(before_capture, a_queue_is_not_destroyed_under_the_users_work)
{
    for (queue_kind kind = 0; kind < KINDS; kind++) {
        if (kind == ENTERED) continue;
        mc_pool *pool;
        void *block, *next;
        OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
        hindered_queue made = open_queue(kind);
        OK(mc_pool_alloc(pool, made.queue, 4 * MIB, 0, &block));
        DRIVER(MemsetD8Async, device_address(block), 1, 4 * MIB, made.stream);
        OK(mc_free(made.queue, block));
        begin_capture(made.captured);
        FAILS(mc_queue_destroy(made.queue), MC_ERROR_INVALID_ARGUMENT, "captured");
        OK(mc_pool_alloc(pool, NULL, 4 * MIB, 0, &next));
        cr_assert_neq(next, block, "queue of kind %d", kind);
        close_queue(kind, made);
        OK(mc_pool_free(pool, next));
        OK(mc_pool_destroy(pool));
    }
}

Test(before_capture, a_pool_block_outlives_the_work_of_a_peer)
{
    mc_device *peer = second_device();
    if (mc_device_enable_peer(peer, device) != MC_OK) cr_skip_test("%s", mc_last_error());
    mc_pool *pool;
    mc_queue *other;
    void *block;
    uint8_t *witness = new_witness();
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_alloc(pool, NULL, SIZE, 0, &block));
    OK(mc_queue_create(peer, &other));
    hindered_queue made = {other, stream_of(other), stream_of(other)};
    delay(made.stream);
    use_then_capture(made, block, witness);
    OK(mc_pool_free(pool, block));
    cr_assert_eq(*witness, 7);
    close_queue(CREATED, made);
    OK(mc_pool_destroy(pool));
    OK(mc_memory_free(device, witness));
}

/* The other GPU's queue makes the copy, and the source's queue only follows it. */
Test(before_capture, the_source_of_a_copy_between_gpus_outlives_it)
{
    mc_device *second = second_device();
    mc_queue *other;
    void *from, *to;
    OK(mc_queue_create(second, &other));
    OK(mc_alloc(other, SIZE, &to));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, SIZE, &from));
    CUstream stream = stream_of(queue);
    fill_bytes(queue, from, 7, SIZE);
    delay(stream_of(other));
    OK(mc_copy_between(other, to, queue, from, SIZE));
    begin_capture(stream);
    OK(mc_memory_free(device, from));
    DRIVER(GraphExecDestroy, end_capture(stream));
    expect_bytes(other, to, 7, SIZE);
    OK(mc_free(other, to));
    OK(mc_queue_destroy(other));
}

Test(before_capture, a_host_block_that_is_resized_in_place_has_its_contents)
{
    mc_pool *pool;
    void *block;
    OK(mc_pool_default(device, MC_MEMORY_HOST, &pool));
    OK(mc_pool_calloc(pool, NULL, SIZE, 1, 0, &block));
    hindered_queue made = open_queue(CREATED);
    fill_bytes(made.queue, block, 7, SIZE);
    begin_capture(made.captured);
    OK(mc_pool_realloc(pool, made.queue, SIZE - 1, 0, &block));
    cr_assert_eq(*(uint8_t *)block, 7);
    close_queue(CREATED, made);
    OK(mc_pool_free(pool, block));
}

Test(before_capture, a_visit_that_outlasts_it_keeps_freed_blocks_for_the_users_work)
{
    for (int names_the_queue = 0; names_the_queue < 2; names_the_queue++) {
        mc_pool *pool;
        void *block;
        uint8_t *witness = new_witness();
        OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
        OK(mc_pool_alloc(pool, NULL, 4 * MIB, 0, &block));
        hindered_queue made = open_queue(ENTERED);
        DRIVER(MemsetD8Async, device_address(block), 7, SIZE, made.stream);
        DRIVER(MemcpyAsync, device_address(witness), device_address(block), 1, made.stream);
        begin_capture(made.captured);
        OK(names_the_queue ? mc_free(made.queue, block) : mc_pool_free(pool, block));
        DRIVER(GraphExecDestroy, end_capture(made.captured));
        OK(mc_queue_leave(made.queue));
        for (int waited = 0; waited < 5000 && mc_pool_destroy(pool) != MC_OK; waited++)
            usleep(1000); /* the driver lets go of a graph some time later */
        cr_assert_eq(*witness, 7);
        DRIVER(StreamDestroy, made.stream);
        OK(mc_memory_free(device, witness));
    }
}

static atomic_bool copy_is_waiting, capture_has_begun;

static void CUDA_CB hold_until_captured(void *unused)
{
    (void)unused;
    while (!capture_has_begun) {
        copy_is_waiting = true;
        usleep(1000);
    }
}

static void *begin_capture_meanwhile(void *stream)
{
    DRIVER(CtxSetCurrent, context_of(device));
    while (!copy_is_waiting)
        usleep(1000);
    DRIVER(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    capture_has_begun = true;
    return NULL;
}

Test(before_capture, a_copy_that_is_still_waiting_leaves_it_valid)
{
    if (!simulated()) cr_skip_test("only the doubles start a stream's work when it is waited for");
    mc_queue *legacy;
    CUstream blocking;
    pthread_t thread;
    char pageable[SIZE];
    void *block = device_block(SIZE);
    OK(mc_queue_wait(queue));
    OK(mc_queue_wrap(device, NULL, &legacy));
    DRIVER(StreamCreate, &blocking, CU_STREAM_DEFAULT);
    DRIVER(LaunchHostFunc, CU_STREAM_LEGACY, hold_until_captured, NULL);
    cr_assert_eq(pthread_create(&thread, NULL, begin_capture_meanwhile, blocking), 0);
    OK(mc_copy(legacy, pageable, block, SIZE));
    cr_assert_eq(pthread_join(thread, NULL), 0);
    DRIVER(GraphExecDestroy, end_capture(blocking));
    DRIVER(StreamDestroy, blocking);
    OK(mc_queue_destroy(legacy));
}
