/* What the loader's validate layer needs beyond the public calls. */
#include "memory/peers.h"
#include "pool/depot.h"
#include "pool/region.h"
#include "queue.h"

static mc_status stream_after_work(mc_device *device, mc_queue *queue, mc_stream **stream)
{
    if (!queue) {
        KIT_TRY(kit_wait_for_memory_users(device));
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
