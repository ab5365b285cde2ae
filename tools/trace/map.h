/* A hash table from 64-bit numbers to indices. It starts as zeros, and only grows. */
#ifndef MC_TRACE_MAP_H
#define MC_TRACE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

typedef struct {
    uint64_t key;
    uint32_t index;
    bool used;
} map_entry;

typedef struct {
    map_entry *entries; /* for free() */
    size_t count, capacity;
} number_map;

/* The place of the key's index, valid until the next call. A new key's is MAP_ABSENT. NULL if the
 * host is out of memory. */
uint32_t *map_place(number_map *map, uint64_t key);

#endif
