/* Thrust on its OpenMP and TBB back ends. It has no histogram. */
#include "problem.hpp"

#ifdef BENCH_HAS_THRUST
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#ifdef BENCH_HAS_OPENMP
#include <thrust/system/omp/execution_policy.h>
#endif
#ifdef BENCH_HAS_TBB
#include <thrust/system/tbb/execution_policy.h>
#endif

template <typename Policy> static double solve(problem &task, const Policy &policy)
{
    const uint32_t *words = task.words, *end = words + task.n;
    auto is_set = [](uint8_t flag) { return flag != 0; };
    switch (task.kind) {
    case algorithm::reduce:
        return timed(task, [&] {
            *task.sum() = thrust::reduce(policy, task.floats, task.floats + task.n);
            return 1;
        });
    case algorithm::scan:
        return timed(
            task, [&] { return thrust::exclusive_scan(policy, words, end, task.out) - task.out; });
    case algorithm::select:
        return timed(task, [&] {
            return thrust::copy_if(policy, words, end, task.bytes, task.out, is_set) - task.out;
        });
    case algorithm::reduce_by_key:
        return timed(task, [&] {
            auto ends = thrust::reduce_by_key(policy, task.keys, task.keys + task.n, words,
                                              task.out_keys, task.out);
            return ends.second - task.out;
        });
    default:
        return NAN;
    }
}
#endif

double thrust_openmp([[maybe_unused]] problem &task)
{
#if defined(BENCH_HAS_THRUST) && defined(BENCH_HAS_OPENMP)
    return solve(task, thrust::omp::par);
#else
    return NAN;
#endif
}

double thrust_tbb([[maybe_unused]] problem &task)
{
#if defined(BENCH_HAS_THRUST) && defined(BENCH_HAS_TBB)
    return solve(task, thrust::tbb::par);
#else
    return NAN;
#endif
}
