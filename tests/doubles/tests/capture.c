#include "support.h"

SUITE(capture);

static CUresult end_capture(CUstream origin)
{
    CUgraph graph = NULL;
    return cuStreamEndCapture(origin, &graph);
}

static void set_flag(void *flag)
{
    *(uint32_t *)flag = 1;
}

Test(capture, a_graph_replays_and_keeps_its_user_objects)
{
    uint32_t *word = pinned_words(1), released = 0;
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    CUuserObject object = NULL;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemsetD32Async((CUdeviceptr)word, 5, 1, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuUserObjectCreate(&object, &released, set_flag, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphDestroy(graph));
    mc_doubles_drain();
    cr_assert(*word == 0 && !released);

    OK(cuGraphLaunch(executable, stream));
    OK(cuGraphExecDestroy(executable));
    cr_assert_not(released);
    mc_doubles_drain();
    cr_assert(*word == 5 && released);
}

Test(capture, unsafe_calls_spoil_it_unless_the_thread_is_relaxed)
{
    CUdeviceptr address = 0;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuThreadExchangeStreamCaptureMode(&mode));
    OK(cuMemAlloc(&address, 4));
    OK(cuThreadExchangeStreamCaptureMode(&mode));
    OK(cuMemsetD32Async(address, 1, 1, stream));
    GIVES(cuMemFree(address), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    GIVES(cuMemsetD32Async(address, 1, 1, stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    GIVES(end_capture(stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    OK(cuMemFree(address));
}

#define SPOILS(call, error) \
    do { \
        OK(cuStreamBeginCapture(blocking, CU_STREAM_CAPTURE_MODE_RELAXED)); \
        OK(cuEventRecord(inside, blocking)); \
        GIVES(call, error); \
        GIVES(end_capture(blocking), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED); \
    } while (0)

Test(capture, waits_spoil_it_in_any_mode)
{
    CUstream blocking = new_stream(CU_STREAM_DEFAULT);
    CUevent inside = new_event(), outside = new_event();
    OK(cuEventRecord(outside, stream));
    SPOILS(cuStreamSynchronize(blocking), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    SPOILS(cuCtxSynchronize(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    SPOILS(cuEventQuery(inside), CUDA_ERROR_CAPTURED_EVENT);
    SPOILS(cuEventRecord(outside, CU_STREAM_LEGACY), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    SPOILS(cuStreamWaitEvent(blocking, outside, 0), CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
}

Test(capture, a_stream_that_forks_off_must_rejoin)
{
    CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    CUdeviceptr word = zeroed_words(1);
    for (int rejoin = 0; rejoin < 2; rejoin++) {
        OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        OK(cuEventRecord(event, stream) | cuStreamWaitEvent(other, event, 0));
        OK(cuMemsetD32Async(word, 1, 1, other));
        if (rejoin) OK(cuEventRecord(event, other) | cuStreamWaitEvent(stream, event, 0));
        GIVES(end_capture(stream), rejoin ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
    }
}
