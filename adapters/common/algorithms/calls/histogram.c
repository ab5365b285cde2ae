/* The histograms' calls. */
#include <math.h>

#include "algorithms/calls/check.h"

/* False if either is a NaN. */
static bool is_at_most(mc_type type, const void *left, const void *right)
{
    if (kit_type_is_float(type)) return kit_read_float(type, left) <= kit_read_float(type, right);
    uint64_t a = kit_read_integer(type, left), b = kit_read_integer(type, right);
    return kit_type_is_signed_integer(type) ? (int64_t)a <= (int64_t)b : a <= b;
}

static mc_status check_even_bins(mc_type type, const void *lower, const void *upper, size_t bins)
{
    KIT_REQUIRE(lower);
    KIT_REQUIRE(upper);
    if (!is_at_most(type, lower, upper) || is_at_most(type, upper, lower))
        return kit_refuse("lower must be less than upper");
    if (kit_type_is_float(type) &&
        !isfinite((kit_read_float(type, upper) - kit_read_float(type, lower)) * (double)bins))
        return kit_refuse("(upper - lower) * bins must be finite");
    return MC_OK;
}

static mc_status check_bins(mc_type type, const mc_bins *bins)
{
    if (bins->bins > MC_MAX_BINS) return kit_refuse("there are at most %d bins", MC_MAX_BINS);
    if (!bins->edges) return check_even_bins(type, bins->lower, bins->upper, bins->bins);
    size_t size = kit_type_size(type);
    const char *edge = bins->edges;
    for (size_t i = 0; i < bins->bins; i++, edge += size)
        if (!is_at_most(type, edge, edge + size))
            return kit_refuse("edges %zu and %zu fall, or one is a NaN", i, i + 1);
    return MC_OK;
}

static mc_status histogram(mc_queue *queue, mc_type type, const char *in, size_t n,
                           const mc_bins *channels, size_t channel_count)
{
    KIT_TRY(kit_check_type(type));
    KIT_REQUIRE(channels);
    if (channel_count == 0 || channel_count > MC_MAX_CHANNELS)
        return kit_refuse("there are from 1 to %d channels", MC_MAX_CHANNELS);
    size_t size = kit_type_size(type), count = 0;
    kit_array arrays[1 + MC_MAX_CHANNELS];
    arrays[0] = (kit_array){"in", KIT_READ, in, n, size * channel_count, size, NULL};
    kit_histogram_channel active[MC_MAX_CHANNELS];
    for (size_t i = 0; i < channel_count; i++) {
        if (channels[i].bins == 0) continue;
        KIT_TRY(check_bins(type, &channels[i]));
        const void *first = (const void *)((uintptr_t)in + i * size);
        active[count++] = (kit_histogram_channel){type, first, n, channel_count, channels[i]};
        arrays[count] = kit_counts("counts", KIT_WRITTEN, channels[i].counts, channels[i].bins);
    }
    if (count == 0) return kit_refuse("there are no bins");
    KIT_TRY(kit_check_arrays(queue, arrays, 1 + count));
    if (n) return kit_run_histogram(queue, &(kit_histogram_job){active, count});
    for (size_t i = 0; i < count; i++)
        KIT_TRY(kit_set_counts(queue, active[i].bins.counts, active[i].bins.bins, 0));
    return MC_OK;
}

mc_status kit_histogram_even(mc_queue *queue, mc_type type, const void *in, size_t n,
                             const void *lower, const void *upper, size_t bins, uint64_t *counts)
{
    const mc_bins channel = {bins, lower, upper, NULL, counts};
    return kit_finish(histogram(queue, type, in, n, &channel, 1),
                      "mc_histogram_even(in=%p, n=%zu, bins=%zu)", in, n, bins);
}

mc_status kit_histogram(mc_queue *queue, mc_type type, const void *in, size_t n,
                        const mc_bins *channels, size_t channel_count)
{
    return kit_finish(histogram(queue, type, in, n, channels, channel_count),
                      "mc_histogram(in=%p, n=%zu, channel_count=%zu)", in, n, channel_count);
}
