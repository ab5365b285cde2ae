#include "timeline.h"

#include "queue.h"

static void finish(kit_timeline *timeline, uint64_t epoch)
{
    uint64_t finished = atomic_load(&timeline->finished);
    while (finished < epoch && !atomic_compare_exchange_weak(&timeline->finished, &finished, epoch))
        ;
}

bool timeline_is_behind(const mc_queue *queue)
{
    return atomic_load(&queue->timeline.needed) > atomic_load(&queue->timeline.finished);
}

mc_status timeline_wait(mc_queue *queue)
{
    uint64_t epoch = atomic_fetch_add(&queue->timeline.epoch, 1);
    KIT_TRY(kit_backend.stream_sync(queue->stream));
    finish(&queue->timeline, epoch);
    return MC_OK;
}

/* One failure may be a passing one. A device that fails twice runs no more work. */
mc_status timeline_drain(mc_queue *queue)
{
    /* Every free with no queue comes here, so an epoch that nothing waits for is left to go on. */
    uint64_t epoch = timeline_is_behind(queue) ? atomic_fetch_add(&queue->timeline.epoch, 1) : 0;
    mc_status status = KIT_INSIST(kit_backend.stream_sync(queue->stream));
    if (status != MC_ERROR_DEVICE) KIT_TRY(status);
    finish(&queue->timeline, epoch);
    return MC_OK;
}

/* A marker that lands in a capture says nothing about earlier work, and asking after it would ruin
 * the capture. Another thread may begin one at any time, hence the second look. */
static bool mark(mc_queue *queue)
{
    kit_timeline *timeline = &queue->timeline;
    if (kit_queue_capture_id(queue)) return false;
    mc_marker *marker = timeline->marker;
    if (!marker && kit_backend.marker_create(queue->device->context, false, &marker) != MC_OK)
        return false;
    timeline->marker = marker;
    uint64_t epoch = atomic_fetch_add(&timeline->epoch, 1);
    bool recorded =
        kit_backend.marker_record(marker, queue->stream) == MC_OK && !kit_queue_capture_id(queue);
    timeline->marked = recorded ? epoch : 0;
    return recorded;
}

/* Whether the marker is free to be recorded again. */
static bool check_marker(kit_timeline *timeline)
{
    if (timeline->marked <= atomic_load(&timeline->finished)) return true;
    bool finished = false;
    if (kit_backend.marker_query(timeline->marker, &finished) != MC_OK || !finished) return false;
    finish(timeline, timeline->marked);
    return true;
}

void timeline_poll(mc_queue *queue)
{
    if (check_marker(&queue->timeline) && timeline_is_behind(queue) && mark(queue))
        check_marker(&queue->timeline);
}

bool timeline_precede(mc_queue *queue, mc_queue *follower)
{
    return mark(queue) &&
           kit_backend.marker_await(queue->timeline.marker, follower->stream) == MC_OK;
}
