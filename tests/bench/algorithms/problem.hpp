/* One row of the benchmark, and the contenders that solve it. */
#ifndef BENCH_PROBLEM_HPP
#define BENCH_PROBLEM_HPP

#include <cmath>

#include "bench.h"

inline constexpr size_t bins = 256;

enum class algorithm {
    reduce,         /* floats -> their sum, a float */
    scan,           /* words -> their exclusive sums */
    select,         /* words, bytes as flags -> words */
    histogram,      /* bytes -> `bins` 64-bit counts */
    histogram_wide, /* floats from 0 up to `wide_upper` -> the same */
    reduce_by_key,  /* keys, words -> out_keys, their sums */
};

inline constexpr float wide_upper = 1024;

/* All arrays are host memory. On the native CPU they are device memory too, so that all contenders
 * work on the very same pages. */
struct problem {
    algorithm kind;
    size_t n;
    size_t repeats; /* calls in one timing */
    float *floats;
    uint32_t *words, *keys;
    uint8_t *bytes;
    uint32_t *out, *out_keys;
    size_t out_words; /* set by the contender: how much of `out` is its result */

    float *sum() const
    {
        return reinterpret_cast<float *>(out);
    }
    uint64_t *counts() const
    {
        return reinterpret_cast<uint64_t *>(out);
    }
};

inline constexpr size_t histogram_words = bins * sizeof(uint64_t) / sizeof(uint32_t);

inline size_t bin_of(float value)
{
    return static_cast<size_t>(static_cast<int>(value * (bins / wide_upper)));
}

/* Microseconds per call. `call` gives the number of words in its result. */
template <typename Call> double timed(problem &task, Call call)
{
    double start = bench_seconds();
    for (size_t i = 0; i < task.repeats; i++) {
        task.out_words = call();
        __asm__ volatile("" : : : "memory");
    }
    return (bench_seconds() - start) * 1e6 / static_cast<double>(task.repeats);
}

/* Each gives its time, or NAN if it is not installed or lacks the algorithm. */
using contender = double(problem &task);
contender ours, serial, standard_parallel, openmp, thrust_openmp, thrust_tbb, boost_compute;

bool on_native_cpu();
mc_queue *our_queue();

/* Prints the table of segmented sums. */
void run_segments();

#endif
