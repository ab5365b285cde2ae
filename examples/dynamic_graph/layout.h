/* The records in device memory, as both the host and the kernels see them. */
#ifndef DYNAMIC_GRAPH_LAYOUT_H
#define DYNAMIC_GRAPH_LAYOUT_H

#include <mc/kernel.h>

/* Neighbours in a hash table, so that all work-items can add to it at once and duplicates meet. */
typedef struct {
    MC_GLOBAL uint32_t *slots; /* a heap block, or NULL */
    uint32_t capacity;
} neighbour_set;

/* All zero is a vertex with no edges. */
typedef struct {
    neighbour_set neighbours;
    MC_GLOBAL uint32_t *higher; /* a heap block: the neighbours of higher rank */
    uint32_t higher_count;
    uint32_t degree; /* within a batch, it also counts the edges that are yet to be inserted */
} vertex;

/* A vertex whose set is too small for the current batch. */
typedef struct {
    neighbour_set old;
    uint32_t vertex;
} growth;

typedef struct {
    uint64_t edges, triangles;
} graph_counts;

#endif
