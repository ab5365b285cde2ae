/* Streams that are being captured into a graph. */
#include <stdlib.h>

#include "stream.h"

typedef struct {
    CUstreamCaptureStatus status;
    cuuint64_t id; /* this and the graph are valid only while the status is active */
    CUgraph graph;
    /* The stream is the legacy one, and a stream that synchronises with it is being captured.
     * Asking this much is the only use that leaves that capture valid. */
    bool blocked;
} capture_state;

/* Relaxed, since whoever learns the handle learns it after the flag is set. */
static bool may_be_captured(mc_stream *stream)
{
    return atomic_load_explicit(&stream->exposed, memory_order_relaxed);
}

static mc_status ask_driver(CUstream handle, call_purpose purpose, capture_state *capture)
{
    *capture = (capture_state){.status = CU_STREAM_CAPTURE_STATUS_NONE};
    CUresult result = cu.StreamGetCaptureInfo(handle, &capture->status, &capture->id,
                                              &capture->graph, NULL, NULL);
    if (result == CUDA_SUCCESS) return MC_OK;
    *capture = (capture_state){.status = CU_STREAM_CAPTURE_STATUS_NONE,
                               .blocked = result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
    return capture->blocked ? MC_OK : driver_status(result, "cuStreamGetCaptureInfo", purpose);
}

mc_status stream_look(mc_stream *stream, call_purpose purpose, stream_view *view)
{
    *view = (stream_view){.handle = stream_handle(stream)};
    KIT_TRY(guest_prepare(stream, purpose));
    if (!may_be_captured(stream)) return MC_OK;

    capture_state capture;
    KIT_TRY(ask_driver(view->handle, purpose, &capture));
    if (capture.blocked)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the legacy stream, and another thread's per-thread stream, cannot be used "
                        "while a blocking stream is captured into a graph");
    view->captured = capture.status != CU_STREAM_CAPTURE_STATUS_NONE;
    return MC_OK;
}

mc_status capture_id_of(CUstream handle, uint64_t *id)
{
    *id = 0;
    capture_state capture;
    KIT_TRY(ask_driver(handle, TO_RELEASE, &capture));
    /* The driver does not promise a nonzero id, and gives none for a spoilt capture. */
    if (capture.status == CU_STREAM_CAPTURE_STATUS_ACTIVE) *id = capture.id + 1;
    if (capture.status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) *id = UINT64_MAX;
    return MC_OK;
}

/* Pools ask this on their fast path, and on the way to a free, which must outlive a fault. */
mc_status cuda_stream_capture_id(mc_stream *stream, uint64_t *id)
{
    *id = 0;
    if (!may_be_captured(stream)) return MC_OK;

    WITHIN(scope_enter_lightly(stream->context, TO_RELEASE));
    return capture_id_of(stream_handle(stream), id);
}

static void note_hindrance(mc_stream *stream)
{
    if (stream_is_visited(stream)) stream->was_hindered = true;
}

/* `exposed` is sequentially consistent, so work that races with the exposure is published by one of
 * the two. Only its visitor publishes a stream that has guests, or their work could be dropped.
 *
 * A capture may have begun while the slot waited, or been joined by it, so this asks again. */
mc_status stream_publish_work(mc_stream *stream)
{
    if (!stream->exposed || (stream->has_had_guests && !stream_is_visited(stream))) return MC_OK;
    CUstream handle = stream_handle(stream);
    capture_state capture;
    KIT_TRY(ask_driver(handle, TO_RELEASE, &capture));
    if (capture.blocked || capture.status != CU_STREAM_CAPTURE_STATUS_NONE) {
        note_hindrance(stream);
        return MC_OK;
    }
    if (cu.EventRecord(stream->published, handle) == CUDA_SUCCESS) return MC_OK;
    return CU_FOR(TO_RELEASE, StreamSynchronize, handle); /* finished work needs no event */
}

mc_status cuda_stream_sync_uncaptured(mc_stream *stream)
{
    note_hindrance(stream);
    ENTER(stream->context, TO_WAIT);
    return CU_FOR(TO_WAIT, EventSynchronize, stream->published);
}

/* A user object calls its destructor also when no graph took it, and a failed hold must not call
 * `release`. So the destructor goes through this, which can be disarmed. */
typedef struct {
    mc_release_callback *release;
    void *data;
} graph_hold;

static void CUDA_CB end_hold(void *argument)
{
    graph_hold *hold = argument;
    if (hold->release) hold->release(hold->data);
    free(hold);
}

static mc_status attach_hold(CUgraph graph, graph_hold *hold)
{
    CUuserObject object;
    mc_status status =
        CU(UserObjectCreate, &object, hold, end_hold, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (status != MC_OK) {
        free(hold);
        return status;
    }
    status = CU(GraphRetainUserObject, graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (status != MC_OK) {
        hold->release = NULL;
        cu.UserObjectRelease(object, 1);
    }
    return status;
}

mc_status cuda_stream_capture_hold(mc_stream *stream, mc_release_callback *release, void *data)
{
    ENTER(stream->context, TO_WORK);
    capture_state capture;
    KIT_TRY(ask_driver(stream_handle(stream), TO_WORK, &capture));
    if (capture.status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the stream's capture has ended, or an earlier error spoilt it");

    graph_hold *hold = malloc(sizeof *hold);
    if (!hold) return kit_fail_host_memory();
    *hold = (graph_hold){release, data};
    return attach_hold(capture.graph, hold);
}
