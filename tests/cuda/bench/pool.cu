// The default pool beside the GPU allocators that people use today, each set up to be its fastest.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <cub/util_allocator.cuh>

#include "pool_workloads.h"

#define CUDA_OK(call) check(call, #call)

namespace
{

constexpr int skipped = 77;
int ordinal;

void check(cudaError_t error, const char *call)
{
    if (error != cudaSuccess) bench_fail("%s: %s", call, cudaGetErrorString(error));
}

struct OwnStream {
    cudaStream_t stream;
    OwnStream()
    {
        CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    ~OwnStream()
    {
        CUDA_OK(cudaStreamSynchronize(stream));
        CUDA_OK(cudaStreamDestroy(stream));
    }
};

// cudaMallocAsync, from a pool that keeps what it has instead of returning it at each wait.
struct StreamOrdered : OwnStream {
    cudaMemPool_t pool;

    StreamOrdered()
    {
        cudaMemPoolProps properties = {};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, ordinal};
        uint64_t keep = UINT64_MAX;
        CUDA_OK(cudaMemPoolCreate(&pool, &properties));
        CUDA_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    }
    ~StreamOrdered()
    {
        CUDA_OK(cudaStreamSynchronize(stream));
        CUDA_OK(cudaMemPoolDestroy(pool));
    }
    void *allocate(size_t size)
    {
        void *block;
        return cudaMallocFromPoolAsync(&block, size, pool, stream) == cudaSuccess ? block : nullptr;
    }
    void release(void *block)
    {
        CUDA_OK(cudaFreeAsync(block, stream));
    }
    bench_usage usage()
    {
        uint64_t peak;
        CUDA_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &peak));
        return {peak, BENCH_UNKNOWN_CALLS};
    }
};

// CUB's defaults cache 6 MB in all. This has bins of all powers of two from 64 bytes, and no limit.
struct Caching : OwnStream {
    cub::CachingDeviceAllocator allocator{2U, 6U};

    void *allocate(size_t size)
    {
        void *block;
        return allocator.DeviceAllocate(ordinal, &block, size, stream) == cudaSuccess ? block
                                                                                      : nullptr;
    }
    void release(void *block)
    {
        CUDA_OK(allocator.DeviceFree(ordinal, block));
    }
    // It has returned nothing, so it is at its peak, and each block was one driver call.
    bench_usage usage()
    {
        auto bytes = allocator.cached_bytes[ordinal];
        return {bytes.free + bytes.live,
                allocator.cached_blocks.size() + allocator.live_blocks.size()};
    }
};

template <class Pool> void *allocate(void *pool, size_t size)
{
    return static_cast<Pool *>(pool)->allocate(size);
}

template <class Pool> void release(void *pool, void *block)
{
    static_cast<Pool *>(pool)->release(block);
}

template <class Pool> bench_contender contender(const char *name)
{
    bench_contender result = {};
    result.name = name;
    result.open = [](const bench_contender *) -> void * { return new Pool; };
    result.close = [](void *pool) { delete static_cast<Pool *>(pool); };
    result.usage = [](void *pool) { return static_cast<Pool *>(pool)->usage(); };
    result.replay = [](void *pool, const bench_step *steps, size_t count, void **slots) {
        CUDA_OK(cudaSetDevice(ordinal));
        return bench_replay(pool, steps, count, slots, allocate<Pool>, release<Pool>);
    };
    return result;
}

// A module, so that this program still builds and runs if PyTorch's C++ interface has changed.
size_t add_torch(bench_contender *contenders, size_t count)
{
    void *module = dlopen("libbench_torch_pool.so", RTLD_NOW | RTLD_LOCAL);
    if (!module) {
        printf("Without PyTorch: %s\n", dlerror());
        return count;
    }
    contenders[count] = *static_cast<const bench_contender *>(dlsym(module, "bench_torch_pool"));
    contenders[count].setting = ordinal;
    return count + 1;
}

} // namespace

int main(int argc, char **argv)
{
    int first =
        bench_start(argc, argv,
                    "Times the default pool beside CUDA's, CUB's and PyTorch's: on the rows\n"
                    "named same, small, threads, large and reserved, or else on traces.",
                    "[TRACE]...");
    mc_device *device;
    if (mc_device_default(&device) != MC_OK || strcmp(mc_device_adapter(device), "cuda") != 0) {
        puts("This needs a CUDA GPU as the default device.");
        return skipped;
    }
    uint64_t index;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_ORDINAL, &index));
    ordinal = static_cast<int>(index);
    CUDA_OK(cudaSetDevice(ordinal));

    bench_contender contenders[BENCH_MAX_COLUMNS] = {
        bench_mc_pool, contender<StreamOrdered>("cudaMallocAsync"), contender<Caching>("CUB")};
    size_t count = add_torch(contenders, 3);
    if (first < argc)
        bench_trace_tables(contenders, count, argv + first, argc - first);
    else
        bench_pool_tables(contenders, count);
    return 0;
}
