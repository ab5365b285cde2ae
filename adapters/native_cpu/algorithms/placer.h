/* Finds the bins of one channel's samples, be they even or between edges. */
#ifndef CPU_PLACER_H
#define CPU_PLACER_H

#include "algorithms/jobs.h"
#include "bins.h"

typedef enum {
    CPU_BY_EDGES,
    CPU_AS_FLOATS,
    CPU_AS_DOUBLES,
    CPU_AS_WORDS, /* integers in a short range */
    CPU_AS_INTEGERS
} cpu_placing;

typedef struct {
    mc_type type;
    cpu_placing method;
    cpu_even_bins even;    /* for integers of 8 bytes, of their distances above `lower` */
    uint64_t lower, range; /* of integers */
    cpu_edge_tree tree;
} cpu_placer;

/* How much memory a placer needs: whole cache lines, and none for even bins. */
size_t cpu_placer_bytes(const kit_histogram_channel *channel);

void cpu_placer_init(cpu_placer *self, const kit_histogram_channel *channel, void *memory);

/* At most CPU_BLOCK samples. Those outside get the place after the last bin. `places` is written up
 * to the end of a vector. */
void cpu_place(const cpu_placer *self, const void *samples, size_t n, uint32_t *places);

#endif
