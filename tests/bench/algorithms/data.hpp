/* The inputs of the algorithms' benchmarks. */
#ifndef BENCH_DATA_HPP
#define BENCH_DATA_HPP

#include "bench.h"

enum class distribution { uniform, sorted, low_entropy, skewed };

inline constexpr distribution distributions[] = {distribution::uniform, distribution::sorted,
                                                 distribution::low_entropy, distribution::skewed};

inline const char *name_of(distribution kind)
{
    static const char *const names[] = {"uniform", "sorted", "low entropy", "skewed"};
    return names[static_cast<int>(kind)];
}

/* Item `index` of `n`. Narrower items are its high bits. */
inline uint64_t draw(distribution kind, size_t index, size_t n, uint64_t *state)
{
    uint64_t bits = bench_random(state);
    switch (kind) {
    case distribution::sorted:
        return UINT64_MAX / n * index + bits % (UINT64_MAX / n);
    case distribution::low_entropy: /* one bit in eight is set */
        return bits & bench_random(state) & bench_random(state);
    case distribution::skewed: /* each of 16 magnitudes is as likely as any other */
        return bits >> bench_random(state) % 16;
    default:
        return bits;
    }
}

#endif
