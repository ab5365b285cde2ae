/* Counts the particles on the host, by following the frames' links through a copy of the heap. */
#ifndef PARTICLES_CENSUS_H
#define PARTICLES_CENSUS_H

#include "simulation.h"

/* No figure depends on the order of the particles, so the censuses of a grid's parts add up. */
typedef struct {
    uint64_t particles, misplaced, crossings;
    uint64_t id_checksum, state_checksum;
    uint64_t frames, frames_made;
    uint32_t fewest, most; /* that any cell has held */
} census;

/* What `populate` makes: only `particles` and `id_checksum`. */
census census_expected(uint32_t side, uint32_t mean);

/* Of the whole grid. Every rank calls it. */
census census_take(const simulation *s);

#endif
