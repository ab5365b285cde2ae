#include "ranges.h"

#include <stdlib.h>

/* Smaller gaps are the pool's own rounding, and stay in the picture. */
enum { SMALLEST_GAP = 64 * 1024 };

static int by_start(const void *left, const void *right)
{
    uint64_t a = ((const address_range *)left)->start, b = ((const address_range *)right)->start;
    return (a > b) - (a < b);
}

/* Sorts and joins the first `filled` ranges. */
static void merge(address_ranges *self, size_t filled)
{
    qsort(self->ranges, filled, sizeof *self->ranges, by_start);
    self->count = 0;
    for (size_t i = 0; i < filled; i++) {
        address_range next = self->ranges[i];
        address_range *last = self->count ? &self->ranges[self->count - 1] : NULL;
        if (!last || next.start >= last->end + SMALLEST_GAP)
            self->ranges[self->count++] = next;
        else if (next.end > last->end)
            last->end = next.end;
    }
}

/* The last range that starts at or below the address, or else the first. */
static const address_range *find(const address_ranges *self, uint64_t address)
{
    const address_range *first = self->ranges;
    for (size_t count = self->count; count > 1; count -= count / 2)
        if (first[count / 2].start <= address) first += count / 2;
    return first;
}

static bool covers(const address_ranges *self, address_range wanted)
{
    if (!self->count) return false;
    const address_range *range = find(self, wanted.start);
    return range->start <= wanted.start && wanted.end <= range->end;
}

/* Most blocks reuse addresses, so only the few that do not are ever sorted. */
bool ranges_collect(address_ranges *self, const replay *played)
{
    *self = (address_ranges){0};
    size_t filled = 0, capacity = 0;
    for (uint32_t i = 0; i < played->trace->block_count; i++) {
        uint64_t start = (uintptr_t)played->addresses[i];
        address_range used = {start, start + played->trace->blocks[i].size, 0};
        if (!start || covers(self, used)) continue;
        if (filled == capacity) {
            if (filled) merge(self, filled);
            filled = self->count;
            capacity = 2 * filled + 1024;
            address_range *ranges = reallocarray(self->ranges, capacity, sizeof used);
            if (!ranges) return false;
            self->ranges = ranges;
        }
        self->ranges[filled++] = used;
    }
    if (filled) merge(self, filled);
    for (size_t i = 0; i < self->count; i++) {
        self->ranges[i].below = self->bytes;
        self->bytes += self->ranges[i].end - self->ranges[i].start;
    }
    return true;
}

uint64_t ranges_offset(const address_ranges *self, const void *address)
{
    const address_range *range = find(self, (uintptr_t)address);
    return range->below + ((uintptr_t)address - range->start);
}
