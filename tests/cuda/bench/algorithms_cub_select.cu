#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "algorithms_cub.cuh"

namespace
{

struct Odd {
    __host__ __device__ bool operator()(uint32_t key) const
    {
        return key & 1;
    }
};

struct Low {
    __host__ __device__ bool operator()(uint32_t key) const
    {
        return key < 0x80000000U;
    }
};

template <class Result, auto member> struct Field {
    __host__ __device__ Result operator()(const mc_batched_copy &copy) const
    {
        return (Result)(copy.*member);
    }
};

template <class Result, auto member> auto each(const mc_batched_copy *copies)
{
    return thrust::make_transform_iterator(copies, Field<Result, member>());
}

} // namespace

cudaError_t Call::select_or_move()
{
    switch (work.kind) {
    case SELECT_FLAGGED:
        return cub::DeviceSelect::Flagged(scratch, bytes, keys, work.flags, out, work.results, n,
                                          stream);
    case SELECT_ODD:
        return cub::DeviceSelect::If(scratch, bytes, keys, out, work.results, n, Odd(), stream);
    case UNIQUE:
        return cub::DeviceSelect::Unique(scratch, bytes, keys, out, work.results, n, stream);
    case PARTITION:
        return cub::DevicePartition::If(scratch, bytes, keys, out, out + work.parts[0],
                                        out + work.parts[0] + work.parts[1], work.results, n, Odd(),
                                        Low(), stream);
    case HISTOGRAM_EVEN:
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, result, BINS + 1, 0U,
                                                   UINT32_MAX, n, stream);
    case HISTOGRAM_RANGE:
        return cub::DeviceHistogram::HistogramRange(scratch, bytes, keys, result, BINS + 1,
                                                    work.edges, n, stream);
    case ADJACENT_DIFFERENCE:
        return cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, bytes, keys, out, n,
                                                               cuda::std::minus<>(), stream);
    case SQUARE:
        return cub::DeviceTransform::Transform(scratch, bytes, keys, out, n, Square(), stream);
    case COPY_BATCH:
        return cub::DeviceMemcpy::Batched(
            scratch, bytes, each<void *, &mc_batched_copy::from>(work.copies),
            each<void *, &mc_batched_copy::to>(work.copies),
            each<uint32_t, &mc_batched_copy::size>(work.copies), work.segments, stream);
    default:
        return sort();
    }
}
