#include "bins.h"

#include <math.h>

#include "vectors.h"

#define MAX_ESTIMATED_BINS 8192 /* with more, too many samples are near an edge */
#define PREFETCH_BYTES 4096

typedef VECTOR_OF(double) doubles;
typedef int32_t half_vector __attribute__((vector_size(CPU_VECTOR_BYTES / 2)));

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

/* An estimate in float has three roundings, so it is well within `margin` of the true place. That
 * settles the bin unless an edge is as near. */
static void place_floats(cpu_even_bins even, const float *samples, size_t n, uint32_t *places)
{
    typedef VECTOR_OF(float) floats;
    typedef VECTOR_OF(int32_t) integers;
    float lower = (float)even.lower, upper = (float)even.upper,
          margin = (float)even.bins * 0x1p-21F;
    float scale = (float)(even.bins / (even.upper - even.lower));
    bool estimable = even.bins <= MAX_ESTIMATED_BINS && isnormal(scale) && isfinite(upper - lower);
    vector outside = splat(4, even.bins);
    size_t i = 0;
    for (; estimable && i + WORDS <= n; i += WORDS) {
        prefetch(samples + i, PREFETCH_BYTES);
        floats loaded = (floats)load(samples + i), estimate = (loaded - lower) * scale;
        vector inside = (vector)(loaded >= lower) & (vector)(loaded < upper);
        estimate = (floats)((vector)estimate & inside);
        vector least = (vector) __builtin_convertvector(estimate - margin, integers);
        vector most = (vector) __builtin_convertvector(estimate + margin, integers);
        store(places + i, choose(inside, least, outside));
        if (bits_of_lanes(4, (vector)(least != most)))
            place_as_doubles(even, (vector)loaded, places + i);
    }
    for (; i + WORDS <= n; i += WORDS)
        place_as_doubles(even, load(samples + i), places + i);
    if (i < n)
        place_as_doubles(even, load_part(samples + i, (n - i) * sizeof *samples, outside),
                         places + i);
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

cpu_binner CPU_ON_PATH(cpu_binning) = {place, place_floats, count_places, count_bytes, add_up};
