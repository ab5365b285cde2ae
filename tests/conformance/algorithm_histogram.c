/* Histograms against serial C. */
#include <math.h>
#include <string.h>

#include "algorithm_fixture.h"

KERNEL_SUITE(algorithm_histogram);

static size_t even_bin(mc_type type, number x, number lower, number upper, size_t bins)
{
    if (!is_float(type))
        return (size_t)((unsigned __int128)(x - lower) * bins / (uint64_t)(upper - lower));
    size_t bin = (size_t)(((double)x - (double)lower) * (double)bins / (double)(upper - lower));
    return bin < bins ? bin : bins - 1;
}

static void count_serially(mc_type type, mirror in, size_t n, size_t channel, size_t stride,
                           const mc_bins *bins, mirror counts)
{
    memset(counts.host, 0, counts.size);
    number lower = get(type, bins->edges ? bins->edges : bins->lower, 0);
    number upper = bins->edges ? get(type, bins->edges, bins->bins) : get(type, bins->upper, 0);
    for (size_t i = 0; i < n; i++) {
        number x = get(type, in.host, i * stride + channel);
        if (!(lower <= x && x < upper)) continue;
        size_t bin = bins->edges ? 0 : even_bin(type, x, lower, upper, bins->bins);
        while (bins->edges && get(type, bins->edges, bin + 1) <= x)
            bin++;
        ((uint64_t *)counts.host)[bin]++;
    }
}

/* Integer samples are moved to within one of a bin's edge, where rounding would show. */
static void check_even(mc_type type, size_t n, number lower, number upper, size_t bins)
{
    mirror in = random_numbers(type, n, true), counts = mirror_of(bins, 8);
    for (size_t i = 0; i < n && !is_float(type); i += 2) {
        uint64_t edge =
            (uint64_t)((unsigned __int128)(upper - lower) * (draw() % (bins + 1)) / bins);
        put(type, in.host, i, fminl(lower + edge + draw() % 2, highest_of(type)));
    }
    upload_mirror(in);
    uint64_t bounds[2];
    put(type, &bounds[0], 0, lower);
    put(type, &bounds[1], 0, upper);
    OK(mc_histogram_even(queue, type, in.device, n, &bounds[0], &bounds[1], bins, counts.device));
    count_serially(type, in, n, 0, 1, &(mc_bins){bins, &bounds[0], &bounds[1], NULL, NULL}, counts);
    EXPECT(counts);
}

static void check_integers(size_t n)
{
    mc_type type = tested_type;
    if (is_float(type)) return;
    check_even(type, n, lowest_of(type), highest_of(type), 7);
    check_even(type, n, 3, 100, 250);
    check_even(type, n, lowest_of(type) + 5, floorl(highest_of(type) / 3), 1000);
    if (builds_are_cheap() || simulated()) check_even(type, n, 1, highest_of(type), 5003);
}

Test(algorithm_histogram, integer_bins_are_exact)
{
    for_each_type(MC_I64, MC_I32, check_integers);
}

/* A GPU loads bytes as words where they are aligned for it, and its part is long enough. */
static void check_bytes(size_t n)
{
    static const int8_t bounds[] = {-100, 90};
    n = n < 1000 ? n : 9 * n;
    mirror in = random_bytes(n + 3, 1), counts = mirror_of(19, 8);
    for (size_t skip = 2; skip <= 3; skip++) {
        OK(mc_histogram_even(queue, MC_I8, (char *)in.device + skip, n, bounds, bounds + 1, 19,
                             counts.device));
        const mirror rest = {(char *)in.host + skip, NULL, n};
        count_serially(MC_I8, rest, n, 0, 1, &(mc_bins){19, bounds, bounds + 1, NULL, NULL},
                       counts);
        EXPECT(counts);
    }
}

Test(algorithm_histogram, bytes_at_any_address)
{
    for_each_size(check_bytes);
}

static void check_floats(size_t n)
{
    if (is_float(tested_type)) check_even(tested_type, n, -49, 98, 147);
}

Test(algorithm_histogram, floats_skip_nans)
{
    for_each_type(MC_F32, MC_F16, check_floats);
}

static void check_channels(size_t n)
{
    enum { CHANNELS = 3, BINS = 5 };
    mc_type type = tested_type;
    uint64_t edges[BINS + 1], lower, upper;
    static const int values[BINS + 1] = {1, 2, 2, 40, 41, 120};
    for (size_t i = 0; i <= BINS; i++)
        put(type, edges, i, values[i]);
    put(type, &lower, 0, 0);
    put(type, &upper, 0, 100);
    mirror in = mirror_of(n * CHANNELS, size_of(type));
    for (size_t i = 0; i < n * CHANNELS; i++)
        put(type, in.host, i, is_float(type) && i % 7 == 0 ? NAN : (number)(draw() % 127));
    upload_mirror(in);
    mirror given = mirror_of(BINS, 8), even = mirror_of(9, 8);
    const mc_bins channels[CHANNELS] = {
        {BINS, NULL, NULL, edges, given.device}, {0}, {9, &lower, &upper, NULL, even.device}};
    OK(mc_histogram(queue, type, in.device, n, channels, CHANNELS));
    count_serially(type, in, n, 0, CHANNELS, &channels[0], given);
    count_serially(type, in, n, 2, CHANNELS, &channels[2], even);
    EXPECT(given);
    EXPECT(even);
}

Test(algorithm_histogram, channels_with_given_and_even_bins)
{
    for_each_type(MC_I8, MC_F64, check_channels);
}
