#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "algorithms_cub.cuh"

cudaError_t Call::reduce_or_scan()
{
    const cuda::std::plus<> plus;
    switch (work.kind) {
    case REDUCE:
        return cub::DeviceReduce::Sum(scratch, bytes, keys, result, n, stream);
    case ARGMIN:
        return cub::DeviceReduce::ArgMin(scratch, bytes, keys, result,
                                         reinterpret_cast<int64_t *>(work.results + 1), n, stream);
    case SUM_OF_SQUARES:
        return cub::DeviceReduce::TransformReduce(scratch, bytes, keys, result, n, plus, Square(),
                                                  0U, stream);
    case SEGMENTED_REDUCE:
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, keys, out, work.segments, offsets,
                                               offsets + 1, stream);
    case REDUCE_BY_KEY:
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, out, values, work.out_values,
                                              work.results, plus, n, stream);
    case RUN_LENGTH_ENCODE:
        return cub::DeviceRunLengthEncode::Encode(scratch, bytes, keys, out,
                                                  reinterpret_cast<uint64_t *>(work.out_values),
                                                  work.results, n, stream);
    case INCLUSIVE_SCAN:
        return cub::DeviceScan::InclusiveSum(scratch, bytes, keys, out, n, stream);
    case EXCLUSIVE_SCAN_64:
        return cub::DeviceScan::ExclusiveSum(scratch, bytes,
                                             static_cast<const uint64_t *>(work.keys),
                                             static_cast<uint64_t *>(work.out), n, stream);
    case SCAN_BY_KEY:
        return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys, values, out, n,
                                                  cuda::std::equal_to<>(), stream);
    default:
        return select_or_move();
    }
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) bench_fail("CUB: %s", cudaGetErrorString(error));
}

void cub_use_device(int ordinal)
{
    check(cudaSetDevice(ordinal));
}

void cub_run(const problem *work, void *stream, void *scratch, size_t *bytes)
{
    check(Call{*work, static_cast<cudaStream_t>(stream), scratch, *bytes}.reduce_or_scan());
}
