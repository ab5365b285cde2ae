// Thrust's vectors and scratch memory from the current device's pool.
#include <cstdio>

#include <mc/mc.hpp>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main()
try {
    thrust::device_vector<int, mc::allocator<int, thrust::device_ptr<int>>> keys(1000);
    mc::allocator<char> scratch({mc::current_device(), MC_MEMORY_DEVICE});

    thrust::sequence(keys.begin(), keys.end(), 1000, -1);
    thrust::sort(thrust::device(scratch), keys.begin(), keys.end());
    keys.push_back(1001);
    std::printf("keys: %d to %d\n", int(keys.front()), int(keys.back()));
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
