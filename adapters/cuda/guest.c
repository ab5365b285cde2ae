/* Streams of ours that stand in for a guest: a stream that its owner may destroy at any time
 * between two visits.
 *
 * Only the visiting thread touches the guest. It publishes the guest's work so far in an event, and
 * everybody else uses our own stream, behind that event. */
#include "stream.h"

#define CAPTURE_BIT (1ull << 63)

/* cuStreamGetId would spoil a capture, so the capture's id names the stream meanwhile. */
mc_status cuda_stream_identify(mc_context *context, void *native, uint64_t *id)
{
    *id = MC_LASTING_STREAM;
    if (!native || native == CU_STREAM_LEGACY) return MC_OK;

    WITHIN(scope_enter_lightly(context, TO_RELEASE));
    uint64_t capture;
    KIT_TRY(capture_id_of(native, &capture));
    unsigned long long number = 0;
    if (!capture) KIT_TRY(CU_FOR(TO_RELEASE, StreamGetId, native, &number));
    *id = capture ? capture | CAPTURE_BIT : number + 1;
    return MC_OK;
}

/* Blocks that earlier guests freed are this one's to reuse at once, so it must follow their work.
 * A captured stream cannot wait for work outside its graph; the host does that for it. */
static mc_status welcome(mc_stream *stream, CUstream guest)
{
    ENTER(stream->context, TO_WORK);
    KIT_TRY(stream_check_context(stream->context, guest));
    if (!stream->has_had_guests) return MC_OK;
    uint64_t capture;
    KIT_TRY(capture_id_of(guest, &capture));
    if (capture) return CU(EventSynchronize, stream->published);
    return CU(StreamWaitEvent, guest, stream->published, CU_EVENT_WAIT_DEFAULT);
}

mc_status cuda_stream_enter(mc_stream *stream, void *native, bool is_new)
{
    if (is_new) KIT_TRY(welcome(stream, native));
    stream->guest = native;
    stream->was_hindered = false;
    stream->has_had_guests = true;
    stream->exposed = true;
    stream->visitor = stream_this_thread();
    return MC_OK;
}

static mc_status require_visitor(const mc_stream *stream)
{
    if (stream_is_visited(stream)) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "this thread is not between mc_queue_enter and mc_queue_leave for the queue");
}

/* What is freed during a capture stays the graph's, so there is nothing to publish then. */
mc_status cuda_stream_publish(mc_stream *stream)
{
    KIT_TRY(require_visitor(stream));
    WITHIN(scope_enter_lightly(stream->context, TO_RELEASE));
    return stream_publish_work(stream);
}

mc_status cuda_stream_leave(mc_stream *stream)
{
    KIT_TRY(require_visitor(stream));
    mc_status status = stream->was_hindered ? cuda_stream_publish(stream) : MC_OK;
    stream->visitor = 0;
    return status == MC_OK ? MC_OK : MC_ERROR_DEVICE;
}

mc_status guest_prepare(mc_stream *stream, call_purpose purpose)
{
    if (!stream->has_had_guests || stream_is_visited(stream)) return MC_OK;
    return CU_FOR(purpose, StreamWaitEvent, stream->handle, stream->published,
                  CU_EVENT_WAIT_DEFAULT);
}
