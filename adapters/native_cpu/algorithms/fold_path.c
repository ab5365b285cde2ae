/* The loops of fold.h, each compiled for every rule at the end. */
#include "fold.h"

#include "lanes.h"

#define PARTIAL_SUMS 4 /* independent chains of operations, which hide their latency */

SPECIALISED size_t find(rule r, const char *in, size_t n, uint64_t lane)
{
    size_t bytes = n * r.size, at = 0;
    vector wanted = splat(r.size, lane);
    uint32_t found = 0;
    for (; at + sizeof wanted <= bytes; at += sizeof wanted)
        if ((found = bits_of_lanes(r.size, equal(r, load(in + at), wanted)))) break;
    if (!found)
        found = bits_of_lanes(r.size, equal(r, load_part(in + at, bytes - at, wanted), wanted));
    return at / r.size + (size_t)__builtin_ctz(found);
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
    sum = splat_last(r.size, scan_lanes(r, sum));
    return first_of_equals(r, in, n, first_lane(r.size, sum));
}

/* Every lane of `carry` is the same. It does not wait for the result, to keep its chain short. */
SPECIALISED vector scan_vector(rule r, vector lanes, vector *carry, bool exclusive)
{
    vector before = *carry;
    lanes = scan_lanes(r, lanes);
    *carry = combine(r, before, splat_last(r.size, lanes));
    lanes = combine(r, before, lanes);
    if (!exclusive) return lanes;
    return choose_if_disjoint(lane_bits(r.size), splat(4, 1), rotate(r.size, lanes, 1), before);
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

/* The marks of a vector's lanes, from item `first` on. Higher bits may be set too. */
SPECIALISED uint32_t marks_at(size_t size, const uint64_t *marks, size_t first)
{
    uint16_t bits = 0;
    memcpy(&bits, (const char *)marks + first / 8, sizeof(vector) / size > 8 ? 2 : 1);
    return bits >> first % 8;
}

SPECIALISED vector scan_runs_of_vector(rule r, vector lanes, uint32_t marks, vector *carry)
{
    vector heads = splat(4, marks | EDGE), so_far = (lane_bits(r.size) << 1) - 1, before = *carry;
    lanes = scan_from_heads(r, lanes, heads);
    vector last = splat_last(r.size, lanes);
    *carry = choose_if_disjoint(heads, splat_last(r.size, so_far), combine(r, before, last), last);
    return choose_if_disjoint(heads, so_far, combine(r, before, lanes), lanes);
}

SPECIALISED uint64_t scan_runs(rule r, const char *in, const uint64_t *heads, size_t n, char *out,
                               uint64_t start, size_t ahead)
{
    size_t bytes = n * r.size, at = 0;
    vector carry = splat(r.size, start);
    for (; at + sizeof carry <= bytes; at += sizeof carry) {
        prefetch(in, at + ahead);
        store(out + at,
              scan_runs_of_vector(r, load(in + at), marks_at(r.size, heads, at / r.size), &carry));
    }
    if (at < bytes) {
        vector rest = load_part(in + at, bytes - at, identities(r));
        store_part(out + at, bytes - at,
                   scan_runs_of_vector(r, rest, marks_at(r.size, heads, at / r.size), &carry));
    }
    return first_lane(r.size, carry);
}

SPECIALISED vector seed_vector(rule r, vector lanes, uint32_t marks, vector *last, vector seed,
                               bool exclusive)
{
    if (!exclusive) return combine(r, seed, lanes);
    vector own = lane_bits(r.size), rotated = rotate(r.size, lanes, 1);
    vector before = choose_if_disjoint(own, splat(4, 1), rotated, *last);
    *last = rotated;
    return choose_if_disjoint(splat(4, marks), own, combine(r, seed, before), seed);
}

SPECIALISED void seed_runs(rule r, char *lanes, const uint64_t *heads, size_t n, uint64_t carry,
                           uint64_t start, bool exclusive)
{
    vector last = splat(r.size, carry), seed = splat(r.size, start);
    for (size_t at = 0; at < n * r.size; at += sizeof seed)
        store(lanes + at, seed_vector(r, load(lanes + at), marks_at(r.size, heads, at / r.size),
                                      &last, seed, exclusive));
}

#if CPU_VECTOR_BYTES == 64
typedef struct {
    vector carry;
    uint32_t head;  /* whether the next vector starts a run */
    size_t written; /* bytes */
} run_state;

/* Sums of integers run on across runs, which is cheaper. They are taken from each other later. */
SPECIALISED bool runs_on(rule r)
{
    return r.op == MC_OP_SUM && (r.type == MC_U32 || r.type == MC_U64);
}

SPECIALISED void total_vector(rule r, cpu_runs runs, vector keys, vector next, vector lanes,
                              run_state *state)
{
    uint32_t tails = r.size == 4 ? _mm512_cmpneq_epi32_mask((__m512i)keys, (__m512i)next)
                                 : _mm512_cmpneq_epi64_mask((__m512i)keys, (__m512i)next);
    lanes = runs_on(r) ? scan_vector(r, lanes, &state->carry, false)
                       : scan_runs_of_vector(r, lanes, tails << 1 | state->head, &state->carry);
    state->head = tails >> (sizeof lanes / r.size - 1);
    if (runs.out_keys) store_packed(r.size, runs.out_keys + state->written, tails, keys);
    store_packed(r.size, runs.totals + state->written, tails, lanes);
    state->written += (size_t)__builtin_popcount(tails) * r.size;
}

/* Takes each sum from the next, and the last from `rest`. */
SPECIALISED uint64_t take_differences(rule r, char *sums, size_t bytes, vector rest)
{
    vector last = {0}, own = lane_bits(r.size);
    uint64_t closed = 0;
    if (bytes) memcpy(&closed, sums + bytes - r.size, r.size);
    for (size_t at = 0; at < bytes; at += sizeof last) {
        size_t part = bytes - at < sizeof last ? bytes - at : sizeof last;
        vector lanes = load_part(sums + at, part, last), rotated = rotate(r.size, lanes, 1);
        vector before = choose_if_disjoint(own, splat(4, 1), rotated, last);
        store_part(sums + at, part, subtract(r.size, lanes, before));
        last = rotated;
    }
    return first_lane(r.size, subtract(r.size, rest, splat(r.size, closed)));
}

/* The last vector is never full, so its padding starts a run if the last item ends one. */
SPECIALISED size_t total_runs(rule r, cpu_runs runs, size_t n, uint64_t *open)
{
    run_state state = {identities(r), 0, 0};
    size_t bytes = n * r.size, at = 0;
    for (; at + sizeof(vector) <= bytes; at += sizeof(vector)) {
        prefetch(runs.keys, at + runs.ahead);
        prefetch(runs.values, at + runs.ahead);
        total_vector(r, runs, load(runs.keys + at), load(runs.keys + at + r.size),
                     load(runs.values + at), &state);
    }
    total_vector(r, runs, load_part(runs.keys + at, bytes - at, (vector){0}),
                 load_part(runs.keys + at + r.size, bytes - at, (vector){0}),
                 load_part(runs.values + at, bytes - at, identities(r)), &state);
    *open = runs_on(r) ? take_differences(r, runs.totals, state.written, state.carry)
                       : first_lane(r.size, state.carry);
    return state.written / r.size;
}

#define DEFINE_TOTAL_RUNS(name) \
    static size_t name##_total_runs(const cpu_runs *runs, size_t n, uint64_t *open) \
    { \
        return total_runs(name##_rule, *runs, n, open); \
    }
#define TOTAL_RUNS(name) name##_total_runs
#else
#define DEFINE_TOTAL_RUNS(name)
#define TOTAL_RUNS(name) NULL
#endif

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
    static uint64_t name##_scan_runs(const void *in, const uint64_t *heads, size_t n, void *out, \
                                     uint64_t carry, size_t ahead) \
    { \
        return scan_runs(name##_rule, in, heads, n, out, carry, ahead); \
    } \
    static void name##_seed_runs(void *scanned, const uint64_t *heads, size_t n, uint64_t carry, \
                                 uint64_t seed, bool exclusive) \
    { \
        seed_runs(name##_rule, scanned, heads, n, carry, seed, exclusive); \
    } \
    static size_t name##_find(const void *in, size_t n, uint64_t lane) \
    { \
        return find(name##_rule, in, n, lane); \
    } \
    DEFINE_TOTAL_RUNS(name) \
    static const cpu_fold name = {size, \
                                  identity, \
                                  name##_combine, \
                                  name##_reduce, \
                                  name##_scan, \
                                  name##_scan_runs, \
                                  name##_seed_runs, \
                                  name##_find, \
                                  TOTAL_RUNS(name)};
#define DEFINE(op, type, size, identity) \
    DEFINE_NAMED(op##_##type, MC_OP_##op, MC_##type, size, identity)
FOLDS(DEFINE)

#define LIST(op, type, size, identity) [MC_OP_##op][MC_##type] = &op##_##type,
cpu_fold_table CPU_ON_PATH(cpu_folds) = {FOLDS(LIST)};
