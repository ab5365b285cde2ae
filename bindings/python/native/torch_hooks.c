/* The functions that torch.cuda.memory.CUDAPluggableAllocator calls, over each device's default
 * pool. Frees run in destructors, so they never throw. */
#include <pthread.h>
#include <stdatomic.h>

#include "queue.h"
#include "torch_error.h"
#include "torch_streams.h"

/* mc_use_on takes only queues of the block's device. A use on another is kept here instead. */
typedef struct remote_use {
    struct remote_use *next;
    void *block;
    mc_queue *queue;
    mc_event *event;
} remote_use;

/* Under the lock. Reading the head without it orders nothing: a use happens before its free. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static remote_use *_Atomic remote_uses;

static mc_status note_remote_use(void *block, mc_device *device, mc_queue *queue)
{
    remote_use *use = malloc(sizeof *use);
    if (!use) return MC_ERROR_OUT_OF_MEMORY;
    *use = (remote_use){.block = block, .queue = queue};
    mc_status status = mc_event_create(device, &use->event);
    if (status != MC_OK) {
        free(use);
        return status;
    }
    pthread_mutex_lock(&lock);
    use->next = remote_uses;
    remote_uses = use;
    pthread_mutex_unlock(&lock);
    return MC_OK;
}

/* Makes `queue` follow the work on other devices that may use the block. */
static bool follow_remote_uses(mc_queue *queue, void *block)
{
    bool follows = true;
    pthread_mutex_lock(&lock);
    remote_use *first = remote_uses;
    for (remote_use **link = &first, *use; (use = *link);) {
        if (use->block != block) {
            link = &use->next;
            continue;
        }
        follows &= mc_event_record(use->event, use->queue) == MC_OK &&
                   mc_queue_wait_event(queue, use->event) == MC_OK;
        *link = use->next;
        mc_event_destroy(use->event);
        free(use);
    }
    remote_uses = first;
    pthread_mutex_unlock(&lock);
    return follows;
}

static void check(mc_status status)
{
    if (status != MC_OK) torch_throw(status, mc_last_error());
}

/* Its one handle stands for many streams, so a free on another thread could not name it. */
static void refuse_per_thread_stream(void *stream)
{
    if (stream == (void *)2)
        torch_throw(MC_ERROR_UNSUPPORTED,
                    "the per-thread stream needs mc_runtime.torch_mem_pool()");
}

/* NULL for memory that PyTorch got elsewhere, as through DLPack. */
static const torch_device *find_block(const void *address, mc_block_info *block)
{
    const torch_device *each = torch_devices();
    while (each && mc_block_query(each->device, address, block) != MC_OK)
        each = each->next;
    return each;
}

/* In place of PyTorch's allocator */

MC_API void *mc_torch_alloc(size_t size, int ordinal, void *stream)
{
    mc_queue *queue;
    void *block;
    refuse_per_thread_stream(stream);
    check(torch_queue(ordinal, stream, &queue));
    check(mc_alloc(queue, size, &block));
    return block;
}

/* `stream` is the one that allocated. A block that cannot be ordered is better lost than reused. */
MC_API void mc_torch_free(void *block, UNUSED size_t size, int ordinal, void *stream)
{
    mc_queue *queue;
    if (torch_queue(ordinal, stream, &queue) != MC_OK) return;
    if (!remote_uses || follow_remote_uses(queue, block)) mc_free(queue, block);
}

/* PyTorch does not say whose stream it is, and every device's default stream has the same handle.
 * So the block counts as used on each device that accepts the handle. */
MC_API void mc_torch_record_stream(void *address, void *stream)
{
    mc_block_info block;
    const torch_device *home = find_block(address, &block);
    if (!home) return;
    refuse_per_thread_stream(stream);
    mc_status outcome = MC_ERROR_INVALID_ARGUMENT;
    for (const torch_device *each = torch_devices(); each; each = each->next) {
        mc_queue *queue;
        mc_status status = torch_queue(each->ordinal, stream, &queue);
        if (status == MC_ERROR_INVALID_ARGUMENT) continue;
        check(status);
        outcome = each == home ? mc_use_on(queue, address)
                               : note_remote_use(block.base, each->device, queue);
        check(outcome);
    }
    check(outcome);
}

MC_API void *mc_torch_base(void *address, size_t *size)
{
    mc_block_info block;
    if (!find_block(address, &block)) torch_throw(MC_ERROR_INVALID_ARGUMENT, mc_last_error());
    if (size) *size = block.size;
    return block.base;
}

MC_API void mc_torch_empty_cache(void)
{
    for (const torch_device *each = torch_devices(); each; each = each->next)
        check(mc_pool_trim(each->pool, 0));
}

MC_API void mc_torch_set_fraction(double fraction, int ordinal)
{
    const torch_device *device;
    uint64_t total;
    check(torch_device_at(ordinal, &device));
    check(mc_device_get(device->device, MC_DEVICE_TOTAL_BYTES, &total));
    uint64_t limit = fraction < 1 ? (uint64_t)(fraction * (double)total) : UINT64_MAX;
    check(mc_pool_set(device->pool, MC_POOL_LIMIT_BYTES, limit));
}

/* Under a torch.cuda.MemPool, whose segments take the place of cudaMalloc and cudaFree. There NULL
 * is right: PyTorch releases its caches, tries again, and raises its own error. */

MC_API void *mc_torch_segment_alloc(size_t size, int ordinal, UNUSED void *stream)
{
    const torch_device *device;
    void *block = NULL;
    if (torch_device_at(ordinal, &device) == MC_OK)
        mc_pool_alloc(device->pool, NULL, size, 512, &block); /* PyTorch's own alignment */
    return block;
}

MC_API void mc_torch_segment_free(void *block, UNUSED size_t size, int ordinal, UNUSED void *stream)
{
    const torch_device *device;
    if (torch_device_at(ordinal, &device) != MC_OK) return;
    wait_for_all_streams(device->device);
    mc_pool_free(device->pool, block);
}
