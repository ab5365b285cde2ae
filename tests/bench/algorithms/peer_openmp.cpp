/* Loops as OpenMP's users write them. */
#include <algorithm>

#include "problem.hpp"

#ifdef BENCH_HAS_OPENMP

static size_t reduce(const float *in, size_t n, float *out)
{
    float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += in[i];
    *out = sum;
    return 1;
}

template <typename Bin> static size_t histogram(size_t n, uint64_t *counts, Bin bin)
{
    std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[:bins]) firstprivate(bin)
    for (size_t i = 0; i < n; i++)
        counts[bin(i)]++;
    return histogram_words;
}

double openmp(problem &task)
{
    auto of_byte = [bytes = task.bytes](size_t i) { return bytes[i]; };
    auto of_float = [floats = task.floats](size_t i) { return bin_of(floats[i]); };
    switch (task.kind) {
    case algorithm::reduce:
        return timed(task, [&] { return reduce(task.floats, task.n, task.sum()); });
    case algorithm::histogram:
        return timed(task, [&] { return histogram(task.n, task.counts(), of_byte); });
    case algorithm::histogram_wide:
        return timed(task, [&] { return histogram(task.n, task.counts(), of_float); });
    default:
        return NAN;
    }
}

#else

double openmp(problem &)
{
    return NAN;
}

#endif
