#include <float.h>
#include <math.h>
#include <string.h>

#include "algorithms.h"

typedef struct {
    mc_type type;
    number lower, upper;
    size_t bins;
} binning;

/* `bins` for a sample outside. */
static size_t bin_of(const binning *even, number sample)
{
    if (is_float(even->type)) {
        double x = sample.real, lower = even->lower.real, upper = even->upper.real;
        if (!(x >= lower && x < upper)) return even->bins;
        return (size_t)fmin((x - lower) * (double)even->bins / (upper - lower),
                            (double)even->bins - 1);
    }
    unsigned __int128 offset = sample.integer - even->lower.integer;
    uint64_t range = even->upper.integer - even->lower.integer;
    return offset < range ? (size_t)(offset * even->bins / range) : even->bins;
}

/* Most are at an edge or next to one, and the edges go on beyond both bounds. */
static number random_sample(const binning *even)
{
    uint64_t bits = next_random();
    int64_t edge = (int64_t)(next_random() % (even->bins + 3)) - 1, nudge = (int64_t)(bits % 3) - 1;
    if (!is_float(even->type)) {
        __int128 range = even->upper.integer - even->lower.integer;
        return (number){bits >> 61
                            ? even->lower.integer + (uint64_t)(range * edge / even->bins + nudge)
                            : bits};
    }
    double width = (even->upper.real - even->lower.real) / (double)even->bins;
    double at = even->lower.real + ((double)edge + (bits >> 63 ? 0.4 : 0)) * width;
    double step = even->type == MC_F64 ? DBL_EPSILON : FLT_EPSILON;
    return (number){.real = bits % 101 ? at * (1 + (double)nudge * step) : NAN};
}

static void check_histogram(binning even, size_t n)
{
    mc_type type = even.type;
    size_t size = even.bins * sizeof(uint64_t);
    number bounds[2];
    put(type, &bounds[0], 0, even.lower);
    put(type, &bounds[1], 0, even.upper);
    even.lower = get(type, &bounds[0], 0);
    even.upper = get(type, &bounds[1], 0);
    void *in = guarded(n * size_of(type));
    uint64_t *counts = memset(guarded(size), 1, size), *expected = guarded(size + sizeof *expected);
    for (size_t i = 0; i < n; i++) {
        put(type, in, i, random_sample(&even));
        expected[bin_of(&even, get(type, in, i))]++;
    }
    OK(mc_histogram_even(queue, type, in, n, &bounds[0], &bounds[1], even.bins, counts));
    if (memcmp(counts, expected, size) != 0)
        cr_assert_fail("%zu samples of type %d in %zu bins", n, type, even.bins);
    release(in, n * size_of(type));
    release(counts, size);
    release(expected, size + sizeof *expected);
}

static void check_bounds(mc_type type, number lower, number upper)
{
    static const size_t bins[] = {1, 7, 100, 1056, 1100, 9000}, lengths[] = {1, 15, 17, 1025, 5000};
    for (size_t b = 0; b < COUNT(bins); b++)
        for (size_t i = 0; i < COUNT(lengths); i++)
            check_histogram((binning){type, lower, upper, bins[b]}, lengths[i]);
    check_histogram((binning){type, lower, upper, bins[next_random() % COUNT(bins)]}, 70001);
}

ON_EVERY_PATH(integer_bins_are_exact)
{
    for (mc_type type = MC_I8; type <= MC_U64; type++) {
        check_bounds(type, identity_of(mc_max(type)), identity_of(mc_min(type)));
        check_bounds(type, (number){20}, (number){120});
    }
    check_bounds(MC_I8, (number){(uint64_t)-50}, (number){50});
    check_bounds(MC_I32, (number){(uint64_t)-9}, (number){65527});
    check_bounds(MC_U32, (number){9}, (number){250000});
    check_histogram((binning){MC_U32, {1}, {UINT32_MAX}, (1 << 21) - 1}, 5000);
    check_histogram((binning){MC_U32, {1}, {UINT32_MAX}, (1 << 21) + 1}, 5000);
    check_bounds(MC_I64, (number){(uint64_t)INT64_MIN + 5},
                 (number){(uint64_t)INT64_MIN + UINT32_MAX});
    check_bounds(MC_U64, (number){UINT64_MAX - 1000}, (number){UINT64_MAX});
    check_bounds(MC_U64, (number){3}, (number){UINT64_C(1) << 33});
}

ON_EVERY_PATH(float_bins_follow_the_formula_in_double)
{
    for (mc_type type = MC_F16; type <= MC_F64; type++)
        check_bounds(type, (number){.real = -0.3}, (number){.real = 1000.7});
    check_bounds(MC_F32, (number){.real = 1e6}, (number){.real = 1e6 + 9});
    check_bounds(MC_F32, (number){.real = -3e38}, (number){.real = 3e38});
    check_bounds(MC_F32, (number){.real = 0}, (number){.real = 1e-42});
    check_histogram((binning){MC_F32, {.real = 0}, {.real = 12.5}, 100}, 5000);
    check_histogram((binning){MC_F16, {.real = 0}, {.real = 1024}, 256}, 5000);
}

/* 256 values that rise through both signs, or through both halves of an unsigned type. */
static number rising(mc_type type, size_t step)
{
    if (is_float(type)) return (number){.real = (double)step - 128};
    return (number){(is_signed(type) ? step - 128 : step) << (8 * size_of(type) - 8)};
}

/* With more than 230 bins, some edges are equal. */
static void check_edges(mc_type type, size_t bins, size_t n)
{
    size_t size = size_of(type), bytes = (bins + 1) * sizeof(uint64_t);
    void *in = guarded(n * size), *edges = guarded((bins + 1) * size);
    uint64_t *counts = guarded(bytes - sizeof *counts), *expected = guarded(bytes);
    for (size_t i = 0; i <= bins; i++)
        put(type, edges, i, rising(type, 8 + 230 * i / bins));
    for (size_t i = 0; i < n; i++) {
        size_t step = next_random() % 256, bin = bins;
        bool is_nan = is_float(type) && i % 37 == 5;
        put(type, in, i, is_nan ? (number){.real = NAN} : rising(type, step));
        if (!is_nan && step >= 8 && step < 238) bin = ((step - 7) * bins - 1) / 230;
        expected[bin]++;
    }
    OK(mc_histogram_range(queue, type, in, n, edges, bins, counts));
    if (memcmp(counts, expected, bins * sizeof *counts) != 0)
        cr_assert_fail("%zu samples of type %d between %zu edges", n, type, bins + 1);
    release(in, n * size);
    release(edges, (bins + 1) * size);
    release(counts, bytes - sizeof *counts);
    release(expected, bytes);
}

ON_EVERY_PATH(samples_find_their_bins_between_edges)
{
    static const size_t bins[] = {1, 2, 3, 16, 17, 100, 256, 257, 5000};
    for (mc_type type = MC_I8; type <= MC_F64; type++)
        for (size_t b = 0; b < COUNT(bins); b++)
            for (size_t n = 1 + b; n < 4000; n = 17 * n + 2)
                check_edges(type, bins[b], n);
    check_edges(MC_I8, 100, 70001);
    check_edges(MC_F64, 3000, 70001);
}

/* Channel c has 10 + 600 * c bins, so that tables of every kind take turns. */
static void check_channels(mc_type type, size_t channel_count, size_t n)
{
    enum { MOST_CHANNELS = 5, MOST_BINS = 10 + 600 * MOST_CHANNELS };
    static uint64_t counts[MOST_CHANNELS][MOST_BINS], expected[MOST_CHANNELS][MOST_BINS];
    size_t size = n * channel_count * size_of(type);
    void *in = guarded(size);
    binning even = {type, {3}, {100}, 0};
    if (is_float(type)) even = (binning){type, {.real = 3}, {.real = 100}, 0};
    number bounds[2];
    put(type, &bounds[0], 0, even.lower);
    put(type, &bounds[1], 0, even.upper);
    mc_bins channels[MOST_CHANNELS];
    memset(expected, 0, sizeof expected);
    for (size_t c = 0; c < channel_count; c++) {
        even.bins = 10 + 600 * c;
        channels[c] = (mc_bins){even.bins, &bounds[0], &bounds[1], NULL, counts[c]};
        for (size_t i = c; i < n * channel_count; i += channel_count) {
            put(type, in, i, random_sample(&even));
            expected[c][bin_of(&even, get(type, in, i))]++;
        }
    }
    OK(mc_histogram(queue, type, in, n, channels, channel_count));
    for (size_t c = 0; c < channel_count; c++)
        cr_assert_arr_eq(counts[c], expected[c], channels[c].bins * sizeof **counts);
    release(in, size);
}

ON_EVERY_PATH(channels_are_counted_apart)
{
    for (mc_type type = MC_I8; type <= MC_F64; type++)
        for (size_t channel_count = 2; channel_count <= 5; channel_count++)
            check_channels(type, channel_count, 2048 + type % 3);
    check_channels(MC_U8, 3, 66000);
}
