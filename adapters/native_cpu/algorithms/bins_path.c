#include "bins.h"

#include <math.h>

#include "vectors.h"

#define MAX_ESTIMATED_BINS 8192 /* with more, too many samples are near an edge */
#define MAX_VECTORS 64
#define PREFETCH_BYTES 4096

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
                    double *restrict out)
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
DEFINE_COUNT(count_bytes, uint8_t)

static void add_up(const uint32_t *tables, size_t stride, size_t n, uint64_t *counts)
{
    _Static_assert(CPU_TABLE_COPIES == 4, "each copy is named here");
    for (size_t i = 0; i < n; i++)
        counts[i] +=
            tables[i] +
            (stride ? tables[i + stride] + tables[i + 2 * stride] + tables[i + 3 * stride] : 0);
}

cpu_binner CPU_ON_PATH(cpu_binning) = {pick,         measure,     place, place_floats,
                                       count_places, count_bytes, add_up};
