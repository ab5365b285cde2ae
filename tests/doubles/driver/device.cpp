#include <algorithm>
#include <cstdio>

#include "common/protocol.h"
#include "driver/context.h"

int device_count()
{
    static int count = int(std::min<uint64_t>(setting("DEVICES", MAX_DEVICES), MAX_DEVICES));
    return count;
}

CUresult check_device(CUdevice device)
{
    return device >= 0 && device < device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

int architecture(CUdevice device)
{
    return int(setting("ARCH", device == 0 ? 75 : 90));
}

uint64_t device_bytes()
{
    static uint64_t bytes = setting("MEMORY_MIB", 16 * KIB) * MIB;
    return bytes;
}

int driver_version()
{
    return int(setting("DRIVER_VERSION", SIMULATED_VERSION));
}

CUresult cuDriverGetVersion(int *version)
{
    return answer(version, driver_version());
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER(initialisation);
    return answer(count, device_count());
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(initialisation);
    TRY(check_device(ordinal));
    return answer(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    REQUIRE(name && size > 0, INVALID_VALUE);
    snprintf(name, size, "Simulated GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    TRY(answer(uuid, CUuuid{"simulated gpu"}));
    uuid->bytes[15] = char(device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    return answer(bytes, device_bytes());
}

CUresult cuDeviceCanAccessPeer(int *can_access, CUdevice device, CUdevice peer)
{
    ENTER(initialisation);
    TRY(check_device(device));
    TRY(check_device(peer));
    return answer(can_access, device != peer);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return answer(value, architecture(device) / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return answer(value, architecture(device) % 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return answer(value, 4);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return answer(value, 32);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return answer(value, MAX_BLOCK_THREADS);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        return answer(value, INT32_MAX);
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
        return answer(value, CU_COMPUTEMODE_DEFAULT);
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
        return answer(value, setting("VIRTUAL_MEMORY", 1));
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
        return answer(value, setting("CLAIMS_PAGEABLE", 0));
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED:
        return answer(value, device != 0);
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED:
        return answer(value, 1);
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}
