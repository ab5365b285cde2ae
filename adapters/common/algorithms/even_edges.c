#include "algorithms/even_edges.h"

#include <string.h>

#include "algorithms/element.h"

/* A float's rank is its magnitude's bits, negated with its sign. The host is little-endian. */
static int64_t rank_of(mc_type type, const void *value)
{
    uint32_t bits = 0, sign = 1U << (8 * kit_type_size(type) - 1);
    memcpy(&bits, value, kit_type_size(type));
    return bits & sign ? -(int64_t)(bits ^ sign) : bits;
}

static uint32_t bits_of(mc_type type, int64_t rank)
{
    return (uint32_t)(rank < 0 ? -rank | INT64_C(1) << (8 * kit_type_size(type) - 1) : rank);
}

/* Rounding never makes a larger sample's bin smaller, so each edge is found by bisection. */
void kit_even_edges(mc_type type, const mc_bins *even, void *edges)
{
    size_t size = kit_type_size(type);
    double lower = kit_read_float(type, even->lower), upper = kit_read_float(type, even->upper);
    int64_t low = rank_of(type, even->lower);
    for (size_t bin = 0; bin < even->bins; bin++) {
        for (int64_t high = rank_of(type, even->upper); low < high;) {
            int64_t middle = low + (high - low) / 2;
            double x = kit_read_float(type, &(uint32_t){bits_of(type, middle)});
            if ((x - lower) * (double)even->bins / (upper - lower) >= (double)bin)
                high = middle;
            else
                low = middle + 1;
        }
        memcpy((char *)edges + bin * size, &(uint32_t){bits_of(type, low)}, size);
    }
    memcpy((char *)edges + even->bins * size, even->upper, size);
}
