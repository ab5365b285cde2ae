// mc::cuda_resource through libcu++'s own references, on the simulated driver.
#define LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE
#include <cuda.h>
#include <cuda/memory_resource>

#include "expect.hpp"

namespace
{

using cuda::mr::device_accessible;
using cuda::mr::host_accessible;
using resource = mc::cuda_resource<device_accessible>;

static_assert(cuda::mr::resource_with<resource, device_accessible>);
static_assert(!cuda::mr::resource_with<resource, host_accessible>);
static_assert(cuda::mr::resource_with<mc::cuda_resource<device_accessible, host_accessible>,
                                      device_accessible, host_accessible>);

constexpr std::size_t size = 4 << 20, alignment = 256;

// Allocates a block, queues a write of `value` to it, and frees it.
void *scribble(resource &memory, CUstream stream, unsigned char value)
{
#if CCCL_VERSION >= 3001000
    cuda::mr::resource_ref<device_accessible> erased(memory);
    void *block = erased.allocate(stream, size, alignment);
    EXPECT(cuMemsetD8Async(CUdeviceptr(block), value, size, stream) == CUDA_SUCCESS);
    erased.deallocate(stream, block, size, alignment);
#else
    cuda::mr::async_resource_ref<device_accessible> erased(memory);
    void *block = erased.allocate_async(size, alignment, stream);
    EXPECT(cuMemsetD8Async(CUdeviceptr(block), value, size, stream) == CUDA_SUCCESS);
    erased.deallocate_async(block, size, alignment, stream);
#endif
    return block;
}

unsigned char first_byte(void *block)
{
    unsigned char byte;
    EXPECT(cuMemcpyAsync(CUdeviceptr(&byte), CUdeviceptr(block), 1, nullptr) == CUDA_SUCCESS);
    EXPECT(cuStreamSynchronize(nullptr) == CUDA_SUCCESS);
    return byte;
}

} // namespace

void run()
{
    mc_device *device;
    mc_pool *pool;
    void *context;
    mc::check(mc_device_find("cuda", 1, &device));
    mc::check(mc_device_native(device, &context, nullptr));
    EXPECT(cuCtxSetCurrent(CUcontext(context)) == CUDA_SUCCESS);
    EXPECT(resource() == resource(device, MC_MEMORY_DEVICE));

    mc::check(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    mc::check(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, size));
    resource memory(device, pool);
    EXPECT(memory != resource());

    CUstream stream;
    EXPECT(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
    void *block = scribble(memory, stream, 1);
    EXPECT(scribble(memory, stream, 2) == block);
    EXPECT(cuStreamDestroy(stream) == CUDA_SUCCESS);
    EXPECT(memory.allocate_sync(size) == block && first_byte(block) == 2);
    EXPECT(throws<std::bad_alloc>([&] { scribble(memory, nullptr, 3); }, "limit"));

    // As with cudaFree, work on the legacy stream has ended before another stream gets the block.
    EXPECT(cuMemsetD8Async(CUdeviceptr(block), 4, size, nullptr) == CUDA_SUCCESS);
    memory.deallocate_sync(block, size);
    EXPECT(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
    scribble(memory, stream, 5);
    EXPECT(cuStreamSynchronize(stream) == CUDA_SUCCESS && first_byte(block) == 5);
    EXPECT(cuStreamDestroy(stream) == CUDA_SUCCESS);
    mc::check(mc_pool_destroy(pool));
}
