/* Particles travel between ranks through host memory, so any MPI will do. A message holds a row's
 * particles cell after cell, and is preceded by where each cell's start. */
#include "simulation.h"

typedef struct {
    uint64_t *starts; /* one more than the row has cells */
    particle *particles;
} parcel;

static size_t starts_size(const simulation *s)
{
    return (s->part.side + 1) * sizeof(uint64_t);
}

static size_t particles_size(const simulation *s, const parcel *on_host)
{
    return on_host->starts[s->part.side] * sizeof(particle);
}

static void *on_device(const simulation *s, const void *contents, size_t size)
{
    void *block;
    CHECK(mc_alloc(s->queue, size, &block));
    if (contents) CHECK(mc_copy(s->queue, block, contents, size));
    return block;
}

static parcel pack(const simulation *s)
{
    uint32_t side = s->part.side;
    cell *leaving = s->cells + s->part.cells, *row = host_memory(side * sizeof *row);
    CHECK(mc_copy(s->queue, row, leaving, side * sizeof *row));
    parcel out = {.starts = host_memory(starts_size(s))};
    for (uint32_t column = 0; column < side; column++)
        out.starts[column + 1] = out.starts[column] + row[column].population;
    free(row);

    size_t size = particles_size(s, &out);
    parcel there = {on_device(s, out.starts, starts_size(s)), on_device(s, NULL, size)};
    FOR_EACH(s, "pack", side, s->heap, leaving, side, there.starts, there.particles);
    out.particles = host_memory(size);
    CHECK(mc_copy(s->queue, out.particles, there.particles, size));
    CHECK(mc_free(s->queue, there.starts));
    CHECK(mc_free(s->queue, there.particles));
    return out;
}

static void unpack(const simulation *s, const parcel *in)
{
    uint32_t side = s->part.side;
    parcel there = {on_device(s, in->starts, starts_size(s)),
                    on_device(s, in->particles, particles_size(s, in))};
    FOR_EACH(s, "unpack", side, s->heap, s->cells, side, there.starts, there.particles);
    CHECK(mc_free(s->queue, there.starts));
    CHECK(mc_free(s->queue, there.particles));
}

void migrate(const simulation *s)
{
    parcel out = pack(s), in = {.starts = host_memory(starts_size(s))};
    ranks_pass_on(out.starts, starts_size(s), in.starts, starts_size(s));
    in.particles = host_memory(particles_size(s, &in));
    ranks_pass_on(out.particles, particles_size(s, &out), in.particles, particles_size(s, &in));
    unpack(s, &in);
    free(out.starts);
    free(out.particles);
    free(in.starts);
    free(in.particles);
}
