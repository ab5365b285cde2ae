/* Even bins of floats are defined in double. A device without it gets their edges instead. */
#ifndef KIT_ALGORITHMS_EVEN_EDGES_H
#define KIT_ALGORITHMS_EVEN_EDGES_H

#include "kit.h"

/* Writes bins + 1 values of a float type of up to 4 bytes, which bin every sample alike. */
void kit_even_edges(mc_type type, const mc_bins *even, void *edges);

#endif
