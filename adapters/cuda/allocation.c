/* Plain allocations: device, pinned and managed memory, and sharing with other processes. */
#include "allocation.h"

#include <string.h>
#include <unistd.h>

/* The driver packs allocations into blocks of this size, and an IPC handle opens a whole block. */
#define SHARING_UNIT ((size_t)2 << 20)

_Static_assert(sizeof(CUipcMemHandle) == sizeof(mc_raw_handle), "handles are copied as bytes");

mc_status memory_type_of(const void *ptr, memory_type *type)
{
    unsigned place = 0;
    unsigned managed = 0;
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *answers[] = {&place, &managed};
    KIT_TRY(CU(PointerGetAttributes, 2, questions, answers, device_address(ptr)));
    if (managed)
        *type = MEMORY_MANAGED;
    else if (place == CU_MEMORYTYPE_DEVICE)
        *type = MEMORY_DEVICE;
    else
        *type = place == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_PAGEABLE;
    return MC_OK;
}

/* The driver would hand out managed memory that nothing can back, and fail only when it is used. */
static mc_status require_possible(const gpu_facts *gpu, mc_memory_kind kind, size_t size)
{
    size_t most = kind == MC_MEMORY_HOST ? 0 : gpu->total_bytes;
    if (kind != MC_MEMORY_DEVICE)
        most += (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (size <= most) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY, "there are only %zu bytes of such memory in all", most);
}

mc_status cuda_raw_alloc(mc_context *context, const mc_memory_spec *spec, size_t size, void **ptr)
{
    KIT_TRY(require_possible(context->gpu, spec->kind, size));
    ENTER(context, TO_WORK);
    if (spec->kind == MC_MEMORY_HOST)
        return CU_FOR(TO_ALLOCATE, MemHostAlloc, ptr, size,
                      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);

    CUdeviceptr address;
    if (spec->shareable) size = (size + SHARING_UNIT - 1) / SHARING_UNIT * SHARING_UNIT;
    if (spec->kind == MC_MEMORY_SHARED)
        KIT_TRY(CU_FOR(TO_ALLOCATE, MemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL));
    else
        KIT_TRY(CU_FOR(TO_ALLOCATE, MemAlloc, &address, size));
    *ptr = device_pointer(address);
    return MC_OK;
}

mc_status cuda_raw_free(mc_context *context, const mc_memory_spec *spec, void *ptr, size_t size)
{
    (void)size;
    ENTER(context, TO_RELEASE);
    if (spec->kind == MC_MEMORY_HOST) return CU_FOR(TO_RELEASE, MemFreeHost, ptr);
    return CU_FOR(TO_RELEASE, MemFree, device_address(ptr));
}

mc_status cuda_raw_export(mc_context *context, void *ptr, size_t size, mc_raw_handle *handle)
{
    (void)size;
    ENTER(context, TO_WORK);
    CUipcMemHandle exported = {0};
    KIT_TRY(CU(IpcGetMemHandle, &exported, device_address(ptr)));
    memcpy(handle, &exported, sizeof exported);
    return MC_OK;
}

static mc_status require_extent(CUdeviceptr address, size_t size)
{
    CUdeviceptr base;
    size_t extent;
    KIT_TRY(CU_FOR(TO_IMPORT, MemGetAddressRange, &base, &extent, address));
    size_t reachable = extent - (address - base);
    if (size <= reachable) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the handle claims %zu bytes, but opens %zu", size,
                    reachable);
}

/* The driver counts repeated imports of one handle. */
mc_status cuda_raw_import(mc_context *context, const mc_raw_handle *handle, size_t size, void **ptr)
{
    ENTER(context, TO_WORK);
    CUipcMemHandle imported;
    CUdeviceptr address;
    memcpy(&imported, handle, sizeof imported);
    mc_status status =
        CU_FOR(TO_IMPORT, IpcOpenMemHandle, &address, imported, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    if (status != MC_OK)
        return kit_fail(status, "%s; a handle opens only in another process, while its block lives",
                        kit_cause());

    status = require_extent(address, size);
    if (status == MC_OK)
        *ptr = device_pointer(address);
    else
        cu.IpcCloseMemHandle(address);
    return status;
}

mc_status cuda_raw_close(mc_context *context, void *ptr, size_t size)
{
    (void)size;
    ENTER(context, TO_RELEASE);
    return CU_FOR(TO_RELEASE, IpcCloseMemHandle, device_address(ptr));
}

mc_status cuda_raw_advise(mc_context *context, const void *ptr, size_t size, mc_advice advice)
{
    ENTER(context, TO_WORK);
    memory_type type;
    KIT_TRY(memory_type_of(ptr, &type));
    if (type != MEMORY_MANAGED) return MC_OK;

    CUdeviceptr address = device_address(ptr);
    CUdevice device = context->gpu->device;
    switch (advice) {
    case MC_ADVISE_DEFAULT:
        KIT_TRY(CU(MemAdvise, address, size, CU_MEM_ADVISE_UNSET_READ_MOSTLY, device));
        KIT_TRY(CU(MemAdvise, address, size, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, device));
        return CU(MemAdvise, address, size, CU_MEM_ADVISE_UNSET_ACCESSED_BY, device);
    case MC_ADVISE_READ_MOSTLY:
        return CU(MemAdvise, address, size, CU_MEM_ADVISE_SET_READ_MOSTLY, device);
    case MC_ADVISE_PREFER_DEVICE:
        return CU(MemAdvise, address, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, device);
    case MC_ADVISE_PREFER_HOST:
        return CU(MemAdvise, address, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
    case MC_ADVISE_ACCESSED_BY_DEVICE:
        return CU(MemAdvise, address, size, CU_MEM_ADVISE_SET_ACCESSED_BY, device);
    }
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%d is not an mc_advice", (int)advice);
}
