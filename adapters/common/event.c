#include <stdlib.h>

#include "interop.h"
#include "queue.h"

struct mc_event {
    const mc_table *table;
    mc_device *device;
    mc_marker *marker;
    atomic_bool recorded; /* set after the marker's first record, which it publishes */
    atomic_bool captured; /* its latest record went into a graph */
};

static mc_status create(mc_device *device, mc_event **event)
{
    KIT_REQUIRE(event);
    *event = NULL;
    mc_marker *marker;
    KIT_TRY(kit_backend.marker_create(device->context, true, &marker));
    *event = malloc(sizeof **event);
    if (!*event) {
        kit_backend.marker_destroy(marker);
        return kit_fail_host_memory();
    }
    **event = (mc_event){.table = device->table, .device = device, .marker = marker};
    return MC_OK;
}

mc_status kit_event_create(mc_device *device, mc_event **event)
{
    return kit_finish(create(device, event), "mc_event_create");
}

mc_status kit_event_destroy(mc_event *event)
{
    mc_status status = KIT_INSIST(kit_backend.marker_destroy(event->marker));
    free(event);
    return kit_finish(status, "mc_event_destroy");
}

static mc_status record(mc_event *event, mc_queue *queue)
{
    KIT_REQUIRE(queue);
    if (!kit_owns(queue) || queue->device != event->device)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the queue belongs to another device");
    KIT_TRY(kit_backend.marker_record(event->marker, queue->stream));
    event->captured = kit_queue_capture_id(queue) != 0;
    event->recorded = true;
    return MC_OK;
}

mc_status kit_event_record(mc_event *event, mc_queue *queue)
{
    return kit_finish(record(event, queue), "mc_event_record");
}

static bool driver_can_order(mc_queue *queue, const mc_event *event)
{
    if (!kit_owns(event)) return false;
    if (event->device != queue->device && !queue->device->description.shares_markers) return false;
    /* A graph cannot follow work outside it, but the host can wait for that now. */
    return event->captured || !kit_queue_capture_id(queue);
}

static mc_status follow(mc_queue *queue, mc_event *event)
{
    KIT_REQUIRE(event);
    if (!driver_can_order(queue, event)) return kit_table_of(event)->event_wait(event);
    if (event->captured) KIT_TRY(kit_queue_expose(queue)); /* following it joins the capture */
    return kit_backend.marker_await(event->marker, queue->stream);
}

mc_status kit_queue_wait_event(mc_queue *queue, mc_event *event)
{
    return kit_finish(follow(queue, event), "mc_queue_wait_event");
}

/* The driver would refuse too, and spoil the capture. */
static mc_status require_outside_graph(const mc_event *event)
{
    if (!event->captured) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "the event's record was captured into a graph, so only queues can follow it");
}

static mc_status wait_for(mc_event *event)
{
    KIT_TRY(require_outside_graph(event));
    return kit_backend.marker_sync(event->marker);
}

mc_status kit_event_wait(mc_event *event)
{
    return kit_finish(wait_for(event), "mc_event_wait");
}

static mc_status query(mc_event *event, bool *finished)
{
    KIT_REQUIRE(finished);
    KIT_TRY(require_outside_graph(event));
    return kit_backend.marker_query(event->marker, finished);
}

mc_status kit_event_query(mc_event *event, bool *is_finished)
{
    return kit_finish(query(event, is_finished), "mc_event_query");
}

static mc_status measure(mc_event *start, mc_event *end, double *seconds)
{
    KIT_REQUIRE(end);
    KIT_REQUIRE(seconds);
    if (!kit_owns(end) || end->device != start->device)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the events belong to different devices");
    if (!start->recorded || !end->recorded)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%s was never recorded",
                        start->recorded ? "end" : "start");
    KIT_TRY(wait_for(start));
    KIT_TRY(wait_for(end));
    return kit_backend.marker_elapsed(start->marker, end->marker, seconds);
}

mc_status kit_event_elapsed(mc_event *start, mc_event *end, double *seconds)
{
    return kit_finish(measure(start, end, seconds), "mc_event_elapsed");
}
