/* Histograms. Each thread counts in tables of its own, which are added up at the end. Bytes are
 * counted by value, and only the 256 totals are placed in bins, unless the samples are as few. */
#include <stdalign.h>
#include <string.h>

#include "algorithms/jobs.h"
#include "algorithms/work.h"
#include "operator.h"
#include "placer.h"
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
    bool by_value;
    cpu_placer placer;

    size_t stride;        /* counters between a table's copies; 0 if it has just one */
    size_t thread_stride; /* between threads' tables; 0 for no tables */
    size_t threads;       /* 1 if the job is not shared */
    uint32_t *tables;     /* NULL to count straight into the result */
    size_t first, end;    /* the samples of this round */
} histogram;

static void count_block(const histogram *job, const void *samples, size_t n, uint32_t *tables)
{
    cpu_binner *binner = CPU_CHOSEN(cpu_binning);
    if (job->by_value) {
        binner->count_bytes(samples, n, tables, job->stride);
        return;
    }
    alignas(64) uint32_t places[CPU_BLOCK];
    cpu_place(&job->placer, samples, n, places);
    if (tables) {
        binner->count_places(places, n, tables, job->stride);
        return;
    }
    const mc_bins bins = job->channel->bins;
    for (size_t i = 0; i < n; i++)
        if (places[i] < bins.bins) bins.counts[places[i]]++;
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
    cpu_place(&job->placer, values, BYTE_VALUES, places);
    CPU_CHOSEN(cpu_binning)->add_up(tables, job->stride, BYTE_VALUES, totals);
    const mc_bins bins = job->channel->bins;
    for (size_t i = 0; i < BYTE_VALUES; i++)
        if (places[i] < bins.bins) bins.counts[places[i]] += totals[i];
}

static bool values_are_bins(const cpu_placer *placer)
{
    return placer->method == CPU_AS_WORDS && placer->range == placer->even.bins &&
           placer->even.lower >= 0;
}

static void add_to_result(const histogram *job, const uint32_t *tables)
{
    const mc_bins *bins = &job->channel->bins;
    if (job->by_value && !values_are_bins(&job->placer))
        add_bytes_to_bins(job, tables);
    else
        CPU_CHOSEN(cpu_binning)
            ->add_up(tables + (job->by_value ? job->placer.lower : 0), job->stride, bins->bins,
                     bins->counts);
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
    memset(job->channel->bins.counts, 0, job->channel->bins.bins * sizeof(uint64_t));
    if (!job->tables) {
        count(job, 0, n, NULL);
        return;
    }
    for (job->first = 0; job->first < n; job->first = job->end) {
        job->end = kit_smaller(job->first + ROUND_SAMPLES, n);
        count_round(job);
    }
}

/* A spare line between copies keeps them from sharing cache sets. */
static void lay_out_tables(histogram *job)
{
    size_t counters = job->by_value ? BYTE_VALUES : job->channel->bins.bins + 1;
    size_t padded = (kit_divide_up(counters, LINE_COUNTERS) + 1) * LINE_COUNTERS;
    job->stride = padded <= SMALL_TABLE ? padded : 0;
    job->thread_stride = job->stride ? CPU_TABLE_COPIES * padded : padded;
}

/* Tables pay only if they are smaller than the input. */
static void plan(histogram *job, const kit_histogram_channel *channel)
{
    job->channel = channel;
    job->size = kit_type_size(channel->type);
    job->by_value = job->size == 1 && channel->n >= 2 * BYTE_VALUES;
    job->threads = 1;
    lay_out_tables(job);
    if (channel->n >= PARALLEL_SAMPLES && channel->n >= cpu_workers_count() * job->thread_stride)
        job->threads = cpu_workers_count();
    else if (!job->by_value && (!job->stride || channel->n < job->thread_stride / 2))
        job->thread_stride = 0;
}

/* The channels use the same memory in turn: for the placer, and then for the tables. */
typedef struct {
    histogram *channels;
    size_t channel_count;
    char *memory;
} histograms;

static void count_channels(void *data)
{
    const histograms *all = data;
    for (histogram *job = all->channels; job < all->channels + all->channel_count; job++) {
        cpu_placer_init(&job->placer, job->channel, all->memory);
        void *tables = all->memory + cpu_placer_bytes(job->channel);
        job->tables = job->thread_stride ? tables : NULL;
        count_channel(job);
    }
}

mc_status adapter_histogram(mc_queue *queue, const kit_histogram_job *whole)
{
    histogram channels[MC_MAX_CHANNELS];
    size_t bytes = 0;
    for (size_t i = 0; i < whole->channel_count; i++) {
        plan(&channels[i], &whole->channels[i]);
        size_t counters = channels[i].threads * channels[i].thread_stride;
        bytes =
            kit_larger(bytes, cpu_placer_bytes(&whole->channels[i]) + counters * sizeof(uint32_t));
    }
    alignas(64) uint32_t own_memory[CPU_TABLE_COPIES * SMALL_TABLE];
    histograms all = {channels, whole->channel_count, (char *)own_memory};
    if (bytes <= sizeof own_memory) return cpu_in_turn(queue, count_channels, &all);
    kit_work work = {.queue = queue};
    KIT_TRY(kit_work_scratch(&work, bytes, 1, &all.memory));
    return kit_work_end(&work, cpu_in_turn(queue, count_channels, &all));
}
