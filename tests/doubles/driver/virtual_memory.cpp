// Reserved addresses, and physical memory mapped into them.
#include <sys/mman.h>

#include <algorithm>

#include "driver/memory.h"

namespace
{
constexpr uint64_t GRANULARITY = 2 * MIB;

CUresult check_support()
{
    return setting("VIRTUAL_MEMORY", 1) ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult check_location(CUmemLocation location)
{
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE, INVALID_VALUE);
    return check_device(location.id);
}

CUresult check_properties(const CUmemAllocationProp *properties)
{
    TRY(check_support());
    REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE);
    TRY(check_location(properties->location));
    REQUIRE(properties->location.id != 0 || !properties->allocFlags.gpuDirectRDMACapable,
            INVALID_DEVICE);
    return CUDA_SUCCESS;
}

bool is_reserved(uint64_t address, uint64_t size)
{
    auto next = memory().reservations.upper_bound(address);
    if (next == memory().reservations.begin()) return false;
    uint64_t end = std::prev(next)->first + std::prev(next)->second;
    return address < end && size <= end - address;
}

bool is_unmapped(uint64_t address, uint64_t size)
{
    auto next = memory().mappings.lower_bound(address);
    return !mapping_at(address) &&
           (next == memory().mappings.end() || next->first >= address + size);
}

// Fails unless the range is one or more whole mappings, with no hole.
CUresult find_mappings(uint64_t address, uint64_t size, std::vector<Mapping *> &found)
{
    REQUIRE(size, INVALID_VALUE);
    while (size) {
        Mapping *mapping = mapping_at(address);
        REQUIRE(mapping && mapping->kind == Kind::mapped, INVALID_VALUE);
        REQUIRE(mapping->address == address && mapping->size <= size, INVALID_VALUE);
        found.push_back(mapping);
        address += mapping->size;
        size -= mapping->size;
    }
    return CUDA_SUCCESS;
}
} // namespace

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags)
{
    ENTER(initialisation);
    TRY(check_properties(properties));
    return answer(granularity, GRANULARITY);
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr,
                             unsigned long long flags)
{
    ENTER(initialisation);
    TRY(check_support());
    REQUIRE(address && size && size % GRANULARITY == 0 && flags == 0, INVALID_VALUE);
    REQUIRE((alignment & (alignment - 1)) == 0, INVALID_VALUE);
    uint64_t start = memory().space.take(size, std::max(alignment, GRANULARITY));
    REQUIRE(start, OUT_OF_MEMORY);
    memory().reservations[start] = size;
    return answer(address, start);
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    ENTER(initialisation);
    auto reservation = memory().reservations.find(address);
    REQUIRE(reservation != memory().reservations.end(), INVALID_VALUE);
    REQUIRE(reservation->second == size && is_unmapped(address, size), INVALID_VALUE);
    memory().reservations.erase(reservation);
    memory().space.give_back(address, size);
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags)
{
    ENTER(context_and_no_capture);
    TRY(check_properties(properties));
    REQUIRE(size && size % GRANULARITY == 0 && flags == 0, INVALID_VALUE);
    auto backing = make_backing(size, properties->location.id);
    REQUIRE(backing, OUT_OF_MEMORY);
    return Handles<Backing>::add(handle, backing);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    ENTER(initialisation);
    return Handles<Backing>::remove(handle);
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    ENTER(context_and_no_capture);
    FIND(Backing, backing, handle);
    REQUIRE(offset == 0 && size == backing->size, NOT_SUPPORTED);
    REQUIRE(address % GRANULARITY == 0 && flags == 0, INVALID_VALUE);
    REQUIRE(is_reserved(address, size) && is_unmapped(address, size), INVALID_VALUE);
    memory().mappings.emplace(address, Mapping{Kind::mapped, backing, size, address});
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    ENTER(context_and_no_capture);
    std::vector<Mapping *> mappings;
    TRY(find_mappings(address, size, mappings));
    for (const Mapping *mapping : mappings)
        remove_mapping(mapping->address);
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *grants,
                        size_t count)
{
    static_assert(CU_MEM_ACCESS_FLAGS_PROT_READ == PROT_READ &&
                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE == (PROT_READ | PROT_WRITE));
    ENTER(context_and_no_capture);
    REQUIRE(grants && count, INVALID_VALUE);
    for (size_t index = 0; index < count; index++)
        TRY(check_location(grants[index].location));
    std::vector<Mapping *> mappings;
    TRY(find_mappings(address, size, mappings));
    for (Mapping *mapping : mappings) {
        for (size_t index = 0; index < count; index++)
            mapping->granted[grants[index].location.id] = int(grants[index].flags);
        show_to_all(*mapping);
    }
    return CUDA_SUCCESS;
}
