/* What only the doubles can show: drivers that fail on cue, and GPUs that are not at hand. */
#include <stdlib.h>
#include <string.h>

#include <cuda.h>

#include "doubles/control.h"
#include "fixture.h"

#define MARK SOURCE(MC_KERNEL void mark(MC_GLOBAL uint32_t *out) { *out = 7; })

static void run_mark(size_t group_size)
{
    uint32_t *out = device_block(sizeof *out);
    uint32_t value;
    OK(MC_LAUNCH(queue, kernel_of(build(MARK, NULL), "mark"), 1, group_size, out));
    download(&value, out, sizeof value);
    cr_assert_eq(value, 7);
}

Test(hardware, a_gpu_newer_than_nvrtc_gets_ptx, .fini = close_device)
{
    setenv("MC_DOUBLES_ARCH", "120", 1);
    setenv("MC_DOUBLES_NVRTC_MAX_ARCH", "90", 1);
    open_device();
    run_mark(1);
}

Test(hardware, a_gpu_too_old_for_kernels_still_has_pools, .fini = close_device)
{
    setenv("MC_DOUBLES_ARCH", "61", 1);
    open_device();
    FAILS(mc_device_supports(device, MC_CAN_BUILD), MC_ERROR_UNSUPPORTED, "6.1");
    void *block;
    OK(mc_alloc(queue, MIB, &block));
    OK(mc_free(queue, block));
}

Test(hardware, a_cuda_12_driver_takes_nvrtc_12_only, .fini = close_device)
{
    setenv("MC_DOUBLES_DRIVER_VERSION", "12000", 1);
    setenv("MC_DOUBLES_NVRTC_VERSION", "13000", 1);
    open_device();
    FAILS(mc_device_supports(device, MC_CAN_BUILD), MC_ERROR_UNSUPPORTED, "CUDA 12");
    setenv("MC_DOUBLES_NVRTC_VERSION", "12090", 1);
    run_mark(1);
}

Test(hardware, pools_use_chunks_without_virtual_memory, .fini = close_device)
{
    setenv("MC_DOUBLES_VIRTUAL_MEMORY", "0", 1);
    open_device();
    FAILS(mc_device_supports(device, MC_CAN_MAP_PAGES), MC_ERROR_UNSUPPORTED, "virtual memory");
    void *block;
    OK(mc_alloc(queue, 5 * MIB, &block));
    OK(mc_fill(queue, block, "", 1, 5 * MIB));
    OK(mc_free(queue, block));
    cr_assert_eq(mc_doubles_live().reservations, 0);
}

Test(hardware, a_kernels_own_group_size_limit_applies, .fini = close_device)
{
    setenv("MC_DOUBLES_KERNEL_THREADS", "64", 1);
    open_device();
    FAILS(MC_LAUNCH(queue, kernel_of(build(MARK, NULL), "mark"), 1, 65, device_block(4)),
          MC_ERROR_INVALID_ARGUMENT, "at most 64");
    run_mark(64);
}

SUITE(failing);

static void expect_same_objects(mc_doubles_objects before)
{
    mc_doubles_objects after = mc_doubles_live();
    after.queued_operations = before.queued_operations;
    cr_assert_arr_eq(&after, &before, sizeof before);
}

Test(failing, a_mapping_is_all_or_nothing_whichever_call_fails)
{
    uint64_t page;
    void *base;
    mc_device *peer;
    OK(mc_device_find("cuda", 1, &peer));
    OK(mc_device_enable_peer(peer, device));
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    OK(mc_address_reserve(device, 3 * page, &base));
    mc_doubles_objects before = mc_doubles_live();

    static const struct {
        const char *name;
        uint64_t calls;
    } steps[] = {{"cuMemCreate", 3}, {"cuMemMap", 3}, {"cuMemRelease", 3}, {"cuMemSetAccess", 2}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        for (uint64_t nth = 1; nth <= steps[i].calls; nth++) {
            mc_doubles_fail(steps[i].name, nth, CUDA_ERROR_UNKNOWN);
            FAILS(mc_address_map(device, base, 3 * page), MC_ERROR_DEVICE, steps[i].name);
            expect_same_objects(before);
        }
    }
    OK(mc_address_map(device, base, 3 * page));
    OK(mc_address_unmap(device, base, 3 * page));
    expect_same_objects(before);
    OK(mc_address_release(device, base));
}

Test(failing, a_range_larger_than_the_gpu_is_refused_at_once)
{
    void *base;
    size_t size = 32 * GIB;
    OK(mc_address_reserve(device, size, &base));
    uint64_t created = mc_doubles_calls("cuMemCreate");
    cr_assert_eq(mc_address_map(device, base, size), MC_ERROR_OUT_OF_MEMORY);
    cr_assert_eq(mc_doubles_calls("cuMemCreate"), created);
    OK(mc_address_release(device, base));
}

Test(failing, rows_are_copied_singly_if_the_driver_dislikes_the_pitch)
{
    char text[] = "ab.cd.";
    char packed[5] = {0};
    void *block = device_block(4);
    mc_doubles_fail("cuMemcpy2DAsync", 1, CUDA_ERROR_INVALID_VALUE);
    OK(mc_copy_2d(queue, block, 2, text, 3, 2, 2));
    memset(text, 0, sizeof text);
    download(packed, block, 4);
    cr_assert_str_eq(packed, "abcd");
}

Test(failing, a_block_that_no_graph_took_is_not_lost)
{
    void *context;
    void *stream;
    void *block;
    CUgraph graph;
    mc_pool *pool;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_device_native(device, &context, NULL));
    OK(mc_queue_native(queue, &stream));
    cr_assert_eq(cuCtxSetCurrent(context), CUDA_SUCCESS);
    cr_assert_eq(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
    mc_doubles_fail("cuGraphRetainUserObject", 1, CUDA_ERROR_UNKNOWN);
    FAILS(mc_pool_alloc(pool, queue, MIB, 0, &block), MC_ERROR_DEVICE, "cuGraphRetainUserObject");
    mc_doubles_drain();
    cr_assert_eq(cuStreamEndCapture(stream, &graph), CUDA_SUCCESS);
    OK(mc_pool_destroy(pool));
    cr_assert_eq(cuGraphDestroy(graph), CUDA_SUCCESS);
}

static uint64_t host_waits(void)
{
    return mc_doubles_calls("cuStreamSynchronize") + mc_doubles_calls("cuEventSynchronize");
}

SUITE(two_gpus);

Test(two_gpus, the_host_waits_for_neither_an_event_nor_a_copy)
{
    mc_device *peer;
    mc_queue *other;
    mc_event *event;
    void *from;
    char text[4] = {0};
    char *to = device_block(sizeof text);
    OK(mc_device_find("cuda", 1, &peer));
    OK(mc_queue_create(peer, &other));
    OK(mc_event_create(peer, &event));
    OK(mc_alloc(other, 1, &from));

    uint64_t before = host_waits();
    for (size_t i = 0; i < 3; i++) {
        OK(mc_fill(other, from, &"abc"[i], 1, 1));
        OK(mc_copy_between(queue, to + i, other, from, 1));
    }
    OK(mc_event_record(event, other));
    OK(mc_queue_wait_event(queue, event));
    cr_assert_eq(host_waits(), before);
    download(text, to, 3);
    cr_assert_str_eq(text, "abc");
    OK(mc_free(other, from));
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(other));
}

Test(two_gpus, a_copy_from_a_captured_queue_is_refused_and_spoils_nothing)
{
    mc_device *peer;
    mc_queue *other;
    mc_event *event;
    void *stream, *context, *to;
    CUgraph graph;
    void *from = device_block(4);
    OK(mc_device_find("cuda", 1, &peer));
    OK(mc_queue_create(peer, &other));
    OK(mc_alloc(other, 4, &to));
    OK(mc_event_create(peer, &event));
    OK(mc_event_record(event, other));
    OK(mc_device_native(device, &context, NULL));
    OK(mc_queue_native(queue, &stream));
    cr_assert_eq(cuCtxSetCurrent(context), CUDA_SUCCESS);
    cr_assert_eq(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
    FAILS(mc_copy_between(other, to, queue, from, 4), MC_ERROR_UNSUPPORTED, "captured");
    OK(mc_queue_wait_event(queue, event));
    cr_assert_eq(cuStreamEndCapture(stream, &graph), CUDA_SUCCESS);
    cr_assert_eq(cuGraphDestroy(graph), CUDA_SUCCESS);
    OK(mc_free(other, to));
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(other));
}

Test(failing, memory_can_be_freed_after_every_code_that_ends_a_context)
{
    /* Those whose entry in cuda.h asks for a new process or a new context. */
    static const int codes[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        void *block;
        OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, KIB, &block));
        mc_doubles_fail("cuMemFree", 1, codes[i]);
        OK(mc_memory_free(device, block));
    }
}

/* A driver that has shut down fails whichever call comes first. */
#define AFTER_SHUTDOWN(call) (mc_doubles_fail(NULL, 1, CUDA_ERROR_DEINITIALIZED), (call))

Test(failing, after_the_driver_has_shut_down_only_new_work_fails)
{
    mc_event *event;
    mc_queue *other;
    void *block;
    bool finished = false;
    OK(mc_event_create(device, &event));
    OK(mc_queue_create(device, &other));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, KIB, &block));
    OK(mc_event_record(event, queue));

    FAILS(AFTER_SHUTDOWN(mc_fill(queue, block, "", 1, KIB)), MC_ERROR_DEVICE, "exiting");
    OK(AFTER_SHUTDOWN(mc_event_query(event, &finished)));
    cr_assert(finished);
    OK(AFTER_SHUTDOWN(mc_queue_wait(queue)));
    OK(AFTER_SHUTDOWN(mc_event_destroy(event)));
    OK(AFTER_SHUTDOWN(mc_queue_destroy(other)));
    mc_doubles_fail("cuMemFree", 1, CUDA_ERROR_DEINITIALIZED);
    OK(mc_memory_free(device, block));
}
