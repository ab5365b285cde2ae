// SplitMix64: the same numbers from a seed with every standard library.
#pragma once

#include <cstdint>

class Random
{
  public:
    explicit Random(uint64_t seed = 0) noexcept : state(seed) {}

    uint64_t next()
    {
        uint64_t bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    uint32_t below(uint64_t bound)
    {
        return uint32_t((next() >> 32) * bound >> 32);
    }

    // Never true for a period of 0.
    bool one_in(uint32_t period)
    {
        return period != 0 && below(period) == 0;
    }

    uint32_t power_of_two(uint32_t lowest_exponent, uint32_t highest_exponent)
    {
        return 1U << (lowest_exponent + below(highest_exponent - lowest_exponent + 1));
    }

  private:
    uint64_t state;
};
