/* An undirected graph on a device, whose neighbour lists kernels keep in a heap. */
#ifndef DYNAMIC_GRAPH_GRAPH_H
#define DYNAMIC_GRAPH_GRAPH_H

#include <mc/mc.h>

/* Together these keep three times a degree within 32 bits. */
#define MAX_VERTICES (1U << 30)
#define MAX_BATCH_EDGES (1U << 26)

typedef struct graph graph;

typedef struct {
    uint64_t vertices, edges, triangles;
    uint64_t mallocs;
    double malloc_seconds; /* in the kernels that call mc_heap_malloc */
    uint64_t heap_blocks, heap_bytes;
} graph_report;

graph *graph_create(mc_device *device, size_t heap_size);

/* Edge i joins ends[2 * i] and ends[2 * i + 1], which are below `vertex_count`. */
void graph_add_edges(graph *g, const uint32_t *ends, uint32_t edge_count, uint32_t vertex_count);

/* Call it once, after the last batch. */
graph_report graph_count(graph *g);

/* Frees every list, and checks that this leaves the heap empty. */
void graph_destroy(graph *g);

#endif
