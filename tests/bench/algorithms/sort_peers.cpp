/* The sorts of the standard library, Highway and Thrust. Each gets pairs in the layout that suits
 * it, and converting them is not timed. */
#include <algorithm>
#include <vector>

#include "sort.hpp"

#ifdef BENCH_HAS_TBB
#include <execution>
#endif
#ifdef BENCH_HAS_HIGHWAY
#define HWY_WANT_AVX3_DL /* without it, version 1.0.3 refuses -march=native on recent processors \
                          */
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#endif
#ifdef BENCH_HAS_THRUST
#include <thrust/sort.h>
#ifdef BENCH_HAS_OPENMP
#include <thrust/system/omp/execution_policy.h>
#endif
#ifdef BENCH_HAS_TBB
#include <thrust/system/tbb/execution_policy.h>
#endif
#endif

template <typename Key, typename... Policy>
static double sort_standard(const sort_problem &task, Key *keys, Policy... policy)
{
    size_t n = task.n;
    if (!task.values)
        return time_sorts(task, [&](size_t at) { std::sort(policy..., keys + at, keys + at + n); });
    struct pair {
        Key key;
        uint32_t value;
    };
    std::vector<pair> pairs(n * task.arrays);
    for (size_t i = 0; i < pairs.size(); i++)
        pairs[i] = {keys[i], task.values[i]};
    double time = time_sorts(task, [&](size_t at) {
        std::stable_sort(policy..., &pairs[at], &pairs[at] + n,
                         [](const pair &a, const pair &b) { return a.key < b.key; });
    });
    for (size_t i = 0; i < pairs.size(); i++) {
        keys[i] = pairs[i].key;
        task.values[i] = pairs[i].value;
    }
    return time;
}

double sort_serial(const sort_problem &task)
{
    return std::visit([&](auto *keys) { return sort_standard(task, keys); }, task.keys);
}

double sort_standard_parallel([[maybe_unused]] const sort_problem &task)
{
#ifdef BENCH_HAS_TBB
    return std::visit([&](auto *keys) { return sort_standard(task, keys, std::execution::par); },
                      task.keys);
#else
    return NAN;
#endif
}

/* It has one thread, and is not stable. */
double sort_vqsort([[maybe_unused]] const sort_problem &task)
{
#ifdef BENCH_HAS_HIGHWAY
    static const hwy::Sorter sorter;
    auto sort_all = [&](auto *keys) {
        return time_sorts(task,
                          [&](size_t at) { sorter(keys + at, task.n, hwy::SortAscending()); });
    };
    if (!task.values) return std::visit(sort_all, task.keys);
#endif
    return NAN;
}

const char *vqsort_target()
{
#ifdef BENCH_HAS_HIGHWAY
    int64_t targets = hwy::SupportedTargets();
    return targets & HWY_AVX3 ? "AVX-512" : hwy::TargetName(targets & -targets);
#else
    return "nothing: it was not found";
#endif
}

#ifdef BENCH_HAS_THRUST
template <typename Policy> static double sort_thrust(const sort_problem &task, const Policy &policy)
{
    auto sort_all = [&](auto *keys) {
        return time_sorts(task, [&](size_t at) {
            if (task.values)
                thrust::stable_sort_by_key(policy, keys + at, keys + at + task.n, task.values + at);
            else
                thrust::sort(policy, keys + at, keys + at + task.n);
        });
    };
    return std::visit(sort_all, task.keys);
}
#endif

double sort_thrust_openmp([[maybe_unused]] const sort_problem &task)
{
#if defined(BENCH_HAS_THRUST) && defined(BENCH_HAS_OPENMP)
    return sort_thrust(task, thrust::omp::par);
#else
    return NAN;
#endif
}

double sort_thrust_tbb([[maybe_unused]] const sort_problem &task)
{
#if defined(BENCH_HAS_THRUST) && defined(BENCH_HAS_TBB)
    return sort_thrust(task, thrust::tbb::par);
#else
    return NAN;
#endif
}
