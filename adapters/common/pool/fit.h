/* Free extents by size, in constant time: 32 bins to each doubling, and a bit for each bin in use.
 * A bin is a ring that serves its oldest first, which gives the others time to join neighbours.
 *
 * The free end of a range goes into the last bin whatever its size. It is then the last choice, so
 * where a block lands does not depend on how far the range has grown, and a sequence of requests
 * that comes again finds every page mapped. */
#ifndef KIT_POOL_FIT_H
#define KIT_POOL_FIT_H

#include "types.h"

enum { FIT_STEP_BITS = 5, FIT_LAST_BIN = FIT_BINS - 1, FIT_PROBES = 8 };

/* `condition ? a : b` with no branch. What lies beside a block cannot be predicted,
 * and a wrong guess costs more than doing needless work on a stand-in. */
static inline pool_extent *either(bool condition, const pool_extent *a, const pool_extent *b)
{
    return (pool_extent *)((uintptr_t)b ^ (((uintptr_t)a ^ (uintptr_t)b) & -(uintptr_t)condition));
}

/* Never 0. */
static inline unsigned fit_bin(size_t size)
{
    size_t grains = size / GRAIN;
    unsigned shift = 63 - FIT_STEP_BITS - __builtin_clzll(grains | 1 << FIT_STEP_BITS);
    return (unsigned)kit_smaller(((size_t)shift << FIT_STEP_BITS) + (grains >> shift),
                                 FIT_LAST_BIN);
}

static inline unsigned fit_bin_before(size_t size, const pool_extent *after)
{
    return UNLIKELY(after->is_frontier) ? FIT_LAST_BIN : fit_bin(size);
}

static inline pool_extent *fit_extent(const fit_link *link)
{
    return (pool_extent *)((char *)link - offsetof(pool_extent, in_bin));
}

static inline void fit_add(fit_index *index, pool_extent *extent, unsigned bin)
{
    fit_link *head = &index->bins[bin], *last = head->previous;
    if (UNLIKELY(!last)) last = head; /* bins start as zeros, which need not even be touched */
    index->occupied[bin / 64] |= (uint64_t)1 << bin % 64;
    extent->bin = bin;
    extent->in_bin = (fit_link){head, last};
    last->next = head->previous = &extent->in_bin;
}

static inline void fit_remove(fit_index *index, const pool_extent *extent)
{
    fit_link *next = extent->in_bin.next, *previous = extent->in_bin.previous;
    index->occupied[extent->bin / 64] &= ~((uint64_t)(next == previous) << extent->bin % 64);
    previous->next = next;
    next->previous = previous;
}

/* A bit for each of the 64 bins from `bin` on that is in use. */
static inline uint64_t fit_window(const fit_index *index, size_t bin)
{
    const uint64_t *words = &index->occupied[bin / 64];
    return (uint64_t)(((__uint128_t)words[1] << 64 | words[0]) >> bin % 64);
}

static inline pool_extent *fit_first_in(const fit_index *index, size_t bin, uint64_t window)
{
    return fit_extent(index->bins[bin + (unsigned)__builtin_ctzll(window)].next);
}

/* The first extent of the first bin in use from `bin` on. */
static inline pool_extent *fit_first_from(const fit_index *index, size_t bin)
{
#pragma GCC unroll 1
    for (; bin < FIT_BINS; bin += 64) {
        uint64_t window = fit_window(index, bin);
        if (LIKELY(window)) return fit_first_in(index, bin, window);
    }
    return NULL;
}

static inline pool_extent *fit_next(const fit_index *index, const pool_extent *extent)
{
    if (extent->in_bin.next != &index->bins[extent->bin]) return fit_extent(extent->in_bin.next);
    return fit_first_from(index, extent->bin + 1U);
}

/* One of the smallest extents with at least `size` bytes. It may overlook one that barely fits. */
static inline pool_extent *fit_find(const fit_index *index, size_t size)
{
    size_t bin = fit_bin(size);
    uint64_t window = fit_window(index, bin), later = window & (window - 1);
    pool_extent *extent;
    if (LIKELY(later)) {
        extent = fit_first_in(index, bin, window);
        bool lone_and_short = (extent->size < size) & (extent->in_bin.next == &index->bins[bin]);
        extent = either(lone_and_short, fit_first_in(index, bin, later), extent);
    } else {
        extent = fit_first_from(index, bin);
    }
    for (unsigned probes = 1; extent && UNLIKELY(extent->size < size); probes++)
        extent = probes < FIT_PROBES || extent->bin == FIT_LAST_BIN
                     ? fit_next(index, extent)
                     : fit_first_from(index, extent->bin + 1U);
    return extent;
}

#endif
