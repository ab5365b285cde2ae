#include "bins.h"

#include "vectors.h"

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
    size_t lanes = sizeof(vector) / sizeof *samples, i = 0;
    for (; i + lanes <= n; i += lanes) {
        half_vector found = place_vector(even, load(samples + i));
        memcpy(places + i, &found, sizeof found);
    }
    if (i == n) return;
    half_vector found =
        place_vector(even, load_part(samples + i, (n - i) * sizeof *samples, (vector){0}));
    memcpy(places + i, &found, (n - i) * sizeof *places);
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

cpu_binner CPU_ON_PATH(cpu_binning) = {place, count_places, count_bytes, add_up};
