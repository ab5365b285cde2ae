#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

SUITE(memory);

/* A system call reports the fault that a load would get. */
static int host_can_read(CUdeviceptr address)
{
    int ends[2];
    OK(pipe(ends));
    long written = syscall(SYS_write, ends[1], address, 1);
    cr_assert(written == 1 || errno == EFAULT);
    OK(close(ends[0]) | close(ends[1]));
    return written == 1;
}

Test(memory, the_host_can_touch_only_pinned_and_managed_memory)
{
    CUdeviceptr managed = 0;
    OK(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
    cr_assert(host_can_read(managed) && host_can_read((CUdeviceptr)pinned_words(1)));
    cr_assert_not(host_can_read(zeroed_words(1)));
    OK(cuMemFree(managed));
    cr_assert_not(host_can_read(managed));
}

Test(memory, it_is_poisoned_finite_and_given_back)
{
    size_t free_bytes = 0, total = 0;
    CUdeviceptr all = 0, more = 0;
    OK(cuMemGetInfo(&free_bytes, &total));
    OK(cuMemAlloc(&all, free_bytes));
    GIVES(cuMemAlloc(&more, 1), CUDA_ERROR_OUT_OF_MEMORY);
    cr_assert_eq(read_word(all), POISON);
    OK(cuMemsetD8Async(all + 1, 0, total - 1, stream));
    cr_assert_eq(read_word(all), 0xa5);
    GIVES(cuMemsetD8Async(all + 1, 0, total, stream), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemFree(all + 256), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFree(all));
    cr_assert_eq(mc_doubles_live().device_bytes, 0);
    GIVES(cuMemAlloc(&more, SIZE_MAX), CUDA_ERROR_OUT_OF_MEMORY);
}

Test(memory, freeing_does_not_wait)
{
    CUdeviceptr word = zeroed_words(1);
    OK(cuMemsetD32Async(word, 1, 1, stream));
    OK(cuMemFree(word));
    GIVES(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}

Test(memory, only_managed_memory_takes_advice)
{
    CUdeviceptr managed = 0;
    CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    OK(cuMemAllocManaged(&managed, MIB, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemAdvise(managed, MIB, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, device));
    OK(cuMemPrefetchAsync(managed, MIB, device, 0, stream));
    GIVES(cuMemPrefetchAsync(managed + 1, MIB, device, 0, stream), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemAdvise(zeroed_words(1), 4, CU_MEM_ADVISE_SET_READ_MOSTLY, device),
          CUDA_ERROR_INVALID_VALUE);
}

static const CUmemAllocationProp ON_DEVICE = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                              .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

static CUresult map_new(CUdeviceptr address, size_t size)
{
    CUmemGenericAllocationHandle handle = 0;
    OK(cuMemCreate(&handle, size, &ON_DEVICE, 0));
    CUresult result = cuMemMap(address, size, 0, handle, 0);
    OK(cuMemRelease(handle));
    return result;
}

Test(memory, mappings_are_whole_and_need_access)
{
    CUdeviceptr range = 0;
    GIVES(cuMemAddressReserve(&range, MIB, 0, 0, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemAddressReserve(&range, 8 * MIB, 0, 0, 0));
    OK(map_new(range, 4 * MIB));
    OK(map_new(range + 4 * MIB, 2 * MIB));
    GIVES(map_new(range + 2 * MIB, 2 * MIB), CUDA_ERROR_INVALID_VALUE);
    GIVES(map_new(range + 6 * MIB, 4 * MIB), CUDA_ERROR_INVALID_VALUE);

    CUdeviceptr seam = range + 4 * MIB;
    CUmemAccessDesc grant = {ON_DEVICE.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    GIVES(cuMemsetD16Async(seam - 2, 0x102, 2, stream), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemSetAccess(range, 8 * MIB, &grant, 1), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemSetAccess(range, 6 * MIB, &grant, 1));
    OK(cuMemsetD16Async(seam - 2, 0x102, 2, stream));
    cr_assert_eq(read_word(seam - 2), 0x1020102);

    CUipcMemHandle handle;
    GIVES(cuIpcGetMemHandle(&handle, range), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemUnmap(range, 2 * MIB), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemAddressFree(range, 8 * MIB), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemUnmap(range, 6 * MIB));
    OK(cuMemAddressFree(range, 8 * MIB));
    mc_doubles_objects live = mc_doubles_live();
    cr_assert_eq(live.device_bytes + live.mappings + live.reservations, 0);
}
