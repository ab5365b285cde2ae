/* What the loader's validate layer needs beyond the public calls. */
#include "memory/peers.h"
#include "pool/depot.h"
#include "pool/hold.h"
#include "pool/marks.h"
#include "pool/quarantine.h"
#include "pool/region.h"
#include "queue.h"

static mc_status stream_after_work(mc_device *device, mc_queue *queue, mc_stream **stream)
{
    if (!queue) {
        size_t partial = LOAD(device->partial_waits);
        KIT_TRY(kit_wait_for_memory_users(device));
        if (LOAD(device->partial_waits) != partial)
            return kit_fail(MC_ERROR_UNSUPPORTED, "a queue of the device is captured");
        return kit_service_stream(device, stream);
    }
    *stream = queue->stream;
    return kit_queue_capture_id(queue) ? kit_fail(MC_ERROR_UNSUPPORTED, "the queue is captured")
                                       : MC_OK;
}

mc_status kit_inspect_copy(mc_device *device, mc_queue *queue, void *to, const void *from,
                           size_t size)
{
    mc_stream *stream;
    KIT_TRY(stream_after_work(device, queue, &stream));
    KIT_TRY(kit_backend.stream_copy(stream, to, from, size));
    return KIT_INSIST(kit_backend.stream_sync(stream));
}

mc_status kit_inspect_address(mc_device *device, const void *ptr, bool *pooled)
{
    KIT_TRY(depot_enter(device->depot));
    *pooled = region_at(device->depot, (uintptr_t)ptr) != NULL;
    depot_unlock(device->depot);
    return MC_OK;
}

static mc_status free_into_quarantine(pool_depot *depot, void *ptr)
{
    pool_block block;
    bool held;
    KIT_TRY(block_at(depot, ptr, &block));
    KIT_TRY(block_take_back(&block, &held));
    if (block_pool(&block)->marked)
        marks_release(block.extent);
    else if (held)
        hold_release(&block, NULL, 0);
    else
        quarantine_add(&block);
    return MC_OK;
}

mc_status kit_inspect_free(mc_device *device, void *ptr)
{
    return UNDER_LOCK(device->depot, free_into_quarantine(device->depot, ptr));
}

/* A graph's own allocations get their memory only when it runs. */
mc_status kit_inspect_reach(mc_device *device, mc_queue *queue, const void *ptr, mc_reach *reach)
{
    *reach = MC_REACH_POSSIBLE;
    if (device->description.host_memory) return MC_OK;
    KIT_TRY(kit_backend.context_reach(device->context, ptr, reach));
    if (*reach == MC_REACH_NOBODY && queue && kit_queue_capture_id(queue))
        *reach = MC_REACH_POSSIBLE;
    return MC_OK;
}
