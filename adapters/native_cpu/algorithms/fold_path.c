/* Each loop is written once, for a constant `rule`, and compiled for each rule at the end. */
#include "fold.h"

#include "vectors.h"

#define PARTIAL_SUMS 4 /* independent chains of operations, which hide their latency */

typedef struct {
    mc_op_kind op;
    mc_type type;
    size_t size;
    uint64_t identity;
} rule;

#define COMPARE(type, a, operator, b) (vector)((VECTOR_OF(type))(a) operator(VECTOR_OF(type))(b))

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

/* Min and max keep `earlier` if the two are equal, or if `later` is a NaN. */
SPECIALISED vector combine(rule r, vector earlier, vector later)
{
    if (r.op == MC_OP_SUM) return add(r, earlier, later);
    vector wins = r.op == MC_OP_MIN ? less(r, later, earlier) : less(r, earlier, later);
    return choose(wins, later, earlier);
}

SPECIALISED bool skips_nans(rule r)
{
    return r.op != MC_OP_SUM && (r.type == MC_F32 || r.type == MC_F64);
}

SPECIALISED vector identities(rule r)
{
    return splat(r.size, r.identity);
}

/* Bit i of `*cut` says that a run starts at lane i or at one of the `distance` - 1 before it. */
SPECIALISED vector scan_step(rule r, vector lanes, unsigned distance, uint32_t *cut)
{
    if (distance * r.size >= sizeof lanes) return lanes;
    uint32_t complete = *cut | ((1U << distance) - 1);
    *cut |= *cut << distance;
    return blend(r.size, ~complete, combine(r, rotate(r.size, lanes, distance), lanes), lanes);
}

/* An inclusive scan of one vector, afresh at the lanes that `*cut` marks. Afterwards it marks all
 * lanes from the first of those on. */
SPECIALISED vector scan_lanes(rule r, vector lanes, uint32_t *cut)
{
    if (skips_nans(r)) lanes = combine(r, identities(r), lanes);
    lanes = scan_step(r, lanes, 1, cut);
    lanes = scan_step(r, lanes, 2, cut);
    lanes = scan_step(r, lanes, 4, cut);
    return scan_step(r, lanes, 8, cut);
}

SPECIALISED size_t find(rule r, const char *in, size_t n, uint64_t lane)
{
    size_t bytes = n * r.size, at = 0;
    vector wanted = splat(r.size, lane);
    uint64_t found = 0;
    for (; at + sizeof wanted <= bytes; at += sizeof wanted)
        if ((found = bits_of_vector(equal(r, load(in + at), wanted)))) break;
    if (!found) found = bits_of_vector(equal(r, load_part(in + at, bytes - at, wanted), wanted));
    return (at + (size_t)__builtin_ctzll(found)) / r.size;
}

/* Lanes lose the items' order, which only matters for the choice between -0 and +0. */
SPECIALISED uint64_t first_of_equals(rule r, const char *in, size_t n, uint64_t extreme)
{
    bool zero = (r.size == 4 ? (uint32_t)(extreme << 1) : extreme << 1) == 0;
    if (skips_nans(r) && zero) memcpy(&extreme, in + find(r, in, n, extreme) * r.size, r.size);
    return extreme;
}

SPECIALISED uint64_t reduce(rule r, const char *in, size_t n)
{
    size_t bytes = n * r.size, at = 0;
    vector sums[PARTIAL_SUMS] = {identities(r), identities(r), identities(r), identities(r)};
    for (; at + sizeof sums <= bytes; at += sizeof sums)
        for (size_t i = 0; i < PARTIAL_SUMS; i++)
            sums[i] = combine(r, sums[i], load(in + at + i * sizeof(vector)));
    vector sum = combine(r, combine(r, sums[0], sums[1]), combine(r, sums[2], sums[3]));
    for (; at + sizeof sum <= bytes; at += sizeof sum)
        sum = combine(r, sum, load(in + at));
    if (at < bytes) sum = combine(r, sum, load_part(in + at, bytes - at, identities(r)));
    sum = splat_last(r.size, scan_lanes(r, sum, &(uint32_t){0}));
    return first_of_equals(r, in, n, first_lane(r.size, sum));
}

/* Every lane of `carry` is the same. It does not wait for the result, to keep its chain short. */
SPECIALISED vector scan_vector(rule r, vector lanes, vector *carry, bool exclusive)
{
    vector before = *carry;
    lanes = scan_lanes(r, lanes, &(uint32_t){0});
    *carry = combine(r, before, splat_last(r.size, lanes));
    lanes = combine(r, before, lanes);
    return exclusive ? blend(r.size, 1, before, rotate(r.size, lanes, 1)) : lanes;
}

SPECIALISED uint64_t scan(rule r, const char *in, size_t n, char *out, uint64_t start,
                          cpu_scan_mode mode)
{
    size_t bytes = n * r.size, at = 0;
    vector carry = splat(r.size, start);
    bool streaming = mode.streaming && (uintptr_t)out % sizeof carry == 0;
    for (; at + sizeof carry <= bytes; at += sizeof carry) {
        prefetch(in, at + mode.ahead);
        vector scanned = scan_vector(r, load(in + at), &carry, mode.exclusive);
        if (streaming)
            stream(out + at, scanned);
        else
            store(out + at, scanned);
    }
    if (at < bytes) {
        vector rest = load_part(in + at, bytes - at, identities(r));
        store_part(out + at, bytes - at, scan_vector(r, rest, &carry, mode.exclusive));
    }
    if (streaming) finish_streaming();
    return first_lane(r.size, carry);
}

SPECIALISED vector scan_runs_of_vector(rule r, vector lanes, uint32_t heads, vector *carry)
{
    lanes = scan_lanes(r, lanes, &heads);
    lanes = blend(r.size, ~heads, combine(r, *carry, lanes), lanes);
    *carry = splat_last(r.size, lanes);
    return lanes;
}

SPECIALISED uint64_t scan_runs(rule r, const char *in, const uint8_t *heads, size_t n, char *out,
                               uint64_t start)
{
    size_t lanes = sizeof(vector) / r.size, i = 0;
    vector carry = splat(r.size, start);
    uint64_t bits = 0;
    for (; i + lanes <= n; i += lanes, bits >>= lanes) {
        if (i % GROUP == 0) bits = bits_of(heads + i, n - i);
        prefetch(in, i * r.size + PREFETCH_BYTES);
        store(out + i * r.size,
              scan_runs_of_vector(r, load(in + i * r.size), (uint32_t)bits, &carry));
    }
    if (i < n) {
        size_t bytes = (n - i) * r.size;
        vector rest = load_part(in + i * r.size, bytes, identities(r));
        rest = scan_runs_of_vector(r, rest, (uint32_t)bits_of(heads + i, n - i), &carry);
        store_part(out + i * r.size, bytes, rest);
    }
    return first_lane(r.size, carry);
}

/* clang-format off */
#define FOLDS(FOLD) \
    FOLD(SUM, U32, 4, 0) \
    FOLD(SUM, U64, 8, 0) \
    FOLD(SUM, F32, 4, 0) \
    FOLD(SUM, F64, 8, 0) \
    FOLD(MIN, I32, 4, INT32_MAX) \
    FOLD(MAX, I32, 4, 0x80000000) \
    FOLD(MIN, U32, 4, UINT32_MAX) \
    FOLD(MAX, U32, 4, 0) \
    FOLD(MIN, I64, 8, INT64_MAX) \
    FOLD(MAX, I64, 8, 0x8000000000000000) \
    FOLD(MIN, U64, 8, UINT64_MAX) \
    FOLD(MAX, U64, 8, 0) \
    FOLD(MIN, F32, 4, 0x7f800000) \
    FOLD(MAX, F32, 4, 0xff800000) \
    FOLD(MIN, F64, 8, 0x7ff0000000000000) \
    FOLD(MAX, F64, 8, 0xfff0000000000000)
/* clang-format on */

#define DEFINE_NAMED(name, op, type, size, identity) \
    static const rule name##_rule = {op, type, size, identity}; \
    static uint64_t name##_combine(uint64_t earlier, uint64_t later) \
    { \
        return first_lane(size, combine(name##_rule, splat(size, earlier), splat(size, later))); \
    } \
    static uint64_t name##_reduce(const void *in, size_t n) \
    { \
        return reduce(name##_rule, in, n); \
    } \
    static uint64_t name##_scan(const void *in, size_t n, void *out, uint64_t carry, \
                                cpu_scan_mode mode) \
    { \
        return scan(name##_rule, in, n, out, carry, mode); \
    } \
    static uint64_t name##_scan_runs(const void *in, const uint8_t *heads, size_t n, void *out, \
                                     uint64_t carry) \
    { \
        return scan_runs(name##_rule, in, heads, n, out, carry); \
    } \
    static size_t name##_find(const void *in, size_t n, uint64_t lane) \
    { \
        return find(name##_rule, in, n, lane); \
    } \
    static const cpu_fold name = {size,        identity,         name##_combine, name##_reduce, \
                                  name##_scan, name##_scan_runs, name##_find};
#define DEFINE(op, type, size, identity) \
    DEFINE_NAMED(op##_##type, MC_OP_##op, MC_##type, size, identity)
FOLDS(DEFINE)

#define LIST(op, type, size, identity) [MC_OP_##op][MC_##type] = &op##_##type,
cpu_fold_table CPU_ON_PATH(cpu_folds) = {FOLDS(LIST)};
