/* Histograms with even bins. Each thread counts in tables of its own, which are added up at the
 * end. Bytes are counted by value, and only the 256 totals are placed in bins. */
#include <stdalign.h>
#include <string.h>

#include "algorithms/jobs.h"
#include "algorithms/work.h"
#include "bins.h"
#include "operator.h"
#include "tiles.h"
#include "workers.h"

#define BYTE_VALUES 256
#define SMALL_TABLE 1100 /* counters; all its copies fit the nearest cache */
#define LINE_COUNTERS 16
#define TILE_SAMPLES ((size_t)1 << 15)
#define PARALLEL_SAMPLES (2 * TILE_SAMPLES)
#define ROUND_SAMPLES ((size_t)1 << 31) /* cannot overflow a counter */

typedef struct {
    const kit_histogram_channel *channel;
    size_t size; /* of a sample */
    bool fits_doubles;
    cpu_even_bins even;    /* for integers of 8 bytes, of their distances above `lower` */
    uint64_t lower, range; /* of integers */

    size_t stride;        /* counters between a table's copies; 0 if it has just one */
    size_t thread_stride; /* between threads' tables; 0 for no tables */
    size_t threads;       /* 1 if the job is not shared */
    uint32_t *tables;     /* NULL to count straight into the result */
    size_t first, end;    /* the samples of this round */
} histogram;

/* A double holds every product exactly, and no quotient rounds up to the next whole number. */
static bool integers_fit_doubles(const histogram *job)
{
    return job->range <= UINT32_MAX && job->range * job->even.bins < UINT64_C(1) << 53;
}

static double integer_as_double(mc_type type, uint64_t value)
{
    return kit_type_is_signed_integer(type) ? (double)(int64_t)value : (double)value;
}

static void read_bounds(histogram *job)
{
    mc_type type = job->channel->type;
    const mc_bins *bins = &job->channel->bins;
    job->even.bins = (uint32_t)bins->bins;
    if (kit_type_is_float(type)) {
        job->even.lower = kit_read_float(type, bins->lower);
        job->even.upper = kit_read_float(type, bins->upper);
        job->fits_doubles = true;
        return;
    }
    job->lower = kit_read_integer(type, bins->lower);
    job->range = kit_read_integer(type, bins->upper) - job->lower;
    job->even.lower = job->size == 8 ? 0 : integer_as_double(type, job->lower);
    job->even.upper = job->even.lower + (double)job->range;
    job->fits_doubles = integers_fit_doubles(job);
}

/* A scale gives an estimate that is at most one bin too low. It fits if the bins are fewer than the
 * range; if not, a product fits. */
static void place_integers(const histogram *job, const uint64_t *samples, size_t n,
                           uint32_t *places)
{
    typedef unsigned __int128 wide;
    uint64_t lower = job->lower, range = job->range, bins = job->even.bins;
    uint64_t scale = bins < range ? (uint64_t)(((wide)bins << 64) / range) : 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t offset = kit_smaller(samples[i] - lower, range);
        uint64_t bin = scale ? (uint64_t)((wide)offset * scale >> 64) : offset * bins / range;
        places[i] = (uint32_t)(bin + ((wide)offset * bins >= (wide)(bin + 1) * range));
    }
}

/* At most CPU_BLOCK samples. Those outside get the place after the last bin. */
static void place(const histogram *job, const void *samples, size_t n, uint32_t *places)
{
    mc_type type = job->channel->type;
    cpu_binner *binner = CPU_CHOSEN(cpu_binning);
    mc_type wide_type = !job->fits_doubles                          ? MC_U64
                        : kit_type_is_float(type) && type != MC_F64 ? MC_F32
                                                                    : MC_F64;
    cpu_converter *widen = (*CPU_CHOSEN(cpu_converters))[type][wide_type];
    cpu_block block;
    const void *wide = widen ? &block : samples;
    if (widen && job->size == 8)
        binner->measure(samples, n, job->lower, (uint32_t)job->range, (double *)block.bytes);
    else if (widen)
        widen(samples, n, &block);
    if (wide_type == MC_F32)
        binner->place_floats(job->even, wide, n, places);
    else if (wide_type == MC_F64)
        binner->place(job->even, wide, n, places);
    else
        place_integers(job, wide, n, places);
}

static void count_block(const histogram *job, const void *samples, size_t n, uint32_t *tables)
{
    cpu_binner *binner = CPU_CHOSEN(cpu_binning);
    if (job->size == 1) {
        binner->count_bytes(samples, n, tables, job->stride);
        return;
    }
    alignas(64) uint32_t places[CPU_BLOCK];
    place(job, samples, n, places);
    if (tables) {
        binner->count_places(places, n, tables, job->stride);
        return;
    }
    for (size_t i = 0; i < n; i++)
        if (places[i] < job->even.bins) job->channel->bins.counts[places[i]]++;
}

static void count(const histogram *job, size_t first, size_t end, uint32_t *tables)
{
    size_t step = job->channel->stride;
    for (size_t n; (n = kit_smaller(end - first, CPU_BLOCK)); first += n) {
        const char *samples = (const char *)job->channel->in + first * step * job->size;
        cpu_block picked;
        if (step > 1) CPU_CHOSEN(cpu_binning)->pick(job->size, step, samples, n, &picked);
        count_block(job, step > 1 ? picked.bytes : samples, n, tables);
    }
}

static void count_tiles(void *data, cpu_share *share)
{
    const histogram *job = data;
    uint32_t *tables = job->tables + cpu_share_index(share) * job->thread_stride;
    for (size_t tile, end; cpu_share_claim(share, &tile, &end);)
        count(job, job->first + tile * TILE_SAMPLES,
              kit_smaller(job->first + end * TILE_SAMPLES, job->end), tables);
}

static void add_bytes_to_bins(const histogram *job, const uint32_t *tables)
{
    uint8_t values[BYTE_VALUES];
    uint32_t places[BYTE_VALUES];
    uint64_t totals[BYTE_VALUES] = {0};
    for (size_t i = 0; i < BYTE_VALUES; i++)
        values[i] = (uint8_t)i;
    place(job, values, BYTE_VALUES, places);
    CPU_CHOSEN(cpu_binning)->add_up(tables, job->stride, BYTE_VALUES, totals);
    for (size_t i = 0; i < BYTE_VALUES; i++)
        if (places[i] < job->even.bins) job->channel->bins.counts[places[i]] += totals[i];
}

static void add_to_result(const histogram *job, const uint32_t *tables)
{
    size_t first = 0; /* the first bin's counter */
    if (job->size == 1) {
        bool counters_are_bins = job->range == job->even.bins && job->even.lower >= 0;
        if (!counters_are_bins) {
            add_bytes_to_bins(job, tables);
            return;
        }
        first = job->lower;
    }
    CPU_CHOSEN(cpu_binning)
        ->add_up(tables + first, job->stride, job->even.bins, job->channel->bins.counts);
}

static void count_round(histogram *job)
{
    /* Copy by copy, since memset takes longer to start on a few kilobytes. */
    size_t copy = job->stride ? job->stride : job->thread_stride;
    for (size_t at = 0; at < job->threads * job->thread_stride; at += copy)
        memset(job->tables + at, 0, copy * sizeof *job->tables);
    if (job->threads == 1)
        count(job, job->first, job->end, job->tables);
    else
        cpu_workers_run(kit_divide_up(job->end - job->first, TILE_SAMPLES), SIZE_MAX, count_tiles,
                        job);
    for (size_t thread = 0; thread < job->threads; thread++)
        add_to_result(job, job->tables + thread * job->thread_stride);
}

static void count_channel(histogram *job)
{
    size_t n = job->channel->n;
    read_bounds(job);
    memset(job->channel->bins.counts, 0, job->even.bins * sizeof(uint64_t));
    if (!job->tables) {
        count(job, 0, n, NULL);
        return;
    }
    for (; job->first < n; job->first = job->end) {
        job->end = kit_smaller(job->first + ROUND_SAMPLES, n);
        count_round(job);
    }
}

/* A spare line between copies keeps them from sharing cache sets. */
static void lay_out_tables(histogram *job)
{
    size_t counters = job->size == 1 ? BYTE_VALUES : job->channel->bins.bins + 1;
    size_t padded = (kit_divide_up(counters, LINE_COUNTERS) + 1) * LINE_COUNTERS;
    job->stride = padded <= SMALL_TABLE ? padded : 0;
    job->thread_stride = job->stride ? CPU_TABLE_COPIES * padded : padded;
}

/* Tables pay only if they are smaller than the input. */
static histogram plan(const kit_histogram_channel *channel)
{
    histogram job = {.channel = channel, .size = kit_type_size(channel->type), .threads = 1};
    lay_out_tables(&job);
    if (channel->n >= PARALLEL_SAMPLES && channel->n >= cpu_workers_count() * job.thread_stride)
        job.threads = cpu_workers_count();
    else if (job.size > 1 && (!job.stride || channel->n < job.thread_stride / 2))
        job.thread_stride = 0;
    return job;
}

/* The channels use the same tables in turn. */
typedef struct {
    histogram *channels;
    size_t channel_count;
    uint32_t *tables;
} histograms;

static void count_channels(void *data)
{
    const histograms *all = data;
    for (histogram *job = all->channels; job < all->channels + all->channel_count; job++) {
        job->tables = job->thread_stride ? all->tables : NULL;
        count_channel(job);
    }
}

mc_status adapter_histogram(mc_queue *queue, const kit_histogram_job *whole)
{
    histogram channels[MC_MAX_CHANNELS];
    size_t counters = 0;
    for (size_t i = 0; i < whole->channel_count; i++) {
        if (whole->channels[i].bins.edges) return kit_portable_histogram(queue, whole);
        channels[i] = plan(&whole->channels[i]);
        size_t needed = channels[i].threads * channels[i].thread_stride;
        if (needed > counters) counters = needed;
    }
    alignas(64) uint32_t own_tables[CPU_TABLE_COPIES * SMALL_TABLE];
    histograms all = {channels, whole->channel_count, own_tables};
    if (counters * sizeof *own_tables <= sizeof own_tables)
        return cpu_in_turn(queue, count_channels, &all);
    kit_work work = {.queue = queue};
    KIT_TRY(kit_work_scratch(&work, counters, sizeof *all.tables, &all.tables));
    return kit_work_end(&work, cpu_in_turn(queue, count_channels, &all));
}
