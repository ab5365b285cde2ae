/* A pool's addresses lie terabytes apart. These are the ranges that blocks used, end to end. */
#ifndef MC_REPLAY_RANGES_H
#define MC_REPLAY_RANGES_H

#include "../replay.h"

typedef struct {
    uint64_t start, end;
    uint64_t below; /* the bytes of all earlier ranges */
} address_range;

typedef struct {
    address_range *ranges; /* for free(), also after a failure */
    size_t count;
    uint64_t bytes;
} address_ranges;

/* False if the host ran out of memory. */
bool ranges_collect(address_ranges *self, const replay *played);

/* How many of the ranges' bytes lie below a block's address. */
uint64_t ranges_offset(const address_ranges *self, const void *address);

#endif
