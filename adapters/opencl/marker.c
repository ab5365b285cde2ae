/* Markers. An OpenCL event stands for one command, so each record replaces the marker's event. */
#include "opencl.h"

#include <stdlib.h>

struct mc_marker {
    mc_context *context;
    pthread_mutex_t lock;
    cl_event event; /* NULL until the first record */
};

/* Every marker can be timed, if the queue that records it keeps times. */
mc_status opencl_marker_create(mc_context *context, bool timed, mc_marker **marker)
{
    (void)timed;
    KIT_TRY(opencl_require_driver(context));
    *marker = calloc(1, sizeof **marker);
    if (!*marker) return kit_fail_host_memory();
    (*marker)->context = context;
    pthread_mutex_init(&(*marker)->lock, NULL);
    return MC_OK;
}

mc_status opencl_marker_destroy(mc_marker *marker)
{
    KIT_TRY(opencl_require_driver(marker->context));
    if (marker->event) clReleaseEvent(marker->event);
    pthread_mutex_destroy(&marker->lock);
    free(marker);
    return MC_OK;
}

/* The flush comes first, so that no other thread can wait for an event that is held back. */
mc_status opencl_marker_record(mc_marker *marker, mc_stream *stream)
{
    cl_event event;
    KIT_TRY(opencl_require_working(marker->context));
    KIT_TRY(OPENCL_QUEUE(stream, clEnqueueMarkerWithWaitList, 0, NULL, &event));
    mc_status status = opencl_flush(stream);
    cl_event unused = event;
    if (status == MC_OK) {
        pthread_mutex_lock(&marker->lock);
        unused = marker->event;
        marker->event = event;
        pthread_mutex_unlock(&marker->lock);
    }
    if (unused) clReleaseEvent(unused);
    return status;
}

typedef mc_status event_action(mc_context *context, cl_event event, void *data);

/* Acts on the latest record, if there is one. A reference of its own lets the action wait while
 * another thread records the marker again. */
static mc_status with_event(mc_marker *marker, event_action *act, void *data)
{
    KIT_TRY(opencl_require_working(marker->context));
    pthread_mutex_lock(&marker->lock);
    cl_event event = marker->event;
    mc_status status = event ? OPENCL_CALL(clRetainEvent, event) : MC_OK;
    pthread_mutex_unlock(&marker->lock);
    if (!event || status != MC_OK) return status;
    status = act(marker->context, event, data);
    clReleaseEvent(event);
    return status;
}

static mc_status hold_queue(mc_context *context, cl_event event, void *stream)
{
    (void)context;
    return OPENCL_QUEUE((mc_stream *)stream, clEnqueueBarrierWithWaitList, 1, &event, NULL);
}

mc_status opencl_marker_await(mc_marker *marker, mc_stream *stream)
{
    return with_event(marker, hold_queue, stream);
}

static mc_status wait_for(mc_context *context, cl_event event, void *unused)
{
    (void)unused;
    return opencl_check_wait(context, clWaitForEvents(1, &event), "clWaitForEvents");
}

mc_status opencl_marker_sync(mc_marker *marker)
{
    return with_event(marker, wait_for, NULL);
}

/* Seeing CL_COMPLETE does not make the work's writes visible to the host. A wait does. */
static mc_status ask(mc_context *context, cl_event event, void *finished)
{
    cl_int state;
    KIT_TRY(OPENCL_CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                        &state, NULL));
    *(bool *)finished = state <= CL_COMPLETE;
    return state <= CL_COMPLETE ? wait_for(context, event, NULL) : MC_OK;
}

mc_status opencl_marker_query(mc_marker *marker, bool *finished)
{
    *finished = true;
    return with_event(marker, ask, finished);
}

static mc_status read_clock(mc_context *context, cl_event event, void *nanoseconds)
{
    KIT_TRY(wait_for(context, event, NULL));
    cl_int code = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                          nanoseconds, NULL);
    if (code != CL_PROFILING_INFO_NOT_AVAILABLE)
        return opencl_check(code, "clGetEventProfilingInfo");
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "the event was recorded on a queue created without CL_QUEUE_PROFILING_ENABLE");
}

mc_status opencl_marker_elapsed(mc_marker *start, mc_marker *end, double *seconds)
{
    cl_ulong from = 0, to = 0;
    KIT_TRY(with_event(start, read_clock, &from));
    KIT_TRY(with_event(end, read_clock, &to));
    *seconds = (double)(int64_t)(to - from) * 1e-9;
    return MC_OK;
}
