// The classes of mc/mc.hpp beside std::pmr's pools and std::allocator.
#include <list>
#include <memory_resource>
#include <vector>

#include <mc/mc.hpp>

#include "bench.h"

namespace
{

enum { REPLACE, PUSH_BACK, NODES };

template <class Allocator> void replace(Allocator allocator, size_t steps)
{
    struct block {
        int *items;
        size_t count;
    } live[256] = {};
    uint64_t seed = 1;
    for (size_t i = 0; i < steps; i++) {
        uint64_t bits = seed = seed * 6364136223846793005 + 1;
        block &place = live[bits >> 56];
        if (place.items) allocator.deallocate(place.items, place.count);
        place.count = 16 + (bits >> 40) % 1000;
        place.items = allocator.allocate(place.count);
    }
    for (block &place : live)
        if (place.items) allocator.deallocate(place.items, place.count);
}

template <class Container, class Allocator>
void build(Allocator allocator, size_t steps, size_t length)
{
    for (size_t done = 0; done < steps; done += length) {
        Container numbers(allocator);
        for (size_t i = 0; i < length; i++)
            numbers.push_back(int(i));
        BENCH_CHECK(numbers.back() == int(length - 1));
    }
}

template <class Allocator> double time(Allocator allocator, int workload)
{
    size_t steps = bench_quick ? 1000 : 100000;
    double start = bench_seconds();
    if (workload == REPLACE) replace(allocator, steps);
    if (workload == PUSH_BACK) build<std::vector<int, Allocator>>(allocator, steps, 100);
    if (workload == NODES) build<std::list<int, Allocator>>(allocator, steps, 1000);
    return (bench_seconds() - start) * 1e9 / double(steps);
}

double sample(void *data, size_t contender, size_t)
{
    static mc::memory_resource ours;
    static std::pmr::synchronized_pool_resource synchronized;
    static std::pmr::unsynchronized_pool_resource unsynchronized;
    std::pmr::memory_resource *resources[] = {&ours, &synchronized, &unsynchronized};
    int workload = *static_cast<int *>(data);
    if (contender == 0) return time(mc::allocator<int>(), workload);
    if (contender == 1) return time(std::allocator<int>(), workload);
    return time(std::pmr::polymorphic_allocator<int>(resources[contender - 2]), workload);
}

} // namespace

int main(int argc, char **argv)
{
    static const char *const columns[] = {"mc::allocator", "std::allocator", "mc::memory_resource",
                                          "pmr synchronized", "pmr unsynchronized"};
    static const char *const labels[] = {"replace 64 B-4 KiB, 256 live", "vectors of 100 ints",
                                         "lists of 1000 ints"};
    bench_start(argc, argv, "Times the C++ classes, on the device's shared memory.", nullptr);
    bench_device();
    bench_table table = {};
    table.title = "Nanoseconds per block or item";
    table.columns = columns;
    table.column_count = BENCH_COUNT(columns);
    for (int workload = REPLACE; workload <= NODES; workload++)
        bench_table_compare(&table, labels[workload], sample, &workload);
    return 0;
}
