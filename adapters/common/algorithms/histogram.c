/* The portable histograms: one launch for each channel. */
#include <stdlib.h>
#include <string.h>

#include "algorithms/even_edges.h"
#include "algorithms/fold.h"

extern const char kit_histogram_kernels[];

static const kit_engine tallying = {"histogram", {256, 16}, 1 << 16};

enum { LOCAL_COUNTERS = 4096, COPIES = 4, SERIAL_BATCH = 8 };

/* No 32-bit counter can wrap in a part of this length. */
#define LONGEST_PART ((size_t)1 << 31)

typedef struct {
    mc_program *program;
    kit_parts parts;
    size_t counters; /* in scratch, for each part */
} channel_plan;

static size_t slots_of(const kit_histogram_channel *channel)
{
    return kit_type_size(channel->type) == 1 ? 256 : channel->bins.bins;
}

/* A part is long enough to be worth clearing and adding up its counters. Counts are exact, so a CPU
 * may have as few parts as it has threads. */
static kit_parts cut(const kit_work *work, size_t n, size_t counters)
{
    size_t items = kit_cut(work, n).items;
    size_t share = kit_divide_up(n, work->queue->device->description.compute_units);
    size_t worthwhile = work->shape.group_size == 1 ? 256 * counters : 0;
    if (worthwhile > share) worthwhile = share;
    if (items < worthwhile) items = worthwhile;
    if (items < counters) items = counters;
    if (items > LONGEST_PART) items = LONGEST_PART;
    return (kit_parts){kit_divide_up(n, items), items};
}

static mc_status plan_channel(kit_work *work, const kit_histogram_channel *channel,
                              channel_plan *plan)
{
    size_t size = kit_type_size(channel->type), slots = slots_of(channel);
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, &tallying, size, &shape));
    bool serial = shape.group_size == 1;
    size_t copies = slots * COPIES <= LOCAL_COUNTERS ? COPIES : serial || slots <= LOCAL_COUNTERS;
    kit_recipe recipe;
    kit_recipe_begin(&recipe, kit_histogram_kernels, shape);
    kit_recipe_element(&recipe, "mc_sample", mc_scalar(channel->type));
    kit_recipe_number(&recipe, "MC_HAS_EDGES", channel->bins.edges != NULL);
    kit_recipe_number(&recipe, "MC_COPIES", copies);
    kit_recipe_number(&recipe, "MC_LOCAL_COUNTERS", copies ? LOCAL_COUNTERS : 1);
    kit_recipe_number(&recipe, "MC_BATCH", serial ? SERIAL_BATCH : shape.items);
    KIT_TRY(kit_work_use(work, &recipe));
    *plan = (channel_plan){work->program, cut(work, channel->n, slots * copies),
                           serial ? slots * copies : 0};
    return MC_OK;
}

static uint64_t bound_bits(mc_type type, const void *bound)
{
    if (!kit_type_is_float(type)) return kit_read_integer(type, bound);
    double value = kit_read_float(type, bound);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static mc_status tally(kit_work *work, const kit_histogram_channel *channel,
                       const channel_plan *plan, void *edges, uint32_t *counters)
{
    const mc_bins *bins = &channel->bins;
    uint64_t lower = 0, upper = 1;
    if (bins->edges) {
        KIT_TRY(kit_copy(work->queue, edges, bins->edges,
                         (bins->bins + 1) * kit_type_size(channel->type)));
    } else {
        lower = bound_bits(channel->type, bins->lower);
        upper = bound_bits(channel->type, bins->upper);
    }
    uint64_t range = upper - lower;
    uint32_t shift = range >> 32 ? 32 - __builtin_clzll(range) : 0;
    uint64_t scale = ((uint64_t)bins->bins << 32) / ((range >> shift) + (shift != 0));
    KIT_TRY(kit_fill(work->queue, bins->counts, &(uint32_t){0}, sizeof(uint32_t),
                     bins->bins * sizeof *bins->counts));
    work->program = plan->program;
    return KIT_RUN(work, "mc_tally_parts", plan->parts.count, channel->in, channel->n,
                   channel->stride, plan->parts.items, edges, lower, upper, scale, shift,
                   bins->bins, counters, bins->counts);
}

/* The channels use the same scratch in turn. */
static mc_status histogram(kit_work *work, const kit_histogram_job *job)
{
    channel_plan plans[MC_MAX_CHANNELS];
    size_t most_edges = 0, most_counters = 0;
    for (size_t i = 0; i < job->channel_count; i++) {
        const mc_bins *bins = &job->channels[i].bins;
        KIT_TRY(plan_channel(work, &job->channels[i], &plans[i]));
        size_t counters = plans[i].parts.count * plans[i].counters;
        if (counters > most_counters) most_counters = counters;
        if (bins->edges && bins->bins >= most_edges) most_edges = bins->bins + 1;
    }
    void *edges;
    uint32_t *counters;
    KIT_TRY(kit_work_scratch(work, most_edges, kit_type_size(job->channels->type), &edges));
    KIT_TRY(kit_work_scratch(work, most_counters, sizeof *counters, &counters));
    for (size_t i = 0; i < job->channel_count; i++)
        KIT_TRY(tally(work, &job->channels[i], &plans[i], edges, counters));
    return MC_OK;
}

static mc_status histogram_without_double(kit_work *work, const kit_histogram_job *job)
{
    kit_histogram_channel channels[MC_MAX_CHANNELS];
    size_t size = kit_type_size(job->channels->type), edge_count = 0;
    for (size_t i = 0; i < job->channel_count; i++)
        if (!job->channels[i].bins.edges) edge_count += job->channels[i].bins.bins + 1;
    if (edge_count == 0) return histogram(work, job);
    char *edges = malloc(edge_count * size), *next = edges;
    if (!edges) return kit_fail_host_memory();
    for (size_t i = 0; i < job->channel_count; i++) {
        channels[i] = job->channels[i];
        if (channels[i].bins.edges) continue;
        kit_even_edges(channels[i].type, &channels[i].bins, next);
        channels[i].bins.edges = next;
        next += (channels[i].bins.bins + 1) * size;
    }
    mc_status status = histogram(work, &(kit_histogram_job){channels, job->channel_count});
    free(edges);
    return status;
}

static mc_status histogram_anywhere(kit_work *work, const kit_histogram_job *job)
{
    mc_type type = job->channels->type;
    if (work->queue->device->description.lacks_double && kit_type_is_float(type) && type != MC_F64)
        return histogram_without_double(work, job);
    return histogram(work, job);
}
KIT_PORTABLE(histogram, histogram_anywhere)
