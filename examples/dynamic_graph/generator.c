#include "generator.h"

enum { EDGES_PER_VERTEX = 8 };

/* The SplitMix64 sequence. */
static uint64_t random_bits(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* Cubing a uniform 32-bit fraction gives degrees that follow a power law with exponent 2.5. */
static uint64_t skewed_vertex(uint64_t fraction, uint64_t vertex_count)
{
    uint64_t cube = (fraction * fraction >> 32) * fraction >> 32;
    return cube * vertex_count >> 32;
}

void generate_edge(uint64_t index, uint64_t edge_count, uint64_t ends[2])
{
    uint64_t bits = random_bits(index);
    uint64_t vertex_count = edge_count / EDGES_PER_VERTEX + 1;
    ends[0] = skewed_vertex(bits >> 32, vertex_count);
    ends[1] = skewed_vertex(bits & UINT32_MAX, vertex_count);
}
