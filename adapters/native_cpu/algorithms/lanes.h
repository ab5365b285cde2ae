/* A built-in operator on vectors. Each function is written once, for a constant `rule`. */
#ifndef CPU_LANES_H
#define CPU_LANES_H

#include "vectors.h"

typedef struct {
    mc_op_kind op;
    mc_type type;
    size_t size;
    uint64_t identity;
} rule;

SPECIALISED vector less(rule r, vector a, vector b)
{
    switch (r.type) {
    case MC_I32:
        return COMPARE(int32_t, a, <, b);
    case MC_U32:
        return COMPARE(uint32_t, a, <, b);
    case MC_I64:
        return COMPARE(int64_t, a, <, b);
    case MC_U64:
        return COMPARE(uint64_t, a, <, b);
    case MC_F32:
        return COMPARE(float, a, <, b);
    default:
        return COMPARE(double, a, <, b);
    }
}

SPECIALISED vector equal(rule r, vector a, vector b)
{
    if (r.type == MC_F32) return COMPARE(float, a, ==, b);
    if (r.type == MC_F64) return COMPARE(double, a, ==, b);
    return r.size == 4 ? COMPARE(uint32_t, a, ==, b) : COMPARE(uint64_t, a, ==, b);
}

SPECIALISED vector add(rule r, vector a, vector b)
{
    if (r.type == MC_F32) return (vector)((VECTOR_OF(float))a + (VECTOR_OF(float))b);
    if (r.type == MC_F64) return (vector)((VECTOR_OF(double))a + (VECTOR_OF(double))b);
    return r.size == 4 ? a + b : (vector)((VECTOR_OF(uint64_t))a + (VECTOR_OF(uint64_t))b);
}

SPECIALISED vector subtract(size_t size, vector a, vector b)
{
    return size == 4 ? a - b : (vector)((VECTOR_OF(uint64_t))a - (VECTOR_OF(uint64_t))b);
}

#if CPU_VECTOR_BYTES == 64
#define BETTER(r, suffix, native, a, b) \
    (vector)((r).op == MC_OP_MIN ? _mm512_min_##suffix((native)(a), (native)(b)) \
                                 : _mm512_max_##suffix((native)(a), (native)(b)))

/* Compilers do not find these instructions in a comparison and a choice. */
SPECIALISED vector better(rule r, vector earlier, vector later)
{
    switch (r.type) {
    case MC_I32:
        return BETTER(r, epi32, __m512i, later, earlier);
    case MC_U32:
        return BETTER(r, epu32, __m512i, later, earlier);
    case MC_I64:
        return BETTER(r, epi64, __m512i, later, earlier);
    case MC_U64:
        return BETTER(r, epu64, __m512i, later, earlier);
    case MC_F32:
        return BETTER(r, ps, __m512, later, earlier);
    default:
        return BETTER(r, pd, __m512d, later, earlier);
    }
}
#else
SPECIALISED vector better(rule r, vector earlier, vector later)
{
    vector wins = r.op == MC_OP_MIN ? less(r, later, earlier) : less(r, earlier, later);
    return choose(wins, later, earlier);
}
#endif

/* Min and max keep `earlier` if the two are equal, or if `later` is a NaN. */
SPECIALISED vector combine(rule r, vector earlier, vector later)
{
    return r.op == MC_OP_SUM ? add(r, earlier, later) : better(r, earlier, later);
}

SPECIALISED bool skips_nans(rule r)
{
    return r.op != MC_OP_SUM && (r.type == MC_F32 || r.type == MC_F64);
}

SPECIALISED vector identities(rule r)
{
    return splat(r.size, r.identity);
}

/* Each word of `heads` has a bit for each lane that starts a run, and this one. */
#define EDGE 0x80000000U

/* Combines each lane with the one `distance` before it, unless a run starts after that one or it
 * is beyond the edge. */
SPECIALISED vector scan_step(rule r, vector lanes, unsigned distance, vector heads)
{
    if (distance * r.size >= sizeof lanes) return lanes;
    vector own = lane_bits(r.size), since = (own - (own >> distance)) << 1;
    vector obstacles = since | ((vector)(own >> distance == 0) & EDGE);
    vector combined = combine(r, rotate(r.size, lanes, distance), lanes);
    return choose_if_disjoint(heads, obstacles, combined, lanes);
}

SPECIALISED vector scan_from_heads(rule r, vector lanes, vector heads)
{
    if (skips_nans(r)) lanes = combine(r, identities(r), lanes);
    lanes = scan_step(r, lanes, 1, heads);
    lanes = scan_step(r, lanes, 2, heads);
    lanes = scan_step(r, lanes, 4, heads);
    return scan_step(r, lanes, 8, heads);
}

SPECIALISED vector scan_lanes(rule r, vector lanes)
{
    return scan_from_heads(r, lanes, splat(4, EDGE));
}

#endif
