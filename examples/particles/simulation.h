/* One rank's part of the run. */
#ifndef PARTICLES_SIMULATION_H
#define PARTICLES_SIMULATION_H

#include "check.h"
#include "layout.h"
#include "ranks.h"

/* The cells that one rank looks after: an even number of whole rows. */
typedef struct {
    uint32_t side; /* of the grid, in cells; even */
    uint32_t first, cells;
} strip;

typedef struct {
    ranks job;
    mc_queue *queue;
    mc_heap *heap;
    mc_program *program;
    uint64_t group_size;
    strip part;
    cell *cells;   /* in pool memory: the strip's, then one row for particles that are leaving */
    uint32_t mean; /* particles in a cell */
} simulation;

static inline mc_kernel *kernel(const simulation *s, const char *name)
{
    mc_kernel *found;
    CHECK(mc_program_kernel(s->program, name, &found));
    return found;
}

#define FOR_EACH(s, name, items, ...) \
    CHECK(MC_LAUNCH((s)->queue, kernel(s, name), \
                    ((items) + (s)->group_size - 1) / (s)->group_size, (s)->group_size, \
                    __VA_ARGS__))

/* The arguments that name the strip. */
#define STRIP(s) (s)->cells, (s)->part.side, (s)->part.first, (s)->part.cells

/* Sends the particles in the row below the strip to the rank that owns it, and takes in those of
 * the rank above. */
void migrate(const simulation *s);

#endif
