// The radix sorts go from the input to the output, which saves CUB any copy back.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "algorithms_cub.cuh"

cudaError_t Call::sort()
{
    const cuda::std::less<> less;
    switch (work.kind) {
    case MERGE:
        return cub::DeviceMerge::MergeKeys(scratch, bytes, keys, n / 2, keys + n / 8, n - n / 2,
                                           out, less, stream);
    case SORT:
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, out, n, 0, 32, stream);
    case SORT_64:
        return cub::DeviceRadixSort::SortKeys(scratch, bytes,
                                              static_cast<const uint64_t *>(work.keys),
                                              static_cast<uint64_t *>(work.out), n, 0, 64, stream);
    case SORT_PAIRS:
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, out, values, work.out_values,
                                               n, 0, 32, stream);
    case MERGE_SORT:
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, out, n, less, stream);
    case SEGMENTED_SORT:
        return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, keys, out, n, work.segments,
                                                        offsets, offsets + 1, stream);
    default:
        return cudaErrorNotSupported;
    }
}
