/* Markers are the driver's events. */
#include <stdlib.h>

#include "stream.h"

struct mc_marker {
    mc_context *context;
    CUevent event;
};

mc_status cuda_marker_create(mc_context *context, bool timed, mc_marker **marker)
{
    ENTER(context, TO_WORK);
    CUevent event;
    KIT_TRY(CU(EventCreate, &event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
    *marker = malloc(sizeof **marker);
    if (!*marker) {
        cu.EventDestroy(event);
        return kit_fail_host_memory();
    }
    **marker = (mc_marker){context, event};
    return MC_OK;
}

static mc_status destroy_event(mc_marker *marker)
{
    ENTER(marker->context, TO_RELEASE);
    return CU_FOR(TO_RELEASE, EventDestroy, marker->event);
}

mc_status cuda_marker_destroy(mc_marker *marker)
{
    KIT_TRY(destroy_event(marker));
    free(marker);
    return MC_OK;
}

mc_status cuda_marker_record(mc_marker *marker, mc_stream *stream)
{
    ENTER_STREAM(stream, TO_WAIT, view);
    return CU_FOR(TO_WAIT, EventRecord, marker->event, view.handle);
}

mc_status cuda_marker_await(mc_marker *marker, mc_stream *stream)
{
    ENTER_STREAM(stream, TO_WAIT, view);
    KIT_TRY(CU_FOR(TO_WAIT, StreamWaitEvent, view.handle, marker->event, CU_EVENT_WAIT_DEFAULT));
    return stream_publish_work(stream);
}

mc_status cuda_marker_sync(mc_marker *marker)
{
    ENTER(marker->context, TO_WAIT);
    return CU_FOR(TO_WAIT, EventSynchronize, marker->event);
}

mc_status cuda_marker_query(mc_marker *marker, bool *finished)
{
    *finished = false;
    __attribute__((cleanup(scope_leave))) context_scope scope =
        scope_enter(marker->context, TO_WAIT);
    KIT_TRY(scope.status);
    CUresult result = scope.entered ? cu.EventQuery(marker->event) : CUDA_SUCCESS;
    if (result == CUDA_ERROR_NOT_READY) return MC_OK;
    KIT_TRY(driver_status(result, "cuEventQuery", TO_WAIT));
    *finished = true;
    return MC_OK;
}

mc_status cuda_marker_elapsed(mc_marker *start, mc_marker *end, double *seconds)
{
    ENTER(start->context, TO_WORK);
    float milliseconds;
    KIT_TRY(CU(EventElapsedTime, &milliseconds, start->event, end->event));
    *seconds = milliseconds * 1e-3;
    return MC_OK;
}
