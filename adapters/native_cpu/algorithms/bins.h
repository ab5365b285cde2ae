/* The histogram's loops. */
#ifndef CPU_BINS_H
#define CPU_BINS_H

#include "paths.h"

/* Neighbouring samples are counted in different copies of a small table, so that equal ones do not
 * wait for each other. */
#define CPU_TABLE_COPIES 4

#define CPU_SHORT_RANGE 65536

typedef struct {
    double lower, upper;
    uint32_t bins;
} cpu_even_bins;

/* Edges as lanes of 4 or 8 bytes. Lanes 0 and 1 of `nodes` are the outer ones. The inner ones form
 * a search tree, filled up with the last edge: level l is the 2^l lanes from 2^l + 1 on. A vector's
 * worth of bytes after them can be read. */
typedef struct {
    mc_type type; /* of a lane */
    uint32_t bins, levels;
    char *nodes;
} cpu_edge_tree;

typedef const struct {
    /* Copies `n` samples of `size` bytes that are `step` samples apart. */
    void (*pick)(size_t size, size_t step, const void *in, size_t n, void *out);
    /* Each sample's distance above `lower`, but at most `range`. */
    void (*measure)(const uint64_t *samples, size_t n, uint64_t lower, uint32_t range,
                    uint32_t *out);
    /* Each sample's bin, as mc_histogram_even defines it for floats; `bins` for one outside.
     * `places` is written up to the end of a vector. */
    void (*place)(cpu_even_bins bins, const double *samples, size_t n, uint32_t *places);
    /* The same, and faster. The bounds are floats. */
    void (*place_floats)(cpu_even_bins bins, const float *samples, size_t n, uint32_t *places);
    /* The exact bins of 32-bit integers, between bounds at most CPU_SHORT_RANGE apart. */
    void (*place_words)(cpu_even_bins bins, const uint32_t *samples, size_t n, uint32_t *places);
    /* The bins of at most CPU_BLOCK lanes. `places` is as for `place`. */
    void (*place_between)(const cpu_edge_tree *tree, const void *samples, size_t n,
                          uint32_t *places);
    /* These add to CPU_TABLE_COPIES tables that start `stride` counters apart, which may be 0. */
    void (*count_places)(const uint32_t *places, size_t n, uint32_t *tables, size_t stride);
    void (*count_bytes)(const uint8_t *bytes, size_t n, uint32_t *tables, size_t stride);
    /* Adds the first `n` counters of each copy to `counts`. */
    void (*add_up)(const uint32_t *tables, size_t stride, size_t n, uint64_t *counts);
} cpu_binner;
CPU_DECLARE_PATHS(cpu_binner, cpu_binning);

#endif
