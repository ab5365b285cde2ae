/* Just enough of the CUDA runtime, over the simulated driver, for the real PyTorch to allocate,
 * copy and switch streams. It is preloaded. No kernel of PyTorch can run. */
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <cuda.h>
#include <string.h>

static _Thread_local int current;

cudaError_t cudaSetDevice(int device)
{
    CUcontext context;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, current = device);
    return (cudaError_t)cuCtxSetCurrent(context);
}

#define FORWARD(call) (cudaSetDevice(current), (cudaError_t)(call))

cudaError_t cudaGetDevice(int *device)
{
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return FORWARD(cuDeviceGetCount(count));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){.major = 9, .warpSize = 32, .multiProcessorCount = 1};
    return FORWARD(cuDeviceTotalMem(&prop->totalGlobalMem, device));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    *leastPriority = 0;
    *greatestPriority = -1;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    (void)priority;
    return FORWARD(cuStreamCreate(pStream, flags));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return FORWARD(cuStreamSynchronize(stream));
}

cudaError_t cudaDeviceSynchronize(void)
{
    return FORWARD(cuCtxSynchronize());
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    return FORWARD(cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)pCaptureStatus));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)kind;
    return FORWARD(cuMemcpyAsync((CUdeviceptr)dst, (CUdeviceptr)src, count, stream));
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    return FORWARD(cuMemGetInfo(free, total));
}

/* Nothing is captured in these tests, and the other results hold only in a capture. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
                                     const cudaGraphEdgeData **edgeData_out,
                                     size_t *numDependencies_out)
{
    return cudaStreamIsCapturing(stream, captureStatus_out);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    return FORWARD(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}
