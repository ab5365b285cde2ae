#include "queue.h"

#include <stdlib.h>

#include "heap/heap.h"
#include "lock.h"
#include "pool/pool.h"

static uint64_t last_serial; /* under kit_lock */

/* From now on, every allocation and free on the queue asks whether it is being captured. */
static void note_exposure(mc_queue *queue)
{
    if (kit_backend.context_supports(queue->device->context, MC_CAN_CAPTURE) != MC_OK) return;
    queue->capturable = true;
    kit_queue_check_each_call(queue);
}

mc_status kit_queue_adopt(mc_device *device, mc_stream *stream, bool exposed, mc_queue **result)
{
    mc_status status = kit_pools_refuse_source(device);
    mc_queue *queue = status == MC_OK ? calloc(1, sizeof *queue) : NULL;
    if (!queue) {
        kit_backend.stream_destroy(stream);
        return status == MC_OK ? kit_fail_host_memory() : status;
    }
    queue->table = device->table;
    queue->device = device;
    queue->stream = stream;
    kit_pools_add_queue(queue);
    if (exposed) note_exposure(queue);
    kit_lock();
    queue->serial = ++last_serial;
    LIST_INSERT_HEAD(&device->queues, queue, link);
    kit_unlock();
    *result = queue;
    return MC_OK;
}

static mc_status create(mc_device *device, bool wrap, void *native, mc_queue **queue)
{
    KIT_REQUIRE(queue);
    *queue = NULL;
    mc_stream *stream;
    KIT_TRY(wrap ? kit_backend.stream_wrap(device->context, native, &stream)
                 : kit_backend.stream_create(device->context, &stream));
    return kit_queue_adopt(device, stream, wrap, queue);
}

mc_status kit_queue_create(mc_device *device, mc_queue **queue)
{
    return kit_finish(create(device, false, NULL, queue), "mc_queue_create");
}

mc_status kit_queue_wrap(mc_device *device, void *native_queue, mc_queue **queue)
{
    return kit_finish(create(device, true, native_queue, queue), "mc_queue_wrap(%p)", native_queue);
}

static mc_status expose(mc_queue *queue, void **native_queue)
{
    KIT_REQUIRE(native_queue);
    *native_queue = NULL;
    KIT_TRY(kit_backend.stream_native(queue->stream, native_queue));
    note_exposure(queue);
    return MC_OK;
}

mc_status kit_queue_expose(mc_queue *queue)
{
    void *native_queue;
    return expose(queue, &native_queue);
}

mc_status kit_queue_native(mc_queue *queue, void **native_queue)
{
    return kit_finish(expose(queue, native_queue), "mc_queue_native");
}

static mc_status get_device(mc_queue *queue, mc_device **device)
{
    KIT_REQUIRE(device);
    *device = queue->device;
    return MC_OK;
}

mc_status kit_queue_device(mc_queue *queue, mc_device **device)
{
    return kit_finish(get_device(queue, device), "mc_queue_device");
}

static mc_status wait_for(mc_queue *queue)
{
    KIT_TRY(kit_pools_wait(queue));
    return kit_heap_after_wait(queue);
}

mc_status kit_queue_wait(mc_queue *queue)
{
    return kit_finish(wait_for(queue), "mc_queue_wait");
}

mc_status kit_queue_require_owned(const mc_queue *queue)
{
    if (queue->guest.role == QUEUE_OWNED) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the queue is only lent, by mc_queue_enter");
}

mc_status kit_queue_destroy(mc_queue *queue)
{
    KIT_TRY(kit_finish(kit_queue_require_owned(queue), "mc_queue_destroy"));
    KIT_TRY(kit_finish(kit_pools_refuse_source(queue->device), "mc_queue_destroy"));
    mc_status status = kit_finish(wait_for(queue), "mc_queue_destroy");
    /* A wait that a capture forbids, or that failed, may have left work running on blocks which
     * are about to be reused. */
    if (status == MC_ERROR_INVALID_ARGUMENT) return status;
    if (status != MC_OK) timeline_wait(queue);
    kit_pools_remove_queue(queue);
    kit_lock();
    while (queue->waiters)
        kit_sleep();
    LIST_REMOVE(queue, link);
    kit_unlock();
    KIT_INSIST(kit_backend.stream_destroy(queue->stream));
    free(queue);
    return status;
}
