// PyTorch's caching allocator, called from C++ so that Python's overhead does not count against it.
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>

#include "pool_workloads.h"

namespace
{

namespace caching = c10::cuda::CUDACachingAllocator;

c10::DeviceIndex device;

void *open_pool(const bench_contender *self)
{
    device = static_cast<c10::DeviceIndex>(self->setting);
    caching::init(c10::cuda::device_count());
    c10::cuda::set_device(device);
    caching::resetPeakStats(device);
    caching::resetAccumulatedStats(device);
    return c10::cuda::getStreamFromPool(false, device).stream();
}

void close_pool(void *)
{
    caching::emptyCache();
}

// Exhaustion is an exception, which ends the program with PyTorch's own message.
void *allocate(void *stream, size_t size)
{
    return caching::raw_alloc_with_stream(size, static_cast<cudaStream_t>(stream));
}

void release(void *, void *block)
{
    caching::raw_delete(block);
}

bool replay(void *stream, const bench_step *steps, size_t count, void **slots)
{
    c10::cuda::set_device(device);
    return bench_replay(stream, steps, count, slots, allocate, release);
}

bench_usage usage(void *)
{
    auto stats = caching::getDeviceStats(device);
    auto all_pools = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    return {static_cast<uint64_t>(stats.reserved_bytes[all_pools].peak),
            static_cast<uint64_t>(stats.num_device_alloc + stats.num_device_free)};
}

} // namespace

extern "C" __attribute__((visibility("default"))) const bench_contender bench_torch_pool = {
    "PyTorch", 0, open_pool, close_pool, replay, usage, nullptr};
