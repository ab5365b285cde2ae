#include "driver/capture.h"

#include <algorithm>

namespace
{
thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::vector<std::shared_ptr<Capture>> &captures()
{
    return forever<std::vector<std::shared_ptr<Capture>>>();
}

template <class Test> CUresult invalidate_where(CUresult error, Test forbids)
{
    CUresult result = CUDA_SUCCESS;
    for (const std::shared_ptr<Capture> &capture : captures())
        if (forbids(*capture)) result = invalidate(*capture, error);
    return result;
}

bool blocks_legacy_stream(const Capture &capture, const Stream &legacy)
{
    return legacy.is_legacy() &&
           std::any_of(capture.streams.begin(), capture.streams.end(), [&](const auto &stream) {
               return stream->blocking && stream->context == legacy.context;
           });
}

void enter(Stream &stream, const std::shared_ptr<Capture> &capture)
{
    stream.capture = capture;
    stream.clock.clear();
    capture->streams.push_back(stream.shared_from_this());
}

CUresult finish(const std::shared_ptr<Capture> &capture)
{
    Clock &joined = capture->streams[0]->clock;
    CUresult result = CUDA_SUCCESS;
    for (const std::shared_ptr<Stream> &stream : capture->streams) {
        if (joined[stream.get()] < stream->clock[stream.get()])
            result = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
        stream->capture = nullptr;
    }
    capture->streams.clear();
    captures().erase(std::find(captures().begin(), captures().end(), capture));
    return capture->invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : result;
}
} // namespace

CUresult invalidate(Capture &capture, CUresult error)
{
    capture.invalid = true;
    return error;
}

CUresult add_to_capture(Stream &stream, Action action)
{
    REQUIRE(!stream.capture->invalid, STREAM_CAPTURE_INVALIDATED);
    FIND(Graph, graph, stream.capture->graph);
    graph->actions.push_back(std::move(action));
    stream.clock[&stream]++;
    return CUDA_SUCCESS;
}

CUresult join_capture(Stream &stream, const std::shared_ptr<Capture> &capture, const Clock &place)
{
    REQUIRE(!capture->streams.empty(), INVALID_VALUE);
    if (stream.is_legacy()) return invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    if (!stream.capture) enter(stream, capture);
    if (stream.capture != capture)
        return invalidate(*stream.capture, invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_MERGE));
    for (auto [other, operations] : place)
        stream.clock[other] = std::max(stream.clock[other], operations);
    return CUDA_SUCCESS;
}

CUresult check_unsafe_call()
{
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
    return invalidate_where(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [](const Capture &capture) {
        if (capture.thread == this_thread()) return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
        return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == capture.mode;
    });
}

CUresult check_legacy_use(const Stream &stream)
{
    return invalidate_where(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, [&](const Capture &capture) {
        return blocks_legacy_stream(capture, stream);
    });
}

CUresult check_context_wait(const Context &context)
{
    return invalidate_where(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [&](const Capture &capture) {
        return capture.streams[0]->context == &context;
    });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    ENTER(initialisation);
    REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    std::swap(*mode, thread_mode);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode)
{
    ENTER(context);
    FIND_STREAM(stream, handle);
    REQUIRE(!stream->is_legacy(), STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->capture, ILLEGAL_STATE);
    static uint64_t last_id;
    Capture capture = {++last_id, this_thread(), mode, nullptr, {}, false};
    Handles<Graph>::add(&capture.graph, std::make_shared<Graph>());
    enter(*stream, captures().emplace_back(std::make_shared<Capture>(capture)));
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph)
{
    ENTER(context);
    FIND_STREAM(stream, handle);
    TRY(answer(graph, nullptr));
    std::shared_ptr<Capture> capture = stream->capture;
    REQUIRE(capture, ILLEGAL_STATE);
    if (capture->streams[0] != stream)
        return invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    REQUIRE(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == this_thread(),
            STREAM_CAPTURE_WRONG_THREAD);
    CUresult result = finish(capture);
    if (result) Handles<Graph>::remove(capture->graph);
    return result ? result : answer(graph, capture->graph);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *node_count)
{
    ENTER(initialisation);
    FIND_STREAM(stream, handle);
    for (const std::shared_ptr<Capture> &capture : captures())
        REQUIRE(!blocks_legacy_stream(*capture, *stream), STREAM_CAPTURE_IMPLICIT);
    if (!stream->capture) return answer(status, CU_STREAM_CAPTURE_STATUS_NONE);
    if (stream->capture->invalid) return answer(status, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
    answer(id, stream->capture->id); // these four are optional
    answer(graph, stream->capture->graph);
    answer(nodes, nullptr);
    answer(node_count, 0);
    return answer(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status)
{
    return cuStreamGetCaptureInfo_v2(handle, status, nullptr, nullptr, nullptr, nullptr);
}
