/* The functions that torch.cuda.memory.CUDAPluggableAllocator calls, over each device's default
 * pool. Frees run in destructors, so they never throw. */
#include "queue.h"
#include "torch_c10.h"
#include "torch_parking.h"

static void check(mc_status status)
{
    if (status != MC_OK) torch_throw(status, mc_last_error());
}

/* False for memory that PyTorch got elsewhere, as through DLPack. */
static bool find_block(const void *address, mc_block_info *block)
{
    const torch_device *each = torch_devices();
    while (each && mc_block_query(each->device, address, block) != MC_OK)
        each = each->next;
    return each != NULL;
}

/* In place of PyTorch's allocator */

MC_API void *mc_torch_alloc(size_t size, int ordinal, void *handle)
{
    torch_stream *stream;
    mc_queue *queue;
    void *block;
    check(torch_stream_meet(ordinal, handle, &stream));
    check(torch_stream_enter(stream, &queue));
    parking_collect(stream, queue);
    mc_status status = mc_alloc(queue, size, &block);
    if (status == MC_ERROR_OUT_OF_MEMORY && parking_clear()) status = mc_alloc(queue, size, &block);
    torch_stream_leave(stream, queue);
    check(status);
    return block;
}

/* `handle` is the stream that allocated. */
MC_API void mc_torch_free(void *block, UNUSED size_t size, int ordinal, void *handle)
{
    torch_stream *home;
    if (block && torch_stream_at(ordinal, torch_for_any_thread(handle), &home) == MC_OK)
        parking_drop(block, home);
}

/* The pool itself can follow only lasting streams of the block's device. */
static mc_status use_on(const torch_device *device, void *handle, const mc_block_info *block)
{
    torch_stream *stream;
    mc_queue *queue;
    TRY(torch_stream_meet(device->ordinal, handle, &stream));
    TRY(torch_stream_enter(stream, &queue));
    torch_stream_leave(stream, queue);
    if (stream->lasting && device->device == block->device)
        return mc_use_on(stream->lasting, block->base);
    return parking_note_use(block->base, stream);
}

/* PyTorch does not say whose stream it is, and every device's default stream has the same handle.
 * So the block counts as used on each device that accepts the handle. */
MC_API void mc_torch_record_stream(void *address, void *handle)
{
    mc_block_info block;
    if (!find_block(address, &block)) return;
    mc_status outcome = MC_ERROR_INVALID_ARGUMENT;
    for (const torch_device *each = torch_devices(); each; each = each->next) {
        mc_status status = use_on(each, torch_for_any_thread(handle), &block);
        if (status != MC_ERROR_INVALID_ARGUMENT) check(outcome = status);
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
    parking_clear();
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
