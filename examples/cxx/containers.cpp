// Standard containers in memory that both the host and the device can use.
#include <cstdio>
#include <numeric>
#include <vector>

#include <mc/mc.hpp>

int main()
try {
    mc_queue *queue;
    mc::check(mc_queue_create(mc::current_device(), &queue));

    mc::memory_resource shared;
    std::pmr::vector<int> numbers(100, &shared);
    std::vector<int, mc::allocator<int>> sum(1);

    std::iota(numbers.begin(), numbers.end(), 1);
    mc::check(mc_reduce(queue, mc_sum(MC_I32), numbers.data(), numbers.size(), sum.data()));
    mc::check(mc_queue_destroy(queue)); // waits
    std::printf("sum: %d\n", sum[0]);
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
