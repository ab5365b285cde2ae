/* Boost.Compute's sorts, on the OpenCL device that has our device's name. Copies to and from the
 * device are not timed. */
#include "sort.hpp"

#ifdef BENCH_HAS_BOOST_COMPUTE
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>

namespace compute = boost::compute;

static compute::command_queue &the_queue()
{
    static compute::device device = compute::system::find_device(mc_device_name(bench_device()));
    static compute::command_queue queue(compute::context(device), device);
    return queue;
}

/* Each array has a buffer of its own. */
template <typename Key> static double sort_on_device(const sort_problem &task, Key *keys)
{
    compute::command_queue &queue = the_queue();
    std::vector<compute::vector<Key>> key_arrays;
    std::vector<compute::vector<uint32_t>> value_arrays;
    for (size_t at = 0; at < task.arrays * task.n; at += task.n) {
        key_arrays.emplace_back(keys + at, keys + at + task.n, queue);
        if (task.values)
            value_arrays.emplace_back(task.values + at, task.values + at + task.n, queue);
    }
    queue.finish();
    double time = time_sorts(task, [&](size_t at) {
        compute::vector<Key> &array = key_arrays[at / task.n];
        if (task.values)
            compute::stable_sort_by_key(array.begin(), array.end(),
                                        value_arrays[at / task.n].begin(), queue);
        else
            compute::sort(array.begin(), array.end(), queue);
        queue.finish();
    });
    for (size_t i = 0; i < task.arrays; i++) {
        compute::copy_n(key_arrays[i].begin(), task.n, keys + i * task.n, queue);
        if (task.values)
            compute::copy_n(value_arrays[i].begin(), task.n, task.values + i * task.n, queue);
    }
    return time;
}
#endif

double sort_boost_compute([[maybe_unused]] const sort_problem &task)
{
#ifdef BENCH_HAS_BOOST_COMPUTE
    return std::visit([&](auto *keys) { return sort_on_device(task, keys); }, task.keys);
#else
    return NAN;
#endif
}
