#include "errands.h"

#include <stdatomic.h>
#include <stdio.h>

enum { BLOCKS = 16, MAILBOXES = 256, ITEMS = 64, LARGEST_BLOCK = 256 << 10 };

static const char source[] =
    "#include <mc/kernel.h>\n"
    "MC_KERNEL void borrow(mc_heap_ref heap, MC_GLOBAL uint32_t *out) {\n"
    "    uint32_t id = (uint32_t)mc_global_id();\n"
    "    MC_GLOBAL uint32_t *own = (MC_GLOBAL uint32_t *)mc_heap_malloc(heap, 4 + 24 * id);\n"
    "    if (own) *own = id;\n"
    "    mc_barrier();\n"
    "    if (own) out[id] = *own;\n"
    "    mc_heap_free(heap, own);\n"
    "}\n";
static const char small_source[] =
    "#include <mc/kernel.h>\n"
    "MC_KERNEL void mark(MC_GLOBAL uint32_t *out) { *out = VARIANT; }\n";

static mc_device *device;
static mc_queue *common_queue;
static mc_heap *common_heap;
static mc_program *program;
static mc_kernel *borrow;
static pthread_rwlock_t may_load = PTHREAD_RWLOCK_INITIALIZER;

/* An exchange hands a block, whose work has finished, to another thread. */
static void *_Atomic mailboxes[MAILBOXES];

typedef void errand(mc_queue *queue, uint64_t *state);

static bool can(mc_capability capability)
{
    return mc_device_supports(device, capability) == MC_OK;
}

static size_t some_size(uint64_t *state)
{
    return bench_log_uniform(state, sizeof(uint32_t), LARGEST_BLOCK);
}

static void stamp(mc_queue *queue, void *block, uint32_t value)
{
    BENCH_OK(mc_fill(queue, block, &value, sizeof value, sizeof value));
}

static void expect_stamp(mc_queue *queue, const void *block, uint32_t expected)
{
    uint32_t value;
    BENCH_OK(mc_copy(queue, &value, block, sizeof value));
    BENCH_CHECK(value == expected);
}

static void churn(mc_pool *pool, mc_queue *queue, uint64_t *state)
{
    void *blocks[BLOCKS];
    uint32_t first = (uint32_t)bench_random(state);
    for (uint32_t i = 0; i < BLOCKS; i++) {
        BENCH_OK(mc_pool_alloc(pool, queue, some_size(state), 0, &blocks[i]));
        stamp(queue, blocks[i], first + i);
    }
    BENCH_OK(mc_pool_realloc(pool, queue, some_size(state), 0, &blocks[0]));
    for (uint32_t i = 0; i < BLOCKS; i++) {
        expect_stamp(queue, blocks[i], first + i);
        BENCH_OK(mc_free(queue, blocks[i]));
    }
}

static void use_default_pool(mc_queue *queue, uint64_t *state)
{
    mc_pool *pool;
    BENCH_OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    churn(pool, bench_random(state) % 2 ? queue : common_queue, state);
}

static void use_private_pool(mc_queue *queue, uint64_t *state)
{
    void *refused;
    mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = bench_random(state) % 2}, 64 * MIB);
    churn(pool, queue, state);
    BENCH_CHECK(mc_pool_alloc(pool, queue, 65 * MIB, 0, &refused) == MC_ERROR_OUT_OF_MEMORY);
    BENCH_OK(mc_pool_destroy(pool));
}

/* These blocks outlive their queues and threads, which is what fragments a pool. */
static void pass_a_block_on(mc_queue *queue, uint64_t *state)
{
    void *block;
    uint32_t box = bench_random(state) % MAILBOXES;
    BENCH_OK(mc_alloc(queue, some_size(state), &block));
    stamp(queue, block, box);
    BENCH_OK(mc_queue_wait(queue));
    block = atomic_exchange(&mailboxes[box], block);
    if (block) expect_stamp(queue, block, box);
    BENCH_OK(mc_free(queue, block));
}

static void follow_an_event(mc_queue *queue, uint64_t *state)
{
    mc_event *event;
    void *block;
    mc_queue *other = new_queue();
    uint32_t value = (uint32_t)bench_random(state);
    BENCH_OK(mc_event_create(device, &event));
    BENCH_OK(mc_alloc(other, some_size(state), &block));
    stamp(other, block, value);
    BENCH_OK(mc_event_record(event, other));
    BENCH_OK(mc_queue_wait_event(queue, event));
    BENCH_OK(mc_use_on(queue, block));
    expect_stamp(queue, block, value);
    BENCH_OK(mc_free(other, block));
    BENCH_OK(mc_event_destroy(event));
    BENCH_OK(mc_queue_destroy(other));
}

static void launch_on(mc_heap *heap, mc_queue *queue)
{
    uint32_t *out;
    BENCH_OK(mc_alloc(queue, ITEMS * sizeof *out, (void **)&out));
    stamp(queue, out + ITEMS - 1, 0);
    BENCH_OK(MC_LAUNCH(queue, borrow, 4, ITEMS / 4, heap, out));
    expect_stamp(queue, out + ITEMS - 1, ITEMS - 1);
    BENCH_OK(mc_free(queue, out));
}

static void expect_empty(mc_heap *heap)
{
    uint64_t blocks;
    BENCH_OK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &blocks));
    BENCH_CHECK(blocks == 0);
    BENCH_OK(mc_heap_check(heap));
}

static void use_heaps(mc_queue *queue, uint64_t *state)
{
    mc_heap *heap;
    BENCH_OK(mc_heap_create(device, 4 * MIB + some_size(state), &heap));
    launch_on(heap, queue);
    launch_on(common_heap, queue);
    expect_empty(heap);
    BENCH_OK(mc_heap_destroy(heap));
}

static void use_raw_memory(mc_queue *queue, uint64_t *state)
{
    void *memory;
    BENCH_OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, some_size(state), &memory));
    stamp(queue, memory, 1);
    expect_stamp(queue, memory, 1);
    BENCH_OK(mc_memory_free(device, memory));
    if (!can(MC_CAN_MAP_PAGES)) return;

    uint64_t page;
    BENCH_OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    BENCH_OK(mc_address_reserve(device, 4 * page, &memory));
    BENCH_OK(mc_address_map(device, memory, page));
    stamp(queue, memory, 2);
    expect_stamp(queue, memory, 2);
    BENCH_OK(mc_address_unmap(device, memory, page));
    BENCH_OK(mc_address_release(device, memory));
}

static void share_a_block(mc_queue *queue, uint64_t *state)
{
    if (!can(MC_CAN_SHARE)) return;
    void *block, *opened;
    mc_ipc_handle handle;
    mc_pool *pool = new_pool((mc_pool_options){.shareable = true}, UINT64_MAX);
    BENCH_OK(mc_pool_alloc(pool, queue, some_size(state), 0, &block));
    stamp(queue, block, 3);
    BENCH_OK(mc_ipc_export(device, block, &handle));
    if (mc_ipc_open(device, &handle, &opened, NULL) == MC_OK) { /* CUDA needs another process */
        expect_stamp(queue, opened, 3);
        BENCH_OK(mc_ipc_close(device, opened));
    }
    BENCH_OK(mc_free(queue, block));
    BENCH_OK(mc_pool_destroy(pool));
}

static void sort_some_keys(mc_queue *queue, uint64_t *state)
{
    uint32_t keys[1000], *copy, least = UINT32_MAX;
    for (size_t i = 0; i < BENCH_COUNT(keys); i++) {
        keys[i] = (uint32_t)bench_random(state);
        if (keys[i] < least) least = keys[i];
    }
    BENCH_OK(mc_alloc(queue, sizeof keys, (void **)&copy));
    BENCH_OK(mc_copy(queue, copy, keys, sizeof keys));
    BENCH_OK(mc_sort(queue, mc_ascending(MC_U32), copy, BENCH_COUNT(keys)));
    expect_stamp(queue, copy, least);
    BENCH_OK(mc_free(queue, copy));
}

static void build_and_run(mc_queue *queue, unsigned variant)
{
    char options[32];
    mc_program *own;
    mc_kernel *mark;
    void *out;
    snprintf(options, sizeof options, "-DVARIANT=%uu", variant);
    BENCH_OK(mc_program_build(device, small_source, options, &own));
    BENCH_OK(mc_program_kernel(own, "mark", &mark));
    BENCH_OK(mc_alloc(queue, sizeof(uint32_t), &out));
    BENCH_OK(MC_LAUNCH(queue, mark, 1, 1, out));
    expect_stamp(queue, out, variant);
    BENCH_OK(mc_free(queue, out));
    BENCH_OK(mc_program_destroy(own));
}

static void load_a_program(mc_queue *queue, uint64_t *state)
{
    if (pthread_rwlock_tryrdlock(&may_load) != 0) return;
    build_and_run(queue, bench_random(state) % 2);
    pthread_rwlock_unlock(&may_load);
}

void errands_load_no_more(void)
{
    pthread_rwlock_wrlock(&may_load);
}

void errands_build(unsigned variant)
{
    build_and_run(common_queue, variant);
}

void errands_run(uint64_t seed, size_t count)
{
    static errand *const errands[] = {use_default_pool, use_private_pool, pass_a_block_on,
                                      follow_an_event,  use_heaps,        use_raw_memory,
                                      share_a_block,    sort_some_keys,   load_a_program};
    mc_queue *queue = new_queue();
    for (size_t i = 0; i < count; i++)
        errands[bench_random(&seed) % BENCH_COUNT(errands)](queue, &seed);
    BENCH_OK(mc_queue_destroy(queue));
}

void errands_start(void)
{
    device = bench_device();
    common_queue = new_queue();
    BENCH_OK(mc_heap_create(device, 16 * MIB, &common_heap));
    BENCH_OK(mc_program_build(device, source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "borrow", &borrow));
}

void errands_stop(void)
{
    mc_pool *pool;
    for (size_t box = 0; box < MAILBOXES; box++)
        BENCH_OK(mc_free(common_queue, atomic_exchange(&mailboxes[box], NULL)));
    expect_empty(common_heap);
    BENCH_OK(mc_program_destroy(program));
    BENCH_OK(mc_heap_destroy(common_heap));
    BENCH_OK(mc_queue_destroy(common_queue));
    BENCH_OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    BENCH_OK(mc_pool_trim(pool, 0));
    BENCH_CHECK(figure(pool, MC_POOL_LIVE_BLOCKS) == 0);
    BENCH_CHECK(figure(pool, MC_POOL_RESERVED_BYTES) == 0);
}
