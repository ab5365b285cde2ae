#include <chrono>

#include "driver/capture.h"
#include "driver/stream.h"

using Time = std::chrono::steady_clock::time_point;

struct Event {
    Context *context;
    bool timed;

    // The latest record is either a point with its time, or a place in a capture.
    Point point = {};
    std::shared_ptr<Time> time = {};
    std::shared_ptr<Capture> capture = {};
    Clock clock = {};
};

namespace
{
// The point is a copy, since the event may be recorded again during a wait.
CUresult find_point(CUevent handle, Point &point)
{
    FIND(Event, event, handle);
    TRY(check_context(event->context));
    if (event->capture) return invalidate(*event->capture, CUDA_ERROR_CAPTURED_EVENT);
    point = event->point;
    return check_unsafe_call();
}
} // namespace

CUresult cuEventCreate(CUevent *handle, unsigned flags)
{
    ENTER(context);
    REQUIRE(flags < CU_EVENT_INTERPROCESS, INVALID_VALUE);
    bool timed = !(flags & CU_EVENT_DISABLE_TIMING);
    return Handles<Event>::add(handle, std::make_shared<Event>(Event{current_context(), timed}));
}

CUresult cuEventDestroy(CUevent handle)
{
    ENTER(context);
    return Handles<Event>::remove(handle);
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle)
{
    ENTER(context);
    FIND(Event, event, handle);
    FIND_STREAM(stream, stream_handle);
    REQUIRE(event->context == stream->context, INVALID_HANDLE);
    if (stream->capture) {
        REQUIRE(!stream->capture->invalid, STREAM_CAPTURE_INVALIDATED);
        *event = {event->context, event->timed, {}, {}, stream->capture, stream->clock};
        return CUDA_SUCCESS;
    }
    auto time = std::make_shared<Time>();
    TRY(submit(*stream, [time](Stream &) { return answer(time.get(), Time::clock::now()); }));
    *event = {event->context, event->timed, stream->end(), time};
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle)
{
    ENTER(initialisation);
    Point point;
    TRY(find_point(handle, point));
    return query(point);
}

CUresult cuEventSynchronize(CUevent handle)
{
    ENTER(initialisation);
    Point point;
    TRY(find_point(handle, point));
    return wait_for(lock, point);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start_handle, CUevent end_handle)
{
    ENTER(context);
    FIND(Event, start, start_handle);
    FIND(Event, end, end_handle);
    for (const Event *event : {start.get(), end.get()})
        REQUIRE(event->timed && event->time && event->context == start->context, INVALID_HANDLE);
    REQUIRE(is_reached(start->point) && is_reached(end->point), NOT_READY);
    std::chrono::duration<float, std::milli> elapsed = *end->time - *start->time;
    return answer(milliseconds, elapsed.count());
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    return cuEventElapsedTime(milliseconds, start, end);
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags)
{
    ENTER(context);
    FIND_STREAM(stream, stream_handle);
    FIND(Event, event, handle);
    REQUIRE(flags == 0, INVALID_VALUE);
    if (event->capture) return join_capture(*stream, event->capture, event->clock);
    if (!event->point.stream) return CUDA_SUCCESS;
    if (stream->capture) return invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    return submit(*stream, {}, {event->point});
}
