#include <sys/wait.h>
#include <unistd.h>

#include "beside.h"

BESIDE_SUITE(memory);

enum { SIZE = 4096 };

static size_t page_bytes(mc_device *owner)
{
    uint64_t bytes;
    OK(mc_device_get(owner, MC_DEVICE_PAGE_BYTES, &bytes));
    if (!bytes) cr_skip_test("needs virtual memory management");
    return bytes;
}

Test(memory, each_kind_is_what_the_driver_calls_it)
{
    for (int kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        if (kind == MC_MEMORY_SHARED && !supports(MC_CAN_SHARED_MEMORY)) continue;
        mc_pool *pool;
        void *block;
        OK(mc_pool_default(device, (mc_memory_kind)kind, &pool));
        OK(mc_pool_alloc(pool, queue, SIZE, 0, &block));

        unsigned place = 0;
        unsigned managed = 0;
        CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                           CU_POINTER_ATTRIBUTE_IS_MANAGED};
        void *answers[] = {&place, &managed};
        DRIVER(PointerGetAttributes, 2, questions, answers, device_address(block));
        cr_assert_eq(managed != 0, kind == MC_MEMORY_SHARED);
        if (kind == MC_MEMORY_DEVICE) cr_assert_eq(place, CU_MEMORYTYPE_DEVICE);
        if (kind == MC_MEMORY_HOST) cr_assert_eq(place, CU_MEMORYTYPE_HOST);
        OK(mc_free(queue, block));
    }
}

Test(memory, the_drivers_own_allocations_can_be_copied_and_filled)
{
    CUdeviceptr theirs;
    void *ours = device_block(SIZE);
    DRIVER(MemAlloc, &theirs, SIZE);
    fill_bytes(queue, device_pointer(theirs), 6, SIZE);
    OK(mc_copy(queue, ours, device_pointer(theirs), SIZE));
    expect_bytes(queue, ours, 6, SIZE);
    DRIVER(MemFree, theirs);
}

Test(memory, copies_and_fills_cross_separately_mapped_pages)
{
    size_t page = page_bytes(device);
    char *base;
    OK(mc_address_reserve(device, 4 * page, (void **)&base));
    for (size_t i = 4; i-- > 0;)
        OK(mc_address_map(device, base + i * page, page));

    uint32_t pattern = 0x07070707;
    fill_bytes(queue, base, 1, 4 * page);
    OK(mc_fill(queue, base + page - SIZE, &pattern, sizeof pattern, 2 * SIZE));
    OK(mc_copy(queue, base + 3 * page - SIZE, base + page - SIZE, 2 * SIZE));
    OK(mc_copy_2d(queue, base + 2 * page - SIZE, 512, base + page - SIZE, 512, 512,
                  2 * SIZE / 512));
    for (size_t edge = 1; edge <= 3; edge++) {
        expect_bytes(queue, base + edge * page - SIZE, 7, 2 * SIZE);
        expect_bytes(queue, base + edge * page + SIZE, 1, SIZE);
    }
    OK(mc_address_unmap(device, base, 4 * page));
    OK(mc_address_release(device, base));
}

Test(memory, rows_may_be_further_apart_than_the_drivers_largest_pitch)
{
    size_t page = page_bytes(device);
    size_t pitch = 4 * GIB;
    char *base;
    void *packed = device_block(2 * SIZE);
    OK(mc_address_reserve(device, pitch + page, (void **)&base));
    for (size_t row = 0; row < 2; row++) {
        OK(mc_address_map(device, base + row * pitch, page));
        fill_bytes(queue, base + row * pitch, 8, SIZE);
    }
    OK(mc_copy_2d(queue, packed, SIZE, base, pitch, SIZE, 2));
    expect_bytes(queue, packed, 8, 2 * SIZE);
    for (size_t row = 0; row < 2; row++)
        OK(mc_address_unmap(device, base + row * pitch, page));
    OK(mc_address_release(device, base));
}

/* This is what CUDA-aware MPI does with a buffer. */
Test(memory, plain_chunks_give_the_driver_an_ipc_handle)
{
    if (!supports(MC_CAN_SHARE)) cr_skip_test("needs IPC");
    mc_pool *pool;
    void *block;
    CUdeviceptr base;
    size_t size;
    CUipcMemHandle handle;
    OK(mc_pool_create_with(device, &(mc_pool_options){.plain_chunks = true}, &pool));
    OK(mc_pool_alloc(pool, queue, SIZE, 0, &block));
    DRIVER(MemGetAddressRange, &base, &size, device_address(block));
    DRIVER(IpcGetMemHandle, &handle, base);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

Test(memory, a_copy_between_gpus_needs_no_peer_access)
{
    mc_queue *other;
    void *from;
    void *to;
    size_t size = 5 * MIB;
    OK(mc_queue_create(second_device(), &other));
    OK(mc_alloc(other, size, &from));
    OK(mc_alloc(queue, size, &to));
    fill_bytes(other, from, 3, size);
    OK(mc_copy_between(queue, to, other, from, size));
    expect_bytes(queue, to, 3, size);
    OK(mc_free(other, from));
    OK(mc_free(queue, to));
    OK(mc_queue_destroy(other));
}

Test(memory, a_copy_from_another_gpu_into_host_or_shared_memory_needs_no_peer_access)
{
    mc_queue *other;
    void *from;
    OK(mc_queue_create(second_device(), &other));
    OK(mc_alloc(other, 5 * MIB, &from));
    for (int kind = MC_MEMORY_HOST; kind <= MC_MEMORY_SHARED; kind++) {
        if (kind == MC_MEMORY_SHARED && !supports(MC_CAN_SHARED_MEMORY)) continue;
        void *to;
        OK(mc_memory_alloc(device, (mc_memory_kind)kind, SIZE, &to));
        fill_bytes(other, from, (uint8_t)kind, SIZE);
        OK(mc_copy_between(queue, to, other, from, SIZE));
        expect_bytes(queue, to, (uint8_t)kind, SIZE);
        OK(mc_memory_free(device, to));
    }
    OK(mc_free(other, from));
    OK(mc_queue_destroy(other));
}

Test(memory, a_peer_reaches_plain_and_mapped_memory_present_and_future)
{
    mc_device *owner = second_device();
    size_t page = page_bytes(owner);
    char *base;
    void *plain[2];
    OK(mc_address_reserve(owner, 5 * page, (void **)&base));
    OK(mc_address_map(owner, base, 2 * page));
    OK(mc_address_map(owner, base + 4 * page, page));
    OK(mc_memory_alloc(owner, MC_MEMORY_DEVICE, SIZE, &plain[0]));
    if (mc_device_enable_peer(device, owner) == MC_ERROR_UNSUPPORTED && !simulated())
        cr_skip_test("%s", mc_last_error());
    OK(mc_device_enable_peer(device, owner));
    OK(mc_address_map(owner, base + 2 * page, 2 * page));
    OK(mc_memory_alloc(owner, MC_MEMORY_DEVICE, SIZE, &plain[1]));

    mc_queue *other;
    mc_kernel *mark = kernel_of(
        build(SOURCE(MC_KERNEL void mark(MC_GLOBAL uint8_t * out) { out[mc_local_id()] = 5; }),
              NULL),
        "mark");
    void *places[] = {plain[0], plain[1], base, base + page, base + 3 * page, base + 4 * page};
    OK(mc_queue_create(owner, &other));
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        OK(MC_LAUNCH(queue, mark, 1, 32, places[i]));
        OK(mc_queue_wait(queue));
        expect_bytes(other, places[i], 5, 32);
    }
    OK(mc_queue_destroy(other));
}

/* Runs in a second process: finds 1s in the block, and leaves 2s. */
static bool overwrite_shared_block(int from_parent)
{
    mc_ipc_handle handle;
    void *block;
    uint8_t first = 0;
    return read(from_parent, &handle, sizeof handle) == sizeof handle &&
           mc_device_default(&device) == MC_OK && mc_queue_create(device, &queue) == MC_OK &&
           mc_ipc_open(device, &handle, &block, NULL) == MC_OK &&
           mc_copy(queue, &first, block, 1) == MC_OK && first == 1 &&
           mc_fill(queue, block, "\2", 1, SIZE) == MC_OK && mc_ipc_close(device, block) == MC_OK;
}

Test(sharing, another_process_opens_a_block_inside_a_chunk)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    close(ends[child == 0]);
    if (child == 0) _exit(!overwrite_shared_block(ends[0]));

    mc_pool *pool;
    void *blocks[2];
    mc_ipc_handle handle;
    open_device();
    if (!supports(MC_CAN_SHARE)) cr_skip_test("needs IPC");
    OK(mc_pool_create_with(device, &(mc_pool_options){.shareable = true}, &pool));
    for (int i = 0; i < 2; i++) {
        OK(mc_pool_alloc(pool, queue, SIZE, 0, &blocks[i]));
        fill_bytes(queue, blocks[i], 1, SIZE);
    }
    OK(mc_queue_wait(queue));
    OK(mc_ipc_export(device, blocks[1], &handle));
    cr_assert_eq(write(ends[1], &handle, sizeof handle), sizeof handle);

    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
    expect_bytes(queue, blocks[0], 1, SIZE);
    expect_bytes(queue, blocks[1], 2, SIZE);
    close_device();
}
