/* Numbers 64-bit ids from 0 in the order of their first appearance, so that they index an array. */
#ifndef DYNAMIC_GRAPH_NUMBERING_H
#define DYNAMIC_GRAPH_NUMBERING_H

#include <stddef.h>
#include <stdint.h>

/* Start it as all zero, and free `entries` at the end. */
typedef struct {
    struct numbered_id *entries; /* a hash table, at most half full */
    size_t capacity;             /* a power of two */
    uint32_t count;
} numbering;

void number_ids(numbering *known, const uint64_t *ids, size_t count, uint32_t *numbers);

#endif
