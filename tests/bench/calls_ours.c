#include "calls.h"

static mc_device *device;
static mc_pool *pool;
static mc_queue *queue, *other; /* the first is NULL for USE_NO_QUEUE */

static void *allocate_aligned(size_t alignment, size_t size)
{
    void *block;
    BENCH_OK(mc_pool_alloc(pool, queue, size, alignment, &block));
    return block;
}

static void *allocate(size_t size)
{
    return allocate_aligned(0, size);
}

static void *allocate_pitched(size_t size)
{
    void *block;
    size_t pitch;
    BENCH_OK(mc_pool_alloc_pitched(pool, queue, size / 4 + 1, 4, &pitch, &block));
    return block;
}

static void *allocate_for_both(size_t size)
{
    void *block = allocate(size);
    BENCH_OK(mc_use_on(other, block));
    return block;
}

static void *allocate_zeroed(size_t count, size_t size)
{
    void *block;
    BENCH_OK(mc_pool_calloc(pool, queue, count, size, 0, &block));
    return block;
}

static void *resize(void *block, size_t size)
{
    BENCH_OK(mc_pool_realloc(pool, queue, size, 0, &block));
    return block;
}

static void release(void *block)
{
    BENCH_OK(mc_free(queue, block));
}

/* No work uses the blocks, so this queue need not follow the first. */
static void release_on_other(void *block)
{
    BENCH_OK(mc_free(other, block));
}

static void release_without_queue(void *block)
{
    BENCH_OK(mc_pool_free(pool, block));
}

static size_t measure(void *block)
{
    size_t size;
    BENCH_OK(mc_usable_size(device, block, &size));
    return size;
}

static size_t query(void *block)
{
    mc_block_info info;
    BENCH_OK(mc_block_query(device, (char *)block + 1, &info));
    return info.size;
}

static void trim(bool force)
{
    (void)force;
    BENCH_OK(mc_pool_trim(pool, 0));
}

bool bench_open_pool(bench_use use, bench_malloc_calls *calls)
{
    mc_memory_kind kind = use == USE_HOST_POOL     ? MC_MEMORY_HOST
                          : use == USE_SHARED_POOL ? MC_MEMORY_SHARED
                                                   : MC_MEMORY_DEVICE;
    device = bench_device();
    mc_status status = mc_pool_create(device, kind, &pool);
    if (status == MC_ERROR_UNSUPPORTED) return false;
    BENCH_OK(status);
    queue = NULL;
    if (use != USE_NO_QUEUE) BENCH_OK(mc_queue_create(device, &queue));
    BENCH_OK(mc_queue_create(device, &other));

    *calls = (bench_malloc_calls){allocate,        release, trim,   allocate_aligned,
                                  allocate_zeroed, resize,  measure};
    if (use == USE_NO_QUEUE) calls->free = release_without_queue;
    if (use == USE_PITCHED) calls->malloc = allocate_pitched;
    if (use == USE_OTHER_QUEUE) calls->free = release_on_other;
    if (use == USE_ON) calls->malloc = allocate_for_both;
    if (use == USE_QUERY) calls->usable_size = query;
    return true;
}

void bench_finish_pool(void)
{
    if (queue) BENCH_OK(mc_queue_wait(queue));
    BENCH_OK(mc_queue_wait(other));
}

void bench_close_pool(void)
{
    BENCH_OK(mc_pool_destroy(pool));
    BENCH_OK(mc_queue_destroy(queue));
    BENCH_OK(mc_queue_destroy(other));
}
