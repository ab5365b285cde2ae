#include "bins.h"

#include <math.h>

#include "algorithms/element.h"
#include "lanes.h"
#include "numbers.h"
#include "operator.h"

#define MAX_ESTIMATED_BINS 8192 /* with more, too many samples are near an edge */
#define MAX_VECTORS 64
#define PREFETCH_BYTES 4096
#define PERMUTED_WORDS (CPU_VECTOR_BYTES == 16 ? 0 : 8 * WORDS) /* beyond, loads are faster */

typedef VECTOR_OF(double) doubles;
typedef int32_t half_vector __attribute__((vector_size(CPU_VECTOR_BYTES / 2)));

#define DEFINE_PICK(name, type) \
    SPECIALISED void name(size_t step, const type *restrict in, size_t n, type *restrict out) \
    { \
        for (size_t i = 0; i < n; i++) \
            out[i] = in[i * step]; \
    }
DEFINE_PICK(pick_1, uint8_t)
DEFINE_PICK(pick_2, uint16_t)
DEFINE_PICK(pick_4, uint32_t)
DEFINE_PICK(pick_8, uint64_t)

SPECIALISED void pick_by(size_t step, size_t size, const void *in, size_t n, void *out)
{
    if (size == 1) pick_1(step, in, n, out);
    if (size == 2) pick_2(step, in, n, out);
    if (size == 4) pick_4(step, in, n, out);
    if (size == 8) pick_8(step, in, n, out);
}

/* The steps of colour images become vector code. */
static void pick(size_t size, size_t step, const void *in, size_t n, void *out)
{
    if (step == 3)
        pick_by(3, size, in, n, out);
    else if (step == 4)
        pick_by(4, size, in, n, out);
    else
        pick_by(step, size, in, n, out);
}

static void measure(const uint64_t *restrict samples, size_t n, uint64_t lower, uint32_t range,
                    uint32_t *restrict out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (uint32_t)(samples[i] - lower < range ? samples[i] - lower : range);
}

/* Rounding may carry a sample just below `upper` to the number of bins. */
static inline half_vector place_vector(cpu_even_bins even, vector loaded)
{
    doubles samples = (doubles)loaded, bins = (doubles){0} + even.bins;
    doubles places = (samples - even.lower) * bins / (even.upper - even.lower);
    vector inside = (vector)(samples >= even.lower) & (vector)(samples < even.upper);
    vector clipped = choose((vector)(places < bins), (vector)places, (vector)(bins - 1));
    return __builtin_convertvector((doubles)choose(inside, clipped, (vector)bins), half_vector);
}

static void place(cpu_even_bins even, const double *samples, size_t n, uint32_t *places)
{
    for (size_t i = 0, lanes = sizeof(vector) / sizeof *samples; i < n; i += lanes) {
        vector loaded = i + lanes <= n
                            ? load(samples + i)
                            : load_part(samples + i, (n - i) * sizeof *samples, (vector){0});
        half_vector found = place_vector(even, loaded);
        memcpy(places + i, &found, sizeof found);
    }
}

static inline void place_as_doubles(cpu_even_bins even, vector samples, uint32_t *places)
{
    typedef float half_floats __attribute__((vector_size(CPU_VECTOR_BYTES / 2)));
    half_floats halves[2];
    memcpy(halves, &samples, sizeof halves);
    for (size_t i = 0; i < 2; i++) {
        half_vector found =
            place_vector(even, (vector) __builtin_convertvector(halves[i], doubles));
        memcpy(places + i * WORDS / 2, &found, sizeof found);
    }
}

/* From zero, and with bins as wide as a power of two, neither float nor double has to round. */
static bool scales_exactly(cpu_even_bins even, float scale)
{
    uint32_t bits;
    memcpy(&bits, &scale, sizeof bits);
    return even.lower == 0 && bits << 9 == 0 && even.upper * scale == even.bins;
}

/* Else an estimate in float has three roundings, so it is well within `margin` of the true place.
 * That settles the bin unless an edge is as near. Gives a bit for each vector that is not settled.
 */
static uint64_t estimate(cpu_even_bins even, const float *samples, size_t vectors, uint32_t *places)
{
    typedef VECTOR_OF(float) floats;
    typedef VECTOR_OF(int32_t) integers;
    float lower = (float)even.lower, upper = (float)even.upper,
          margin = (float)even.bins * 0x1p-21F;
    float scale = (float)(even.bins / (even.upper - even.lower));
    if (even.bins > MAX_ESTIMATED_BINS || !isnormal(scale) || !isfinite(upper - lower))
        return UINT64_MAX >> (MAX_VECTORS - vectors);
    if (scales_exactly(even, scale)) {
        for (size_t i = 0; i < vectors; i++, samples += WORDS, places += WORDS) {
            prefetch(samples, PREFETCH_BYTES);
            floats loaded = (floats)load(samples);
            vector inside = (vector)(loaded >= 0) & (vector)(loaded < upper);
            vector exact =
                choose(inside, (vector)(loaded * scale), (vector)((floats){0} + (float)even.bins));
            store(places, (vector) __builtin_convertvector((floats)exact, integers));
        }
        return 0;
    }
    uint64_t unsettled = 0;
    for (size_t i = 0; i < vectors; i++, samples += WORDS, places += WORDS) {
        prefetch(samples, PREFETCH_BYTES);
        floats loaded = (floats)load(samples);
        vector inside = (vector)(loaded >= lower) & (vector)(loaded < upper);
        floats guess = (floats)((vector)((loaded - lower) * scale) & inside);
        vector least = (vector) __builtin_convertvector(guess - margin, integers);
        vector most = (vector) __builtin_convertvector(guess + margin, integers);
        store(places, choose(inside, least, splat(4, even.bins)));
        unsettled |= (uint64_t)(bits_of_bytes(least ^ most) != 0) << i;
    }
    return unsettled;
}

static void place_floats(cpu_even_bins even, const float *samples, size_t n, uint32_t *places)
{
    for (size_t vectors; (vectors = n / WORDS);) {
        if (vectors > MAX_VECTORS) vectors = MAX_VECTORS;
        for (uint64_t left = estimate(even, samples, vectors, places); left; left &= left - 1) {
            size_t at = (size_t)__builtin_ctzll(left) * WORDS;
            place_as_doubles(even, load(samples + at), places + at);
        }
        samples += vectors * WORDS;
        places += vectors * WORDS;
        n -= vectors * WORDS;
    }
    if (n) place_as_doubles(even, load_part(samples, n * sizeof *samples, (vector){0}), places);
}

/* The scale is rounded up, which adds less than range / 2^32 to a quotient. One that is not whole
 * lacks at least 1 / range. */
static void place_words(cpu_even_bins even, const uint32_t *restrict samples, size_t n,
                        uint32_t *restrict places)
{
    uint32_t lower = (uint32_t)(int64_t)even.lower, range = (uint32_t)(even.upper - even.lower);
    uint64_t scale = kit_divide_up((uint64_t)even.bins << 32, range);
    for (size_t i = 0; i < n; i++) {
        uint32_t offset = samples[i] - lower < range ? samples[i] - lower : range;
        places[i] = (uint32_t)(offset * scale >> 32);
    }
}

/* Word i of the result is `table[from[i]]`, of `words`. */
static inline vector look_up(const char *table, size_t words, vector from)
{
    vector found = {0};
    if (words > PERMUTED_WORDS) {
        for (size_t i = 0; i < WORDS; i++)
            found[i] = ((const uint32_t *)table)[from[i]];
        return found;
    }
    for (uint32_t first = 0; first < words; first += WORDS)
        found = choose_if_disjoint(from ^ first, splat(4, -(uint32_t)WORDS),
                                   permute(load(table + first * sizeof first), from), found);
    return found;
}

/* All samples go down one level before the next, so that their steps overlap. A sample's way so far
 * is in each word of its lane, and ends as its bin. */
SPECIALISED void descend(rule r, const cpu_edge_tree *tree, const char *samples, size_t vectors,
                         uint32_t *places)
{
    vector ways[sizeof(cpu_block) / sizeof(vector)];
    memset(ways, 0, vectors * sizeof *ways);
    for (size_t width = 1; width >> tree->levels == 0; width *= 2) {
        const char *level = tree->nodes + (width + 1) * r.size;
        for (size_t i = 0; i < vectors; i++) {
            vector from = r.size == 4 ? ways[i] : 2 * ways[i] + (word_numbers() & 1);
            vector edges = look_up(level, width * r.size / 4, from);
            ways[i] = 2 * ways[i] + 1 + less(r, load(samples + i * sizeof edges), edges);
        }
    }
    uint64_t lower = 0, upper = 0;
    memcpy(&lower, tree->nodes, r.size);
    memcpy(&upper, tree->nodes + r.size, r.size);
    for (size_t i = 0; i < vectors; i++, places += sizeof(vector) / r.size) {
        vector lanes = load(samples + i * sizeof lanes);
        vector inside =
            ~less(r, lanes, splat(r.size, lower)) & less(r, lanes, splat(r.size, upper));
        vector bins = choose(inside, ways[i], splat(4, tree->bins));
        if (r.size == 8) bins = permute(bins, 2 * word_numbers());
        memcpy(places, &bins, sizeof bins * 4 / r.size);
    }
}

#define DESCEND_AS(lane, bytes) \
    case lane: \
        descend((rule){.type = (lane), .size = (bytes)}, tree, samples, vectors, places); \
        break

static void place_vectors(const cpu_edge_tree *tree, const void *samples, size_t vectors,
                          uint32_t *places)
{
    switch ((int)tree->type) {
        DESCEND_AS(MC_I32, 4);
        DESCEND_AS(MC_U32, 4);
        DESCEND_AS(MC_F32, 4);
        DESCEND_AS(MC_I64, 8);
        DESCEND_AS(MC_U64, 8);
        DESCEND_AS(MC_F64, 8);
    }
}

static void place_between(const cpu_edge_tree *tree, const void *samples, size_t n,
                          uint32_t *places)
{
    size_t bytes = n * kit_type_size(tree->type), whole = bytes - bytes % sizeof(vector);
    vector lanes[sizeof(cpu_block) / sizeof(vector)];
    memcpy(lanes, samples, whole);
    if (whole < bytes)
        lanes[whole / sizeof *lanes] =
            load_part((const char *)samples + whole, bytes - whole, (vector){0});
    place_vectors(tree, lanes, kit_divide_up(bytes, sizeof *lanes), places);
}

#define DEFINE_COUNT(name, type) \
    static void name(const type *places, size_t n, uint32_t *tables, size_t stride) \
    { \
        const type *end = places + n; \
        for (; end - places >= 2 * CPU_TABLE_COPIES; places += 2 * CPU_TABLE_COPIES) \
            for (size_t i = 0; i < 2 * CPU_TABLE_COPIES; i++) \
                (tables + i % CPU_TABLE_COPIES * stride)[places[i]]++; \
        while (places < end) \
            tables[*places++]++; \
    }
DEFINE_COUNT(count_places, uint32_t)
DEFINE_COUNT(count_each_byte, uint8_t)

#if CPU_VECTOR_BYTES == 64
#define NIBBLE_VALUES 16
#define SLICE 32 /* bytes, one for each bit of a word */

/* Word v has a bit for each byte of the slice whose nibble is v, given those for its four bits. */
static inline vector nibbles_by_value(uint32_t (*planes)[CPU_BLOCK / SLICE], size_t slice)
{
    vector matches = ~(vector){0};
    for (unsigned bit = 0; bit < 4; bit++)
        matches &= splat(4, planes[bit][slice]) ^ ((word_numbers() >> bit & 1) - 1);
    return matches;
}

/* A value's count is that of the bytes that have both its nibbles. That takes two operations on
 * vectors a byte, whatever the data, and no store. `n` is whole vectors, and at most CPU_BLOCK. */
__attribute__((target("avx512vpopcntdq"))) static void count_by_nibbles(const uint8_t *bytes,
                                                                        size_t n, uint32_t *table)
{
    uint32_t planes[8][CPU_BLOCK / SLICE];
    for (size_t at = 0; at < n; at += sizeof(vector)) {
        prefetch(bytes, at + PREFETCH_BYTES);
        __m512i loaded = (__m512i)load(bytes + at);
        for (unsigned bit = 0; bit < 8; bit++) {
            uint64_t plane = _mm512_test_epi8_mask(loaded, _mm512_set1_epi8((char)(1 << bit)));
            memcpy(&planes[bit][at / SLICE], &plane, sizeof plane);
        }
    }
    uint32_t highs[CPU_BLOCK / SLICE][NIBBLE_VALUES];
    for (size_t slice = 0; slice < n / SLICE; slice++)
        store(highs[slice], nibbles_by_value(planes + 4, slice));
    vector counts[NIBBLE_VALUES];
    for (size_t high = 0; high < NIBBLE_VALUES; high++)
        counts[high] = load(table + high * WORDS);
    for (size_t slice = 0; slice < n / SLICE; slice++) {
        vector lows = nibbles_by_value(planes, slice);
        for (size_t high = 0; high < NIBBLE_VALUES; high++)
            counts[high] += (vector)_mm512_popcnt_epi32((__m512i)(lows & highs[slice][high]));
    }
    for (size_t high = 0; high < NIBBLE_VALUES; high++)
        store(table + high * WORDS, counts[high]);
}
#endif

static void count_bytes(const uint8_t *bytes, size_t n, uint32_t *tables, size_t stride)
{
#if CPU_VECTOR_BYTES == 64
    for (size_t part; n >= sizeof(vector) && __builtin_cpu_supports("avx512vpopcntdq");
         bytes += part, n -= part) {
        part = kit_smaller(n - n % sizeof(vector), CPU_BLOCK);
        count_by_nibbles(bytes, part, tables);
    }
#endif
    count_each_byte(bytes, n, tables, stride);
}

static void add_up(const uint32_t *tables, size_t stride, size_t n, uint64_t *counts)
{
    _Static_assert(CPU_TABLE_COPIES == 4, "each copy is named here");
    for (size_t i = 0; i < n; i++)
        counts[i] +=
            tables[i] +
            (stride ? tables[i + stride] + tables[i + 2 * stride] + tables[i + 3 * stride] : 0);
}

cpu_binner CPU_ON_PATH(cpu_binning) = {pick,         measure,     place,
                                       place_floats, place_words, place_between,
                                       count_places, count_bytes, add_up};
