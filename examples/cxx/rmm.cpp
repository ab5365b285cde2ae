// RMM's containers, and libraries built on them, allocating from the current device's pool.
#include <cstdio>

#include <mc/mc.hpp>
#include <rmm/cuda_stream.hpp>
#include <rmm/device_uvector.hpp>
#include <rmm/mr/per_device_resource.hpp>

int main()
try {
    rmm::mr::set_current_device_resource(mc::cuda_resource<cuda::mr::device_accessible>());

    rmm::cuda_stream stream;
    rmm::device_uvector<float> values(1000, stream);
    mc_block_info block;
    mc::check(mc_block_query(mc::current_device(), values.data(), &block));
    std::printf("a block of %zu bytes\n", block.size);
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
