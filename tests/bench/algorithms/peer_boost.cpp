/* Boost.Compute, on the OpenCL device that has our device's name. It has no histogram. Copies to
 * and from the device are not timed. */
#include "problem.hpp"

#ifdef BENCH_HAS_BOOST_COMPUTE
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/transform_if.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace compute = boost::compute;

static compute::command_queue &the_queue()
{
    static compute::device device = compute::system::find_device(mc_device_name(bench_device()));
    static compute::command_queue queue(compute::context(device), device);
    return queue;
}

template <typename Item> static compute::vector<Item> upload(const Item *items, size_t n)
{
    return {items, items + n, the_queue()};
}

/* The first call, which is not timed, builds the kernels and touches the output's pages. */
template <typename Call> static double solve(problem &task, Call call)
{
    compute::vector<uint32_t> out(task.n, the_queue().get_context());
    auto finished = [&] {
        size_t words = call(out.begin());
        the_queue().finish();
        return words;
    };
    finished();
    double time = timed(task, finished);
    compute::copy_n(out.begin(), task.out_words, task.out, the_queue());
    return time;
}

static double reduce(problem &task)
{
    auto in = upload(task.floats, task.n);
    return solve(task, [&](auto out) {
        auto sum = compute::make_buffer_iterator<float>(out.get_buffer());
        compute::reduce(in.begin(), in.end(), sum, the_queue());
        return 1;
    });
}

static double scan(problem &task)
{
    auto in = upload(task.words, task.n);
    return solve(task, [&](auto out) {
        compute::exclusive_scan(in.begin(), in.end(), out, the_queue());
        return task.n;
    });
}

static double select(problem &task)
{
    using compute::lambda::_1;
    auto in = upload(task.words, task.n);
    auto flags = upload(task.bytes, task.n);
    auto first = compute::make_zip_iterator(boost::make_tuple(in.begin(), flags.begin()));
    auto last = compute::make_zip_iterator(boost::make_tuple(in.end(), flags.end()));
    return solve(task, [&](auto out) {
        return compute::transform_if(first, last, out, compute::get<0>(),
                                     compute::lambda::get<1>(_1) != 0, the_queue()) -
               out;
    });
}

static double reduce_by_key(problem &task)
{
    auto keys = upload(task.keys, task.n), values = upload(task.words, task.n);
    compute::vector<uint32_t> out_keys(task.n, the_queue().get_context());
    double time = solve(task, [&](auto out) {
        return compute::reduce_by_key(keys.begin(), keys.end(), values.begin(), out_keys.begin(),
                                      out, the_queue())
                   .second -
               out;
    });
    compute::copy_n(out_keys.begin(), task.out_words, task.out_keys, the_queue());
    return time;
}

double boost_compute(problem &task)
{
    switch (task.kind) {
    case algorithm::reduce:
        return reduce(task);
    case algorithm::scan:
        return scan(task);
    case algorithm::select:
        return select(task);
    case algorithm::reduce_by_key:
        return reduce_by_key(task);
    default:
        return NAN;
    }
}

#else

double boost_compute(problem &)
{
    return NAN;
}

#endif
