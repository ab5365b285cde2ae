// Plain allocations, and questions and advice about them. Freeing waits for nothing.
#include "driver/memory.h"
#include "driver/stream.h"

namespace
{
CUresult allocate(Kind kind, size_t size, CUdeviceptr *address)
{
    REQUIRE(address && size, INVALID_VALUE);
    auto backing = make_backing(size, kind == Kind::device ? current_context()->device : HOST);
    REQUIRE(backing, OUT_OF_MEMORY);
    return place({kind, backing, size}, address);
}

CUresult release(CUdeviceptr address, Kind kind, Kind other_kind)
{
    if (!address) return CUDA_SUCCESS;
    const Mapping *mapping = mapping_at(address);
    REQUIRE(mapping && mapping->address == address, INVALID_VALUE);
    REQUIRE(mapping->kind == kind || mapping->kind == other_kind, INVALID_VALUE);
    remove_mapping(address);
    return CUDA_SUCCESS;
}

CUresult check_managed(CUdeviceptr address, size_t size)
{
    const Mapping *mapping = mapping_at(address);
    REQUIRE(mapping && mapping->kind == Kind::managed, INVALID_VALUE);
    REQUIRE(size && size <= mapping->address + mapping->size - address, INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult check_processor(CUdevice device)
{
    return device == CU_DEVICE_CPU ? CUDA_SUCCESS : check_device(device);
}

CUdevice processor(CUmemLocation location)
{
    if (location.type == CU_MEM_LOCATION_TYPE_HOST) return CU_DEVICE_CPU;
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CU_DEVICE_INVALID;
}

CUresult read_attribute(const Mapping *mapping, CUpointer_attribute attribute, void *value)
{
    auto *number = static_cast<int *>(value);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        if (!mapping) return answer(number, 0);
        return answer(number,
                      mapping->kind == Kind::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return answer(number, mapping && mapping->kind == Kind::managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        if (!mapping) return answer(number, CU_DEVICE_INVALID);
        return answer(number, mapping->owner ? mapping->owner->device : mapping->backing->device);
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}
} // namespace

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    ENTER(context_and_no_capture);
    return allocate(Kind::device, size, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    ENTER(context_and_no_capture);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, INVALID_VALUE);
    return allocate(Kind::managed, size, address);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags)
{
    ENTER(context_and_no_capture);
    REQUIRE(pointer && flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED, INVALID_VALUE);
    CUdeviceptr address = 0;
    TRY(allocate(Kind::pinned, size, &address));
    return answer(pointer, address);
}

CUresult cuMemFree(CUdeviceptr address)
{
    ENTER(context_and_no_capture);
    return release(address, Kind::device, Kind::managed);
}

CUresult cuMemFreeHost(void *pointer)
{
    ENTER(context_and_no_capture);
    return release(CUdeviceptr(pointer), Kind::pinned, Kind::pinned);
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER(context);
    answer(free_bytes, device_bytes() - memory().used_bytes[current_context()->device]);
    answer(total_bytes, device_bytes());
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    ENTER(context);
    const Mapping *mapping = mapping_at(address);
    REQUIRE(mapping, NOT_FOUND);
    answer(base, mapping->address); // both are optional
    answer(size, mapping->size);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    ENTER(initialisation);
    for (unsigned index = 0; index < count; index++)
        TRY(read_attribute(mapping_at(address), attributes[index], values[index]));
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    ENTER(initialisation);
    REQUIRE(mapping_at(address), INVALID_VALUE);
    return read_attribute(mapping_at(address), attribute, value);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device)
{
    ENTER(context_and_no_capture);
    TRY(check_managed(address, size));
    REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
            INVALID_VALUE);
    bool ignores_device = advice <= CU_MEM_ADVISE_UNSET_READ_MOSTLY ||
                          advice == CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION;
    return ignores_device ? CUDA_SUCCESS : check_processor(device);
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation where)
{
    return cuMemAdvise(address, size, advice, processor(where));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream handle)
{
    ENTER(context);
    FIND_STREAM(stream, handle);
    TRY(check_managed(address, size));
    TRY(check_processor(device));
    return submit(*stream, {});
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation where,
                               unsigned flags, CUstream handle)
{
    REQUIRE(flags == 0, INVALID_VALUE);
    return cuMemPrefetchAsync(address, size, processor(where), handle);
}
