/* One row of the sorts' benchmark, and the contenders that solve it. */
#ifndef BENCH_SORT_HPP
#define BENCH_SORT_HPP

#include <cmath>
#include <variant>

#include "bench.h"

/* `arrays` different arrays of `n` items lie one after another, so that no branch predictor can
 * learn a short one by heart. All is host memory; on the native CPU it is device memory too. */
struct sort_problem {
    std::variant<uint32_t *, uint64_t *, float *> keys;
    uint32_t *values; /* NULL for keys alone; else the sort must be stable */
    size_t n, arrays;
};

/* Microseconds per array. `sort` gets the position of an array's first item. */
template <typename Sort> double time_sorts(const sort_problem &task, Sort sort)
{
    double start = bench_seconds();
    for (size_t i = 0; i < task.arrays; i++)
        sort(i * task.n);
    return (bench_seconds() - start) * 1e6 / static_cast<double>(task.arrays);
}

/* Each sorts the arrays and gives its time, or NAN if it is not installed or has no such sort. */
using sort_contender = double(const sort_problem &task);
sort_contender sort_serial, sort_standard_parallel, sort_vqsort, sort_thrust_openmp,
    sort_thrust_tbb, sort_boost_compute;

/* The vectors that Highway chose on this machine. */
const char *vqsort_target();

#endif
