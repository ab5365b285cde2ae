/* Free extents by size, in constant time: 32 bins to each doubling, and a bit for each bin in use.
 *
 * The free end of a range goes into the last bin whatever its size. It is then the last choice, so
 * where a block lands does not depend on how far the range has grown, and a sequence of requests
 * that comes again finds every page mapped. */
#ifndef KIT_POOL_FIT_H
#define KIT_POOL_FIT_H

#include "types.h"

enum { FIT_STEP_BITS = 5, FIT_LAST_BIN = FIT_BINS - 1, FIT_PROBES = 8 };

static inline unsigned fit_bin(size_t size)
{
    size_t grains = size / GRAIN;
    unsigned shift = 63 - FIT_STEP_BITS - __builtin_clzll(grains | 1 << FIT_STEP_BITS);
    return (unsigned)smaller(((size_t)shift << FIT_STEP_BITS) + (grains >> shift), FIT_LAST_BIN);
}

/* Sizes are too random to predict, so these two make a needless store rather than branch. */
static inline void fit_add(fit_index *index, pool_extent *extent)
{
    unsigned bin = fit_bin(extent->size);
    extent->bin = bin = extent->after->is_frontier ? FIT_LAST_BIN : bin;
    pool_extent *first = index->bins[bin];
    extent->next = first;
    (first ? first : extent)->link = &extent->next;
    extent->link = &index->bins[bin];
    index->bins[bin] = extent;
    index->occupied[bin / 64] |= (uint64_t)1 << bin % 64;
}

static inline void fit_remove(fit_index *index, pool_extent *extent)
{
    pool_extent *next = extent->next;
    *extent->link = next;
    (next ? next : extent)->link = extent->link;
    index->occupied[extent->bin / 64] &= ~((uint64_t)!index->bins[extent->bin] << extent->bin % 64);
}

/* The first extent of the first bin in use from `bin` on. */
static inline pool_extent *fit_first_from(const fit_index *index, unsigned bin)
{
    for (uint64_t mask = ~(uint64_t)0 << bin % 64, word = bin / 64; word < FIT_BINS / 64; word++) {
        uint64_t bins = index->occupied[word] & mask;
        if (bins) return index->bins[word * 64 + __builtin_ctzll(bins)];
        mask = ~(uint64_t)0;
    }
    return NULL;
}

static inline pool_extent *fit_next(const fit_index *index, const pool_extent *extent)
{
    return extent->next ? extent->next : fit_first_from(index, extent->bin + 1U);
}

/* One of the smallest extents with at least `size` bytes. It may overlook one that barely fits. */
static inline pool_extent *fit_find(const fit_index *index, size_t size)
{
    pool_extent *extent = fit_first_from(index, fit_bin(size));
    for (unsigned probes = 1; extent && extent->size < size; probes++)
        extent = probes < FIT_PROBES || extent->bin == FIT_LAST_BIN
                     ? fit_next(index, extent)
                     : fit_first_from(index, extent->bin + 1U);
    return extent;
}

#endif
