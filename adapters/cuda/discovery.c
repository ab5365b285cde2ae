/* Lists the GPUs, with calls that need no context. */
#include <stdlib.h>
#include <string.h>

#include "mapping.h"

static CUresult attribute_failure; /* the latest, for the GPU that is being examined */

/* An attribute that this driver does not know is a feature that it does not have. */
static int attribute(const gpu_facts *gpu, CUdevice_attribute which)
{
    int value;
    CUresult result = cu.DeviceGetAttribute(&value, which, gpu->device);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_INVALID_VALUE) attribute_failure = result;
    return result == CUDA_SUCCESS ? value : 0;
}

#define ATTRIBUTE(gpu, name) attribute(gpu, CU_DEVICE_ATTRIBUTE_##name)

static mc_status learn_facts(gpu_facts *gpu)
{
    KIT_TRY(CU(DeviceGet, &gpu->device, gpu->ordinal));
    KIT_TRY(CU(DeviceTotalMem, &gpu->total_bytes, gpu->device));
    if (ATTRIBUTE(gpu, COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        return kit_fail(MC_ERROR_NO_DEVICE, "its compute mode prohibits contexts");
    if (!ATTRIBUTE(gpu, UNIFIED_ADDRESSING))
        return kit_fail(MC_ERROR_NO_DEVICE, "it has no unified addressing");

    gpu->architecture =
        10 * ATTRIBUTE(gpu, COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(gpu, COMPUTE_CAPABILITY_MINOR);
    gpu->max_pitch = (size_t)ATTRIBUTE(gpu, MAX_PITCH);
    gpu->integrated = ATTRIBUTE(gpu, INTEGRATED);
    gpu->maps_host_memory = ATTRIBUTE(gpu, CAN_MAP_HOST_MEMORY);
    gpu->manages_memory =
        ATTRIBUTE(gpu, MANAGED_MEMORY) && ATTRIBUTE(gpu, CONCURRENT_MANAGED_ACCESS);
    gpu->reads_pageable_memory = ATTRIBUTE(gpu, PAGEABLE_MEMORY_ACCESS);
    gpu->shares_memory = ATTRIBUTE(gpu, IPC_EVENT_SUPPORTED);
    /* cuMemCreate fails where RDMA is asked for in vain, as on GeForce, so both must agree. */
    gpu->maps_for_rdma = ATTRIBUTE(gpu, GPU_DIRECT_RDMA_SUPPORTED) &&
                         ATTRIBUTE(gpu, GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED);
    if (ATTRIBUTE(gpu, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED))
        gpu->page_bytes = mapping_page_bytes(gpu);
    return MC_OK;
}

static mc_status describe(const gpu_facts *gpu, mc_device_description *description)
{
    *description = (mc_device_description){
        .type = MC_DEVICE_GPU,
        .ordinal = (uint32_t)gpu->ordinal,
        .compute_units = (uint32_t)ATTRIBUTE(gpu, MULTIPROCESSOR_COUNT),
        .warp_size = (uint32_t)ATTRIBUTE(gpu, WARP_SIZE),
        .max_group_size = (uint32_t)ATTRIBUTE(gpu, MAX_THREADS_PER_BLOCK),
        .max_groups = (uint64_t)ATTRIBUTE(gpu, MAX_GRID_DIM_X),
        .total_bytes = gpu->total_bytes,
        .max_allocation_bytes = gpu->total_bytes,
        .page_bytes = gpu->page_bytes,
        .shares_markers = true,
    };
    KIT_TRY(driver_status(attribute_failure, "cuDeviceGetAttribute", TO_WORK));
    CUuuid uuid;
    KIT_TRY(CU(DeviceGetUuid, &uuid, gpu->device));
    memcpy(description->uuid, uuid.bytes, sizeof description->uuid);
    return CU(DeviceGetName, description->name, (int)sizeof description->name - 1, gpu->device);
}

static mc_status add_gpu(const mc_discovery *discovery, gpu_facts *gpu)
{
    mc_device_description description;
    attribute_failure = CUDA_SUCCESS;
    if (learn_facts(gpu) != MC_OK || describe(gpu, &description) != MC_OK) {
        discovery->note("CUDA device %d cannot be used: %s", gpu->ordinal, kit_cause());
        return MC_OK;
    }
    if (!gpu->primary) KIT_TRY(context_create(gpu, NULL, &gpu->primary));
    return discovery->add_device(gpu->primary, &description);
}

mc_status cuda_discover(const mc_discovery *discovery)
{
    static gpu_facts *gpus; /* a discovery that is repeated goes on with these */
    int count = 0;
    if (driver_open() != MC_OK || CU(DeviceGetCount, &count) != MC_OK) {
        discovery->note("%s", kit_cause());
        return MC_OK;
    }
    if (count == 0) {
        discovery->note("the NVIDIA driver reports no GPU");
        return MC_OK;
    }

    if (!gpus) gpus = calloc((size_t)count, sizeof *gpus);
    if (!gpus) return kit_fail_host_memory();
    for (int ordinal = 0; ordinal < count; ordinal++) {
        gpus[ordinal].ordinal = ordinal;
        KIT_TRY(add_gpu(discovery, &gpus[ordinal]));
    }
    return MC_OK;
}
