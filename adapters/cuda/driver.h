/* The CUDA driver, opened at run time. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include <cudaTypedefs.h>

#include "kit.h"

/* Every function that the adapter calls, without its "cu", and the version of its signature.
 * Versions are pinned because later ones take other arguments. Every CUDA 12 driver has them all.
 */
#define DRIVER_FUNCTIONS(X) \
    X(GetErrorName, 6000) \
    X(GetErrorString, 6000) \
    X(Init, 2000) \
    X(DriverGetVersion, 2020) \
    X(DeviceGetCount, 2000) \
    X(DeviceGet, 2000) \
    X(DeviceGetName, 2000) \
    X(DeviceGetUuid, 11040) \
    X(DeviceGetAttribute, 2000) \
    X(DeviceTotalMem, 3020) \
    X(DeviceCanAccessPeer, 4000) \
    X(DevicePrimaryCtxRetain, 7000) \
    X(DevicePrimaryCtxRelease, 11000) \
    X(DevicePrimaryCtxGetState, 7000) \
    X(CtxGetCurrent, 4000) \
    X(CtxPushCurrent, 4000) \
    X(CtxPopCurrent, 4000) \
    X(CtxGetDevice, 2000) \
    X(CtxGetId, 12000) \
    X(CtxEnablePeerAccess, 4000) \
    X(ThreadExchangeStreamCaptureMode, 10010) \
    X(MemGetInfo, 3020) \
    X(MemAlloc, 3020) \
    X(MemAllocManaged, 6000) \
    X(MemFree, 3020) \
    X(MemHostAlloc, 2020) \
    X(MemFreeHost, 2000) \
    X(MemGetAddressRange, 3020) \
    X(MemAdvise, 8000) \
    X(MemPrefetchAsync, 8000) \
    X(PointerGetAttributes, 7000) \
    X(IpcGetMemHandle, 4010) \
    X(IpcOpenMemHandle, 11000) \
    X(IpcCloseMemHandle, 4010) \
    X(MemGetAllocationGranularity, 10020) \
    X(MemAddressReserve, 10020) \
    X(MemAddressFree, 10020) \
    X(MemCreate, 10020) \
    X(MemRelease, 10020) \
    X(MemMap, 10020) \
    X(MemUnmap, 10020) \
    X(MemSetAccess, 10020) \
    X(MemcpyAsync, 4000) \
    X(Memcpy2DAsync, 3020) \
    X(MemcpyPeerAsync, 4000) \
    X(MemsetD8Async, 3020) \
    X(MemsetD16Async, 3020) \
    X(MemsetD32Async, 3020) \
    X(StreamCreate, 2000) \
    X(StreamDestroy, 4000) \
    X(StreamSynchronize, 2000) \
    X(StreamGetCtx, 9020) \
    X(StreamGetId, 12000) \
    X(StreamWaitEvent, 3020) \
    X(StreamGetCaptureInfo, 11030) \
    X(UserObjectCreate, 11030) \
    X(UserObjectRelease, 11030) \
    X(GraphRetainUserObject, 11030) \
    X(EventCreate, 2000) \
    X(EventDestroy, 4000) \
    X(EventRecord, 2000) \
    X(EventQuery, 2000) \
    X(EventSynchronize, 2000) \
    X(EventElapsedTime, 2000) \
    X(ModuleLoadData, 2000) \
    X(ModuleUnload, 2000) \
    X(ModuleGetFunction, 2000) \
    X(FuncGetAttribute, 2020) \
    X(LaunchKernel, 4000)

#define DRIVER_FIELD(name, version) PFN_cu##name##_v##version name;

typedef struct {
    DRIVER_FUNCTIONS(DRIVER_FIELD)
} driver_functions;

/* Filled by driver_open, and constant from then on. */
extern driver_functions cu;

/* Opens and initialises the driver. Only discovery calls it. */
mc_status driver_open(void);

/* The newest CUDA release that the driver runs, such as 13. */
int driver_major_version(void);

/* Fails in a forked child, where a driver call could wait for a thread that is not there. Every
 * slot starts with this, before it takes a lock. */
mc_status driver_require_parent(void);

static inline CUdeviceptr device_address(const void *ptr)
{
    return (CUdeviceptr)(uintptr_t)ptr;
}

static inline void *device_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

#endif
