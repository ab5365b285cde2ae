#include "placer.h"

#include <string.h>

#include "numbers.h"
#include "operator.h"

#define LINE 64

static uint32_t levels_for(size_t bins)
{
    return bins > 1 ? 64 - (uint32_t)__builtin_clzll(bins - 1) : 0;
}

size_t cpu_placer_bytes(const kit_histogram_channel *channel)
{
    if (!channel->bins.edges) return 0;
    size_t lanes = ((size_t)1 << levels_for(channel->bins.bins)) + 1;
    return kit_round_up(lanes * kit_type_size(cpu_lane_type(channel->type)), LINE) + LINE;
}

static void set_node(const cpu_placer *self, size_t node, const mc_bins *bins, size_t edge)
{
    const char *from = (const char *)bins->edges + edge * kit_type_size(self->type);
    char *nodes = self->tree.nodes;
    if (kit_type_size(self->type) == 8) {
        memcpy(nodes + node * 8, from, 8);
    } else if (kit_type_is_float(self->type)) {
        memcpy(nodes + node * 4, &(float){(float)kit_read_float(self->type, from)}, 4);
    } else {
        memcpy(nodes + node * 4, &(uint32_t){(uint32_t)kit_read_integer(self->type, from)}, 4);
    }
}

static void plant_tree(cpu_placer *self, const mc_bins *bins, void *memory)
{
    self->method = CPU_BY_EDGES;
    self->tree = (cpu_edge_tree){cpu_lane_type(self->type), (uint32_t)bins->bins,
                                 levels_for(bins->bins), memory};
    set_node(self, 0, bins, 0);
    set_node(self, 1, bins, bins->bins);
    size_t leaves = (size_t)1 << self->tree.levels, node = 2;
    for (size_t step = leaves; step > 1; step /= 2)
        for (size_t edge = step / 2; edge < leaves; edge += step)
            set_node(self, node++, bins, kit_smaller(edge, bins->bins));
}

/* A double holds every product exactly, and no quotient rounds up to the next whole number. */
static bool integers_fit_doubles(const cpu_placer *self)
{
    return self->range <= UINT32_MAX && self->range * self->even.bins < UINT64_C(1) << 53;
}

static void read_integer_bounds(cpu_placer *self, const mc_bins *bins)
{
    bool is_wide = kit_type_size(self->type) == 8;
    self->lower = kit_read_integer(self->type, bins->lower);
    self->range = kit_read_integer(self->type, bins->upper) - self->lower;
    self->even.lower = is_wide ? 0 : (double)(int64_t)self->lower;
    self->even.upper = self->even.lower + (double)self->range;
    if (!integers_fit_doubles(self))
        self->method = CPU_AS_INTEGERS;
    else
        self->method = self->range <= CPU_SHORT_RANGE ? CPU_AS_WORDS : CPU_AS_DOUBLES;
}

void cpu_placer_init(cpu_placer *self, const kit_histogram_channel *channel, void *memory)
{
    const mc_bins *bins = &channel->bins;
    self->type = channel->type;
    self->even.bins = (uint32_t)bins->bins;
    if (bins->edges) {
        plant_tree(self, bins, memory);
    } else if (kit_type_is_float(self->type)) {
        self->even.lower = kit_read_float(self->type, bins->lower);
        self->even.upper = kit_read_float(self->type, bins->upper);
        self->method = self->type == MC_F64 ? CPU_AS_DOUBLES : CPU_AS_FLOATS;
    } else {
        read_integer_bounds(self, bins);
    }
}

/* A scale gives an estimate that is at most one bin too low. It fits if the bins are fewer than the
 * range; if not, a product fits. */
static void place_integers(const cpu_placer *self, const uint64_t *samples, size_t n,
                           uint32_t *places)
{
    typedef unsigned __int128 wide;
    uint64_t lower = self->lower, range = self->range, bins = self->even.bins;
    uint64_t scale = bins < range ? (uint64_t)(((wide)bins << 64) / range) : 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t offset = kit_smaller(samples[i] - lower, range);
        uint64_t bin = scale ? (uint64_t)((wide)offset * scale >> 64) : offset * bins / range;
        places[i] = (uint32_t)(bin + ((wide)offset * bins >= (wide)(bin + 1) * range));
    }
}

/* Gives the samples as another type: where they are, or if they need converting, in `block`. */
static const void *widened(mc_type from, mc_type to, const void *samples, size_t n,
                           cpu_block *block)
{
    cpu_converter *widen = (*CPU_CHOSEN(cpu_converters))[from][to];
    if (!widen) return samples;
    widen(samples, n, block);
    return block;
}

void cpu_place(const cpu_placer *self, const void *samples, size_t n, uint32_t *places)
{
    cpu_binner *binner = CPU_CHOSEN(cpu_binning);
    mc_type type = self->type;
    cpu_block block;
    uint32_t distances[CPU_BLOCK];
    bool may_measure = self->method == CPU_AS_WORDS || self->method == CPU_AS_DOUBLES;
    if (may_measure && cpu_without_sign(type) == MC_U64) {
        binner->measure(samples, n, self->lower, (uint32_t)self->range, distances);
        samples = distances;
        type = MC_U32;
    }
    switch (self->method) {
    case CPU_BY_EDGES:
        samples = widened(type, cpu_without_sign(self->tree.type), samples, n, &block);
        binner->place_between(&self->tree, samples, n, places);
        break;
    case CPU_AS_FLOATS:
        binner->place_floats(self->even, widened(type, MC_F32, samples, n, &block), n, places);
        break;
    case CPU_AS_DOUBLES:
        binner->place(self->even, widened(type, MC_F64, samples, n, &block), n, places);
        break;
    case CPU_AS_WORDS:
        binner->place_words(self->even, widened(type, MC_U32, samples, n, &block), n, places);
        break;
    case CPU_AS_INTEGERS:
        place_integers(self, widened(type, MC_U64, samples, n, &block), n, places);
    }
}
