/* The standard library, with plain loops for what it lacks. */
#include <algorithm>
#include <numeric>

#include "problem.hpp"

#ifdef BENCH_HAS_TBB
#include <execution>
#endif

/* `policy` is one execution policy, or none. */
template <typename... Policy> static double library(problem &task, const Policy &...policy)
{
    const uint32_t *words = task.words, *end = words + task.n;
    const uint8_t *flags = task.bytes;
    auto flagged = [=](const uint32_t &word) { return flags[&word - words] != 0; };
    switch (task.kind) {
    case algorithm::reduce:
        return timed(task, [&] {
            *task.sum() = std::reduce(policy..., task.floats, task.floats + task.n);
            return 1;
        });
    case algorithm::scan:
        return timed(task, [&] {
            return std::exclusive_scan(policy..., words, end, task.out, 0U) - task.out;
        });
    case algorithm::select:
        return timed(task, [&] {
            return std::copy_if(policy..., words, end, task.out, flagged) - task.out;
        });
    default:
        return NAN;
    }
}

template <typename Bin> static size_t count_serially(size_t n, uint64_t *counts, Bin bin)
{
    std::fill_n(counts, bins, 0);
    for (size_t i = 0; i < n; i++)
        counts[bin(i)]++;
    return histogram_words;
}

static size_t sum_runs(const problem task)
{
    size_t runs = 0;
    for (size_t i = 0; i < task.n; runs++) {
        uint32_t key = task.keys[i], sum = 0;
        for (; i < task.n && task.keys[i] == key; i++)
            sum += task.words[i];
        task.out_keys[runs] = key;
        task.out[runs] = sum;
    }
    return runs;
}

double serial(problem &task)
{
    auto of_byte = [bytes = task.bytes](size_t i) { return bytes[i]; };
    auto of_float = [floats = task.floats](size_t i) { return bin_of(floats[i]); };
    switch (task.kind) {
    case algorithm::histogram:
        return timed(task, [&] { return count_serially(task.n, task.counts(), of_byte); });
    case algorithm::histogram_wide:
        return timed(task, [&] { return count_serially(task.n, task.counts(), of_float); });
    case algorithm::reduce_by_key:
        return timed(task, [&] { return sum_runs(task); });
    default:
        return library(task);
    }
}

double standard_parallel([[maybe_unused]] problem &task)
{
#ifdef BENCH_HAS_TBB
    return library(task, std::execution::par_unseq);
#else
    return NAN;
#endif
}
