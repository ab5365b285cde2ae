/* A random graph with a few hubs and a long tail, the same on every machine. */
#ifndef DYNAMIC_GRAPH_GENERATOR_H
#define DYNAMIC_GRAPH_GENERATOR_H

#include <stdint.h>

#define MAX_GENERATED_EDGES ((uint64_t)1 << 32)

/* Edge `index` of `edge_count`. Some edges repeat, and some are loops. */
void generate_edge(uint64_t index, uint64_t edge_count, uint64_t ends[2]);

#endif
