#include "stream.h"

#include <stdlib.h>

uint64_t stream_this_thread(void)
{
    static _Atomic uint64_t threads_seen; /* a counter only: it orders nothing */
    static _Thread_local uint64_t number;
    if (!number) number = atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed) + 1;
    return number;
}

/* Only its own thread can name a per-thread stream. For the others the legacy stream stands in:
 * work there follows the earlier work of every per-thread stream, and precedes the later. */
CUstream stream_handle(const mc_stream *stream)
{
    if (stream_is_visited(stream)) return stream->guest;
    if (stream->handle == CU_STREAM_PER_THREAD && stream->thread != stream_this_thread())
        return CU_STREAM_LEGACY;
    return stream->handle;
}

static mc_status new_stream(mc_context *context, CUstream handle, bool owned, mc_stream **stream)
{
    CUevent published;
    KIT_TRY(CU(EventCreate, &published, CU_EVENT_DISABLE_TIMING));
    *stream = malloc(sizeof **stream);
    if (!*stream) {
        cu.EventDestroy(published);
        return kit_fail_host_memory();
    }
    **stream = (mc_stream){.context = context,
                           .handle = handle,
                           .thread = stream_this_thread(),
                           .owned = owned,
                           .published = published};
    atomic_init(&(*stream)->exposed, !owned);
    return MC_OK;
}

mc_status cuda_stream_create(mc_context *context, mc_stream **stream)
{
    ENTER(context, TO_WORK);
    CUstream handle;
    KIT_TRY(CU(StreamCreate, &handle, CU_STREAM_NON_BLOCKING));
    mc_status status = new_stream(context, handle, true, stream);
    if (status != MC_OK) cu.StreamDestroy(handle);
    return status;
}

/* The default streams belong to whichever context is current, and in every slot that is ours. */
mc_status stream_check_context(mc_context *context, CUstream handle)
{
    if (handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) return MC_OK;
    CUcontext ours;
    CUcontext its;
    KIT_TRY(context_handle(context, &ours));
    KIT_TRY(CU(StreamGetCtx, handle, &its));
    if (its == ours) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "the stream belongs to another context; use that context's device, "
                    "from mc_device_find or mc_device_wrap");
}

mc_status cuda_stream_wrap(mc_context *context, void *native, mc_stream **stream)
{
    ENTER(context, TO_WORK);
    CUstream handle = native ? native : CU_STREAM_LEGACY;
    KIT_TRY(stream_check_context(context, handle));
    return new_stream(context, handle, false, stream);
}

static mc_status expose(mc_stream *stream)
{
    ENTER(stream->context, TO_RELEASE);
    if (atomic_exchange(&stream->exposed, true)) return MC_OK;
    return KIT_INSIST(stream_publish_work(stream));
}

mc_status cuda_stream_native(mc_stream *stream, void **native)
{
    if (!stream->exposed) KIT_TRY(expose(stream));
    *native = stream_handle(stream);
    return MC_OK;
}

/* After a failure, another call destroys what is left. */
static mc_status destroy_handles(mc_stream *stream)
{
    ENTER(stream->context, TO_RELEASE);
    if (stream->published) KIT_TRY(CU_FOR(TO_RELEASE, EventDestroy, stream->published));
    stream->published = NULL;
    return stream->owned ? CU_FOR(TO_RELEASE, StreamDestroy, stream->handle) : MC_OK;
}

mc_status cuda_stream_destroy(mc_stream *stream)
{
    KIT_TRY(destroy_handles(stream));
    free(stream);
    return MC_OK;
}

mc_status cuda_stream_sync(mc_stream *stream)
{
    ENTER_STREAM(stream, TO_WAIT, view);
    if (view.captured)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the stream cannot be waited for while it is captured into a graph");
    return CU_FOR(TO_WAIT, StreamSynchronize, view.handle);
}
