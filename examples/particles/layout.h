/* The records in device memory, as both the host and the kernels see them. */
#ifndef PARTICLES_LAYOUT_H
#define PARTICLES_LAYOUT_H

#include <mc/kernel.h>

/* Positions are fixed-point numbers, so that every device computes the same ones. */
#define CELL_WIDTH 65536u
#define FRAME_SLOTS 256u

typedef struct {
    uint64_t id;
    uint32_t x, y;
    uint32_t speed_x, speed_y; /* its own, on top of the flow's */
    uint64_t crossings;        /* how often it has changed cells */
} particle;

/* A heap block. All of a cell's frames are full, but for the first, and none is empty. */
typedef struct frame {
    MC_GLOBAL struct frame *next;
    uint64_t count;
    particle slots[FRAME_SLOTS];
} frame;

/* One square of a periodic grid, stored row by row. All zero is an empty one. */
typedef struct {
    MC_GLOBAL frame *first;
    uint64_t frames_made;
    uint32_t population;
    uint32_t fewest, most; /* the population's extremes between steps */
} cell;

MC_FUNCTION uint32_t cell_of(particle p, uint32_t side)
{
    return p.y / CELL_WIDTH * side + p.x / CELL_WIDTH;
}

MC_FUNCTION uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15UL + 1;
    bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15UL;
    return bits ^ bits >> 32;
}

/* A slope of four frames across the grid, so that first frames are half full on average from the
 * start. */
MC_FUNCTION uint32_t first_population(uint32_t index, uint32_t side, uint32_t mean)
{
    return mean - 2 * FRAME_SLOTS +
           (uint32_t)((4 * (uint64_t)index + 2) * FRAME_SLOTS / side / side);
}

MC_FUNCTION uint64_t particle_id(uint32_t first_cell, uint32_t number)
{
    return (uint64_t)first_cell << 32 | number;
}

#endif
