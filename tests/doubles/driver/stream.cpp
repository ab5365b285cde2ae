#include "driver/stream.h"

#include "driver/capture.h"

namespace
{
bool is_special(CUstream handle)
{
    return !handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

// Where a wait for the stream ends. The legacy stream's covers the blocking streams too.
CUresult find_end(CUstream handle, Point &end)
{
    FIND_STREAM(stream, handle);
    if (stream->capture) return invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    TRY(check_unsafe_call());
    if (stream->is_legacy() && !busy_streams().empty()) TRY(submit(*stream, {}));
    end = stream->end();
    return check_legacy_use(*stream);
}

CUresult run_host_function(Stream &stream, CUhostFn function, void *data)
{
    if (stream.host_function == Stream::none) {
        stream.host_function = Stream::running;
        call_back(function, data, [&stream] { stream.host_function = Stream::returned; });
    }
    REQUIRE(stream.host_function == Stream::returned, NOT_READY);
    stream.host_function = Stream::none;
    return CUDA_SUCCESS;
}
} // namespace

CUresult find_stream(CUstream handle, std::shared_ptr<Stream> &stream)
{
    if (!is_special(handle)) {
        TRY(Handles<Stream>::find(handle, stream));
        return check_context(stream->context);
    }
    Context *context = current_context();
    TRY(check_context(context));
    auto &special = handle == CU_STREAM_PER_THREAD ? context->thread_streams[this_thread()]
                                                   : context->legacy_stream;
    if (!special) special = std::make_shared<Stream>(context, true);
    stream = special;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags)
{
    ENTER(context);
    REQUIRE(flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    return Handles<Stream>::add(handle, std::make_shared<Stream>(current_context(), flags == 0));
}

CUresult cuStreamDestroy(CUstream handle)
{
    ENTER(context);
    FIND_STREAM(stream, handle);
    if (stream->capture) invalidate(*stream->capture, CUDA_SUCCESS);
    return Handles<Stream>::remove(handle);
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *context)
{
    ENTER(initialisation);
    FIND_STREAM(stream, handle);
    return answer(context, stream->context);
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id)
{
    static unsigned long long last_id;
    ENTER(context);
    FIND_STREAM(stream, handle);
    if (stream->capture) return invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    if (!stream->id) stream->id = ++last_id;
    return answer(id, stream->id);
}

CUresult cuStreamSynchronize(CUstream handle)
{
    ENTER(context);
    Point end;
    TRY(find_end(handle, end));
    return wait_for(lock, end);
}

CUresult cuStreamQuery(CUstream handle)
{
    ENTER(context);
    Point end;
    TRY(find_end(handle, end));
    return query(end);
}

// The caller may wait for the function without the driver's knowledge, so it cannot start late.
CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data)
{
    ENTER(context);
    FIND_STREAM(stream, handle);
    REQUIRE(function, INVALID_VALUE);
    TRY(submit(*stream, [=](Stream &runner) { return run_host_function(runner, function, data); }));
    if (!stream->capture) advance(stream->end());
    return CUDA_SUCCESS;
}
