/* Queues that the device lends for streams whose life nobody tells us about. A queue stays with its
 * last stream, so that the pools reuse that stream's blocks at once. */
#include "queue.h"

#include "lock.h"

/* Beyond this many, a new stream takes over the queue that has been idle longest. */
enum { KEPT_QUEUES = 64 };

static bool serves(const mc_queue *queue, const void *native, uint64_t id)
{
    return queue->guest.id == id && (id == MC_LASTING_STREAM || queue->guest.native == native);
}

/* Needs kit_lock. NULL asks for a new queue. */
static mc_queue *choose(mc_device *device, const void *native, uint64_t id)
{
    mc_queue *queue, *oldest = NULL;
    size_t count = 0;
    LIST_FOREACH (queue, &device->lent_queues, guest.link) {
        count++;
        if (queue->guest.entered) continue;
        if (serves(queue, native, id)) return queue;
        if (queue->guest.id != MC_LASTING_STREAM) oldest = queue;
    }
    return count < KEPT_QUEUES || id == MC_LASTING_STREAM ? NULL : oldest;
}

/* Needs kit_lock. Threads share the queue of a lasting stream, as they would any wrapped one. */
static void hand_out(mc_queue *queue, uint64_t id)
{
    queue->guest.entered = id != MC_LASTING_STREAM;
    LIST_INSERT_HEAD(&queue->device->lent_queues, queue, guest.link);
}

static mc_queue *take_idle(mc_device *device, const void *native, uint64_t id)
{
    kit_lock();
    mc_queue *queue = choose(device, native, id);
    if (queue) {
        LIST_REMOVE(queue, guest.link);
        hand_out(queue, id);
    }
    kit_unlock();
    return queue;
}

static mc_status take_new(mc_device *device, void *native, uint64_t id, mc_queue **result)
{
    bool lasting = id == MC_LASTING_STREAM;
    mc_stream *stream;
    KIT_TRY(lasting ? kit_backend.stream_wrap(device->context, native, &stream)
                    : kit_backend.stream_create(device->context, &stream));
    KIT_TRY(kit_queue_adopt(device, stream, true, result));
    mc_queue *queue = *result;
    queue->guest.role = lasting ? QUEUE_LENT_FOR_GOOD : QUEUE_LENT_TO_GUESTS;
    queue->guest.id = lasting ? MC_LASTING_STREAM : UINT64_MAX;
    if (!lasting) kit_queue_check_each_call(queue); /* every free must publish */
    kit_lock();
    hand_out(queue, id);
    kit_unlock();
    return MC_OK;
}

static void give_back(mc_queue *queue)
{
    kit_lock();
    queue->guest.entered = false;
    kit_unlock();
}

static mc_status enter(mc_device *device, void *native, mc_queue **result)
{
    KIT_REQUIRE(result);
    *result = NULL;
    uint64_t id;
    KIT_TRY(kit_backend.stream_identify(device->context, native, &id));
    mc_queue *queue = take_idle(device, native, id);
    if (!queue) KIT_TRY(take_new(device, native, id, &queue));
    if (id != MC_LASTING_STREAM) {
        mc_status status =
            kit_backend.stream_enter(queue->stream, native, !serves(queue, native, id));
        if (status != MC_OK) {
            give_back(queue);
            return status;
        }
        queue->guest.native = native;
        queue->guest.id = id;
    }
    *result = queue;
    return MC_OK;
}

mc_status kit_queue_enter(mc_device *device, void *native_queue, mc_queue **queue)
{
    return kit_finish(enter(device, native_queue, queue), "mc_queue_enter(%p)", native_queue);
}

static mc_status leave(mc_queue *queue)
{
    if (queue->guest.role == QUEUE_OWNED)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the queue is not from mc_queue_enter");
    if (queue->guest.role == QUEUE_LENT_FOR_GOOD) return MC_OK;
    mc_status status = kit_backend.stream_leave(queue->stream);
    if (status != MC_ERROR_INVALID_ARGUMENT) give_back(queue);
    return status;
}

mc_status kit_queue_leave(mc_queue *queue)
{
    return kit_finish(leave(queue), "mc_queue_leave");
}
