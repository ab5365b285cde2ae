/* Pools over other memory, and pools and other processes. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pool_helpers.h"

SUITE(pool_options);

static void refuse(mc_pool_options options, mc_status status, const char *text)
{
    mc_pool *pool = (mc_pool *)&options;
    FAILS(mc_pool_create_with(device, &options, &pool), status, text);
    cr_assert_null(pool);
}

typedef struct {
    size_t held, most, skew;
} budget;

static void *acquire(void *data, size_t size)
{
    budget *source = data;
    char *memory;
    FAILS(mc_alloc(queue, size, (void **)&memory), MC_ERROR_INVALID_ARGUMENT, "source cannot");
    if (size > source->most - source->held ||
        mc_memory_alloc(device, MC_MEMORY_DEVICE, size + source->skew, (void **)&memory) != MC_OK)
        return NULL;
    source->held += size;
    return memory + source->skew;
}

static void release(void *data, void *ptr, size_t size)
{
    budget *source = data;
    source->held -= size;
    OK(mc_memory_free(device, (char *)ptr - source->skew));
}

Test(pool_options, contradictions_are_refused)
{
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;
    char *memory = device_block(KIB);
    refuse((mc_pool_options){.kind = (mc_memory_kind)3}, invalid, "no such kind");
    refuse((mc_pool_options){.source.acquire = acquire}, invalid, "both");
    refuse((mc_pool_options){.memory = memory}, invalid, "together");
    refuse((mc_pool_options){.memory = memory + 1, .memory_size = 500}, invalid, "no aligned");
    refuse((mc_pool_options){.memory = memory, .memory_size = SIZE_MAX}, invalid, "past the end");
    refuse((mc_pool_options){.memory = memory, .memory_size = KIB, .shareable = true}, invalid,
           "exclude");
    if (!supports(MC_CAN_SHARE))
        refuse((mc_pool_options){.shareable = true}, MC_ERROR_UNSUPPORTED, "");
    if (!supports(MC_CAN_PLACE))
        refuse((mc_pool_options){.huge_pages = true}, MC_ERROR_UNSUPPORTED, "");
}

Test(pool_options, the_callers_memory_is_used_to_its_last_aligned_byte)
{
    const size_t extents[] = {4 * KIB, 33 * MIB};
    char *memory;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 34 * MIB, (void **)&memory));
    for (size_t i = 0; i < COUNT(extents); i++) {
        mc_pool *pool =
            new_pool((mc_pool_options){.memory = memory + 1, .memory_size = extents[i] + 300});
        refuse((mc_pool_options){.memory = memory, .memory_size = KIB}, MC_ERROR_INVALID_ARGUMENT,
               "part of a pool");
        size_t count = extents[i] / 256;
        char **blocks = malloc(count * sizeof *blocks);
        for (size_t j = 0; j < count; j++) {
            blocks[j] = take(pool, queue, 256);
            if (blocks[j] < memory + 256 || blocks[j] > memory + extents[i])
                cr_assert_fail("block %zu is outside", j);
        }
        void *refused;
        FAILS(mc_pool_alloc(pool, queue, 1, 0, &refused), MC_ERROR_OUT_OF_MEMORY, "no room");
        for (size_t j = 0; j < count; j++)
            OK(mc_free(queue, blocks[j]));
        OK(mc_pool_trim(pool, 0));
        OK(mc_free(queue, take(pool, queue, extents[i])));
        cr_assert_eq(figure(pool, MC_POOL_DRIVER_CALLS), 0);
        OK(mc_pool_destroy(pool));
        free(blocks);
    }
    OK(mc_memory_free(device, memory));
}

Test(pool_options, a_source_gives_all_the_memory_and_gets_it_all_back)
{
    budget source = {.most = 10 * MIB};
    mc_pool *pool = new_pool((mc_pool_options){.source = {acquire, release, &source}});
    void *block = take(pool, queue, 1), *refused;
    paint_late(queue, block, 1, 1);
    OK(mc_free(queue, block));
    block = take(pool, queue, 10 * MIB);
    cr_assert_eq(source.held, figure(pool, MC_POOL_RESERVED_BYTES));
    FAILS(mc_pool_alloc(pool, queue, 1, 0, &refused), MC_ERROR_OUT_OF_MEMORY, "source");
    OK(mc_free(queue, block));
    OK(mc_pool_trim(pool, 0));
    source.skew = 8;
    FAILS(mc_pool_alloc(pool, queue, 1, 0, &refused), MC_ERROR_INVALID_ARGUMENT, "aligned");
    OK(mc_pool_destroy(pool));
    cr_assert_eq(source.held, 0);
}

static void expect_success(pid_t child)
{
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

/* Elsewhere than on the CPU a call may fail, but must come back. */
static bool work_in_child(mc_pool *pool, void *inherited, bool must_work)
{
    void *block = NULL;
    bool worked = mc_fill(queue, inherited, "\2", 1, KIB) == MC_OK;
    worked &= mc_free(queue, inherited) == MC_OK;
    for (size_t size = KIB; size < 32 * MIB; size *= 4) {
        worked &= mc_pool_alloc(pool, queue, size, 0, &block) == MC_OK;
        worked &= mc_fill(queue, block, "\2", 1, KIB) == MC_OK;
    }
    worked &= mc_pool_trim(pool, 0) == MC_OK;
    return worked || !must_work;
}

Test(pool_options, a_forked_child_leaves_the_parents_data_alone)
{
    for (int shareable = 0; shareable <= supports(MC_CAN_SHARE); shareable++) {
        mc_pool *pool = new_pool((mc_pool_options){.shareable = shareable});
        void *block = take(pool, queue, KIB);
        paint(queue, block, KIB, 1);
        OK(mc_queue_wait(queue));
        bool must_work = adapter_is("native_cpu");
        pid_t child = fork();
        if (child == 0) _exit(!work_in_child(pool, block, must_work));
        expect_success(child);
        expect_paint(queue, block, KIB, 1);
        OK(mc_free(queue, block));
        OK(mc_pool_destroy(pool));
    }
}

Test(pool_options, only_good_handles_of_shareable_blocks_open)
{
    mc_ipc_handle handle = {{0}};
    void *opened, *private_block;
    OK(mc_alloc(queue, KIB, &private_block));
    mc_status refusal = supports(MC_CAN_SHARE) ? MC_ERROR_INVALID_ARGUMENT : MC_ERROR_UNSUPPORTED;
    FAILS(mc_ipc_export(device, private_block, &handle), refusal, "");
    FAILS(mc_ipc_open(device, &handle, &opened, NULL), refusal, "");
    FAILS(mc_ipc_close(device, private_block), MC_ERROR_INVALID_ARGUMENT, "no open result");
    OK(mc_free(queue, private_block));
    if (!supports(MC_CAN_SHARE)) return;

    mc_pool *pool = new_pool((mc_pool_options){.shareable = true});
    void *block = take(pool, queue, KIB);
    OK(mc_ipc_export(device, block, &handle));
    for (size_t i = 0; i < sizeof handle.bytes; i++) {
        handle.bytes[i] ^= 4;
        FAILS(mc_ipc_open(device, &handle, &opened, NULL), MC_ERROR_INVALID_ARGUMENT, "damaged");
        handle.bytes[i] ^= 4;
    }
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
}

/* These start before the first call, so that a child can use the driver, or a variable count. */
TestSuite(pool_process);

static bool repaint_shared_block(int from_parent)
{
    mc_ipc_handle handle;
    void *first, *second;
    size_t size;
    uint8_t seen = 0;
    if (read(from_parent, &handle, sizeof handle) != sizeof handle) return false;
    return mc_device_default(&device) == MC_OK && mc_queue_create(device, &queue) == MC_OK &&
           mc_ipc_open(device, &handle, &first, &size) == MC_OK && size == KIB &&
           mc_ipc_open(device, &handle, &second, NULL) == MC_OK &&
           mc_copy(queue, &seen, first, 1) == MC_OK && seen == 1 &&
           mc_free(queue, first) == MC_ERROR_INVALID_ARGUMENT &&
           mc_ipc_close(device, first) == MC_OK && mc_fill(queue, second, "\7", 1, KIB) == MC_OK &&
           mc_ipc_close(device, second) == MC_OK &&
           mc_ipc_close(device, second) == MC_ERROR_INVALID_ARGUMENT;
}

Test(pool_process, another_process_opens_a_block_twice, .fini = close_device)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    close(ends[child ? 0 : 1]);
    if (child == 0) _exit(!repaint_shared_block(ends[0]));
    open_device();
    if (!supports(MC_CAN_SHARE)) cr_skip_test("needs sharing");

    mc_pool *pool = new_pool((mc_pool_options){.shareable = true});
    void *neighbour = take(pool, queue, KIB), *block = take(pool, queue, KIB);
    paint(queue, neighbour, KIB, 3);
    paint(queue, block, KIB, 1);
    OK(mc_queue_wait(queue));
    mc_ipc_handle handle;
    OK(mc_ipc_export(device, block, &handle));
    cr_assert_eq(write(ends[1], &handle, sizeof handle), sizeof handle);
    expect_success(child);
    expect_paint(queue, block, KIB, 7);
    expect_paint(queue, neighbour, KIB, 3);
    OK(mc_free(queue, block));
    OK(mc_free(queue, neighbour));
    OK(mc_pool_destroy(pool));
}

Test(pool_process, the_environment_asks_for_chunks, .fini = close_device)
{
    setenv("MC_POOL_GROWTH", "chunks", 1);
    open_device();
    mc_pool *pool;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_free(queue, take(pool, queue, 5 * MIB)));
    cr_assert_eq(figure(pool, MC_POOL_RESERVED_BYTES), 5 * MIB, "pages would make it 6 MiB");
}

Test(pool_process, an_unknown_way_to_grow_is_named)
{
    setenv("MC_POOL_GROWTH", "sideways", 1);
    FAILS(mc_device_default(&device), MC_ERROR_INVALID_ARGUMENT,
          "\"sideways\", not pages or chunks");
}
