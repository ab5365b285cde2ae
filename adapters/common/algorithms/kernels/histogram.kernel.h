/* One channel's histogram. Each group tallies a part of the samples in counters of its own, and
 * then adds those to the counts. One-byte samples are tallied by value, and binned only then. */

#define MC_NO_BIN 0xffffffffu
#define MC_BY_VALUE (MC_SAMPLE_BYTES == 1)

/* Even bins of floats have the bits of doubles in `lower` and `upper`. Those of integers have their
 * values; `shift` leaves 32 bits of upper - lower, and `scale` is at most 2^32 * bins over those.
 */
typedef struct {
    MC_GLOBAL const mc_sample *edges;
    uint64_t lower, upper, scale;
    uint32_t shift, bins;
    uint64_t quotient, remainder; /* of upper - lower by bins */
} mc_binning;

#if MC_HAS_EDGES
#include "lone_halves.h"

MC_HOT_FUNCTION uint32_t mc_bin_of(const mc_binning *binning, mc_sample_value x)
{
    MC_GLOBAL const mc_sample *edges = binning->edges;
    if (!(mc_sample_load(edges[0]) <= x && x < mc_sample_load(edges[binning->bins])))
        return MC_NO_BIN;
    uint32_t bin = 0;
#ifdef __clang__
    /* It would branch on the choice below, so here each comparison is the bin's next bit. */
    for (uint32_t step = 1u << mc_highest_bit(binning->bins); step; step /= 2)
        bin =
            2 * bin + (mc_sample_load(edges[mc_min_u32((2 * bin + 1) * step, binning->bins)]) <= x);
#else
    for (uint32_t left = binning->bins; left > 1; left -= left / 2)
        bin += mc_sample_load(edges[bin + left / 2]) <= x ? left / 2 : 0;
#endif
    return bin;
}

#elif MC_SAMPLE_IS_FLOAT
MC_HOT_FUNCTION double mc_double_of_bits(uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } view = {bits};
    return view.value;
}

MC_HOT_FUNCTION uint32_t mc_bin_of(const mc_binning *binning, double x)
{
    double lower = mc_double_of_bits(binning->lower), upper = mc_double_of_bits(binning->upper);
    if (!(lower <= x && x < upper)) return MC_NO_BIN;
    return mc_min_u32((uint32_t)((x - lower) * binning->bins / (upper - lower)), binning->bins - 1);
}

#else
/* Whether distance * bins >= bin * (upper - lower), with no product beyond 64 bits. */
MC_HOT_FUNCTION bool mc_reaches(const mc_binning *binning, uint64_t distance, uint64_t bin)
{
    uint64_t whole = bin * binning->quotient, beyond = mc_smaller(distance - whole, 1u << 31);
    return distance >= whole && beyond * binning->bins >= bin * binning->remainder;
}

/* The scale gives an estimate that is never too high, and a few bins too low at most. */
MC_HOT_FUNCTION uint32_t mc_bin_of(const mc_binning *binning, mc_sample x)
{
    uint64_t distance = (uint64_t)x - binning->lower, range = binning->upper - binning->lower;
    if (distance >= range) return MC_NO_BIN;
    if (MC_SAMPLE_BYTES <= 4) {
        uint32_t bin = (uint32_t)(distance * binning->scale >> 32);
        return bin + (distance * binning->bins >= (bin + 1) * range);
    }
    uint32_t bin = (uint32_t)((distance >> binning->shift) * binning->scale >> 32);
    while (mc_reaches(binning, distance, bin + 1))
        bin++;
    return bin;
}
#endif

/* A counter has MC_COPIES copies side by side, so that equal samples do not wait for each other. A
 * CPU keeps them in scratch, and a GPU in local memory; with 0 copies it counts in place. */
#if MC_GROUP_SIZE == 1
#define MC_COUNTER_SPACE MC_GLOBAL
#define mc_increment(counter) ((void)++*(counter))
#else
#define MC_COUNTER_SPACE MC_LOCAL
#define mc_increment(counter) mc_port_local_add(counter, 1)
#endif

MC_HOT_FUNCTION void mc_tally(const mc_binning *binning, mc_sample sample, uint32_t turn,
                              MC_COUNTER_SPACE uint32_t *counters, MC_GLOBAL uint64_t *counts)
{
    uint32_t slot = MC_BY_VALUE ? (uint8_t)sample : mc_bin_of(binning, mc_sample_load(sample));
    if (slot == MC_NO_BIN) return;
#if MC_COPIES
    mc_increment(
        &counters[(size_t)slot * MC_COPIES + (turn + mc_team_rank(MC_GROUP_SIZE)) % MC_COPIES]);
#else
    mc_atomic_add_u64(&counts[slot], 1);
#endif
}

/* Tallies the samples from `begin` in whole batches, and gives the first that is left. A GPU needs
 * many bytes in flight, so it loads adjacent one-byte samples as words. */
#define MC_TALLY_BATCHES(name, unit, SAMPLES) \
    MC_HOT_FUNCTION uint64_t name(const mc_binning *binning, MC_GLOBAL const mc_sample *in, \
                                  uint64_t stride, uint64_t begin, uint64_t end, \
                                  MC_COUNTER_SPACE uint32_t *counters, MC_GLOBAL uint64_t *counts) \
    { \
        const uint32_t batch = MC_BATCH * MC_GROUP_SIZE * SAMPLES; \
        for (; begin + batch <= end; begin += batch) { \
            MC_GLOBAL const unit *from = (MC_GLOBAL const unit *)(in + begin * stride); \
            union { \
                unit whole; \
                mc_sample samples[SAMPLES]; \
            } units[MC_BATCH]; \
            MC_UNROLL_32 \
            for (uint32_t i = 0; i < MC_BATCH; i++) \
                units[i].whole = from[(i * MC_GROUP_SIZE + mc_team_rank(MC_GROUP_SIZE)) * stride]; \
            MC_UNROLL_32 \
            for (uint32_t i = 0; i < MC_BATCH * SAMPLES; i++) \
                mc_tally(binning, units[i / SAMPLES].samples[i % SAMPLES], i, counters, counts); \
        } \
        return begin; \
    }
MC_TALLY_BATCHES(mc_tally_batches, mc_sample, 1)
#if MC_BY_VALUE && MC_GROUP_SIZE > 1
MC_TALLY_BATCHES(mc_tally_words, uint32_t, 4)
#endif

MC_KERNEL void mc_tally_parts(MC_GLOBAL const mc_sample *in, uint64_t n, uint64_t stride,
                              uint64_t part_items, MC_GLOBAL const mc_sample *edges, uint64_t lower,
                              uint64_t upper, uint64_t scale, uint32_t shift, uint32_t bins,
                              MC_GLOBAL uint32_t *scratch, MC_GLOBAL uint64_t *counts)
{
    uint32_t slots = !MC_COPIES ? 0 : MC_BY_VALUE ? 256 : bins;
#if MC_GROUP_SIZE == 1
    MC_GLOBAL uint32_t *counters = scratch + mc_group_id() * slots * MC_COPIES;
#else
    MC_LOCAL_STORAGE uint32_t counters[MC_LOCAL_COUNTERS];
#endif
    const mc_binning binning = {
        edges, lower, upper, scale, shift, bins, (upper - lower) / bins, (upper - lower) % bins};
    for (uint32_t i = mc_local_id(); i < slots * MC_COPIES; i += MC_GROUP_SIZE)
        counters[i] = 0;
    mc_team_sync(MC_GROUP_SIZE);

    uint64_t next = mc_group_id() * part_items, end = mc_smaller(next + part_items, n);
#if MC_BY_VALUE && MC_GROUP_SIZE > 1
    if (stride == 1 && (uintptr_t)(in + next) % 4 == 0)
        next = mc_tally_words(&binning, in, 1, next, end, counters, counts);
#endif
    next = mc_tally_batches(&binning, in, stride, next, end, counters, counts);
    for (next += mc_local_id(); next < end; next += MC_GROUP_SIZE)
        mc_tally(&binning, in[next * stride], 0, counters, counts);
    mc_team_sync(MC_GROUP_SIZE);

    for (uint32_t slot = mc_local_id(); slot < slots; slot += MC_GROUP_SIZE) {
        uint32_t count = 0;
        for (uint32_t copy = 0; copy != MC_COPIES; copy++)
            count += counters[(size_t)slot * MC_COPIES + copy];
        uint32_t bin = MC_BY_VALUE ? mc_bin_of(&binning, (mc_sample)slot) : slot;
        if (count && bin != MC_NO_BIN) mc_atomic_add_u64(&counts[bin], count);
    }
}
