// cuGetProcAddress: a name and a version give the latest signature that is no newer.
#include <cstring>

#include "driver/context.h"

namespace
{
struct Symbol {
    const char *name;
    int version;
    void *address;
};

// The cast checks each function against the toolkit's type for that version. An absent version is
// listed so that asking for it never gives an earlier one, which takes other arguments.
// clang-format off
#define ENTRY(name, version, type, function) \
    {name, version, reinterpret_cast<void *>(static_cast<type>(function))}
#define SYMBOL(name, version) ENTRY("cu" #name, version, PFN_cu##name##_v##version, cu##name)
#define VERSION(name, version, suffix) \
    ENTRY("cu" #name, version, PFN_cu##name##_v##version, cu##name##suffix)
#define ABSENT(name, version) {"cu" #name, version, nullptr}
// clang-format on

// A name's versions are in rising order.
const Symbol SYMBOLS[] = {
    VERSION(CtxCreate, 3020, _v2),
    ABSENT(CtxCreate, 11040),
    VERSION(CtxCreate, 12050, _v4),
    SYMBOL(CtxDestroy, 4000),
    SYMBOL(CtxEnablePeerAccess, 4000),
    SYMBOL(CtxGetCurrent, 4000),
    SYMBOL(CtxGetDevice, 2000),
    VERSION(CtxGetDevice, 13000, _v2),
    SYMBOL(CtxGetId, 12000),
    SYMBOL(CtxPopCurrent, 4000),
    SYMBOL(CtxPushCurrent, 4000),
    SYMBOL(CtxSetCurrent, 4000),
    SYMBOL(CtxSetLimit, 3010),
    SYMBOL(CtxSynchronize, 2000),
    VERSION(CtxSynchronize, 13000, _v2),
    SYMBOL(DeviceCanAccessPeer, 4000),
    SYMBOL(DeviceGet, 2000),
    SYMBOL(DeviceGetAttribute, 2000),
    SYMBOL(DeviceGetCount, 2000),
    SYMBOL(DeviceGetName, 2000),
    SYMBOL(DeviceGetUuid, 11040),
    SYMBOL(DevicePrimaryCtxGetState, 7000),
    SYMBOL(DevicePrimaryCtxRelease, 11000),
    SYMBOL(DevicePrimaryCtxRetain, 7000),
    SYMBOL(DeviceTotalMem, 3020),
    SYMBOL(DriverGetVersion, 2020),
    SYMBOL(EventCreate, 2000),
    SYMBOL(EventDestroy, 4000),
    SYMBOL(EventElapsedTime, 2000),
    VERSION(EventElapsedTime, 12080, _v2),
    SYMBOL(EventQuery, 2000),
    SYMBOL(EventRecord, 2000),
    SYMBOL(EventSynchronize, 2000),
    SYMBOL(FuncGetAttribute, 2020),
    SYMBOL(GetErrorName, 6000),
    SYMBOL(GetErrorString, 6000),
    SYMBOL(GetProcAddress, 12000),
    SYMBOL(GraphDestroy, 10000),
    SYMBOL(GraphExecDestroy, 10000),
    SYMBOL(GraphInstantiateWithFlags, 11040),
    SYMBOL(GraphLaunch, 10000),
    SYMBOL(GraphRetainUserObject, 11030),
    SYMBOL(Init, 2000),
    SYMBOL(IpcCloseMemHandle, 4010),
    SYMBOL(IpcGetMemHandle, 4010),
    SYMBOL(IpcOpenMemHandle, 11000),
    SYMBOL(LaunchHostFunc, 10000),
    SYMBOL(LaunchKernel, 4000),
    SYMBOL(MemAddressFree, 10020),
    SYMBOL(MemAddressReserve, 10020),
    SYMBOL(MemAdvise, 8000),
    VERSION(MemAdvise, 12020, _v2),
    SYMBOL(MemAlloc, 3020),
    SYMBOL(MemAllocManaged, 6000),
    SYMBOL(MemCreate, 10020),
    SYMBOL(MemFree, 3020),
    SYMBOL(MemFreeHost, 2000),
    SYMBOL(MemGetAddressRange, 3020),
    SYMBOL(MemGetAllocationGranularity, 10020),
    SYMBOL(MemGetInfo, 3020),
    SYMBOL(MemHostAlloc, 2020),
    SYMBOL(MemMap, 10020),
    SYMBOL(MemPrefetchAsync, 8000),
    VERSION(MemPrefetchAsync, 12020, _v2),
    SYMBOL(MemRelease, 10020),
    SYMBOL(MemSetAccess, 10020),
    SYMBOL(MemUnmap, 10020),
    SYMBOL(Memcpy2DAsync, 3020),
    SYMBOL(MemcpyAsync, 4000),
    SYMBOL(MemcpyPeerAsync, 4000),
    SYMBOL(MemsetD16Async, 3020),
    SYMBOL(MemsetD32Async, 3020),
    SYMBOL(MemsetD8Async, 3020),
    SYMBOL(ModuleGetFunction, 2000),
    SYMBOL(ModuleLoadData, 2000),
    SYMBOL(ModuleUnload, 2000),
    SYMBOL(PointerGetAttribute, 4000),
    SYMBOL(PointerGetAttributes, 7000),
    SYMBOL(StreamBeginCapture, 10010),
    SYMBOL(StreamCreate, 2000),
    SYMBOL(StreamDestroy, 4000),
    SYMBOL(StreamEndCapture, 10000),
    VERSION(StreamGetCaptureInfo, 11030, _v2),
    ABSENT(StreamGetCaptureInfo, 12030),
    SYMBOL(StreamGetId, 12000),
    SYMBOL(StreamGetCtx, 9020),
    ABSENT(StreamGetCtx, 12050),
    SYMBOL(StreamIsCapturing, 10000),
    SYMBOL(StreamQuery, 2000),
    SYMBOL(StreamSynchronize, 2000),
    SYMBOL(StreamWaitEvent, 3020),
    SYMBOL(ThreadExchangeStreamCaptureMode, 10010),
    SYMBOL(UserObjectCreate, 11030),
    SYMBOL(UserObjectRelease, 11030),
};
} // namespace

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status)
{
    REQUIRE(name && address && version <= driver_version(), INVALID_VALUE);
    REQUIRE(flags <= CU_GET_PROC_ADDRESS_LEGACY_STREAM, NOT_SUPPORTED);
    *address = nullptr;
    auto outcome = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    for (const Symbol &symbol : SYMBOLS) {
        if (strcmp(symbol.name, name) != 0) continue;
        outcome = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        if (symbol.version <= version) *address = symbol.address;
    }
    if (status) *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS : outcome;
    return CUDA_SUCCESS; // also when nothing was found
}
