/* What became of queued work. Waits may succeed after a kernel was aborted: only the kernel's own
 * event has to tell. So each stream keeps its launches until their outcome has been seen. */
#include "opencl.h"

#include <sched.h>
#include <stdlib.h>

#include "clock.h"

#define POLLING_NANOSECONDS 50000
#define POLL_GAP_NANOSECONDS 2000 /* a query takes locks that the driver's threads need */

static void drop_oldest_launch(mc_stream *stream)
{
    opencl_launch *launch = STAILQ_FIRST(&stream->launches);
    STAILQ_REMOVE_HEAD(&stream->launches, link);
    clReleaseEvent(launch->event);
    free(launch);
    stream->context->launch_count--;
}

/* Under the stream's lock. Gives the oldest launch that is known to be unfinished, or NULL. */
static opencl_launch *collect_launches(mc_stream *stream)
{
    for (opencl_launch *launch; (launch = STAILQ_FIRST(&stream->launches));) {
        cl_int state;
        cl_int code = clGetEventInfo(launch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                     &state, NULL);
        if (code != CL_SUCCESS) return NULL;
        if (state > CL_COMPLETE) return launch;
        if (state < 0) stream->context->fault = state;
        drop_oldest_launch(stream);
    }
    return NULL;
}

void opencl_watch_stream(mc_stream *stream)
{
    mc_context *context = stream->context;
    pthread_mutex_init(&stream->lock, NULL);
    STAILQ_INIT(&stream->launches);
    cpu_set_t cpus;
    stream->may_poll = sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1;
    pthread_mutex_lock(&context->streams_lock);
    LIST_INSERT_HEAD(&context->streams, stream, link);
    pthread_mutex_unlock(&context->streams_lock);
}

void opencl_forget_stream(mc_stream *stream)
{
    pthread_mutex_lock(&stream->context->streams_lock);
    LIST_REMOVE(stream, link);
    pthread_mutex_unlock(&stream->context->streams_lock);
    while (!STAILQ_EMPTY(&stream->launches))
        drop_oldest_launch(stream);
    pthread_mutex_destroy(&stream->lock);
}

void opencl_track_launch(mc_stream *stream, opencl_launch *launch)
{
    pthread_mutex_lock(&stream->lock);
    collect_launches(stream);
    STAILQ_INSERT_TAIL(&stream->launches, launch, link);
    stream->context->launch_count++;
    pthread_mutex_unlock(&stream->lock);
}

static bool runs_one_group(mc_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    const opencl_launch *oldest = collect_launches(stream);
    bool answer = oldest && oldest->is_one_group;
    pthread_mutex_unlock(&stream->lock);
    return answer;
}

void opencl_poll_launches(mc_stream *stream)
{
    if (!stream->may_poll) return;
    int64_t now = kit_nanoseconds(), end = now + POLLING_NANOSECONDS;
    while (now < end && runs_one_group(stream))
        for (int64_t next = now + POLL_GAP_NANOSECONDS; now < next;)
            now = kit_nanoseconds();
}

/* Collects every stream's launches. Gives a reference to an unfinished one that was queued before
 * the context's memory had this version, or NULL. */
static cl_event collect_all(mc_context *context, uint64_t memory_version)
{
    cl_event unfinished = NULL;
    mc_stream *stream;
    pthread_mutex_lock(&context->streams_lock);
    LIST_FOREACH (stream, &context->streams, link) {
        pthread_mutex_lock(&stream->lock);
        const opencl_launch *oldest = collect_launches(stream);
        if (!unfinished && oldest && oldest->memory_version < memory_version &&
            clRetainEvent(oldest->event) == CL_SUCCESS)
            unfinished = oldest->event;
        pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&context->streams_lock);
    return unfinished;
}

void opencl_await_launches(mc_context *context, uint64_t memory_version)
{
    for (cl_event event; !context->fault && (event = collect_all(context, memory_version));) {
        (void)opencl_check_work(context, clWaitForEvents(1, &event), "clWaitForEvents");
        clReleaseEvent(event);
    }
}

mc_status opencl_check_wait(mc_context *context, cl_int code, const char *call)
{
    KIT_TRY(opencl_check_work(context, code, call));
    if (context->launch_count) collect_all(context, 0);
    return opencl_require_working(context);
}

/* After a kernel's fault, drivers refuse new commands with codes that otherwise mean exhaustion or
 * a bad argument. The stream holds a reference to its queue, so only a fault makes that invalid. */
mc_status opencl_check_queued(mc_stream *stream, cl_int code, const char *call)
{
    if (code == CL_SUCCESS) return MC_OK;
    if (code == CL_INVALID_COMMAND_QUEUE) return opencl_check_work(stream->context, code, call);
    KIT_TRY(opencl_check_wait(stream->context, CL_SUCCESS, call));
    return opencl_check(code, call);
}
