/* The sort family's engines. Each takes its programs and scratch before it writes anything. */
#ifndef KIT_SORT_ENGINES_H
#define KIT_SORT_ENGINES_H

#include "algorithms/jobs.h"
#include "algorithms/work.h"

/* These four need values that kit_sort_carries. */
mc_status kit_radix_sort(kit_work *work, const kit_sort_job *job);
mc_status kit_merge_sort(kit_work *work, const kit_sort_job *job);
mc_status kit_sort_segments(kit_work *work, const kit_sort_job *job);
mc_status kit_merge_sequences(kit_work *work, const kit_merge_job *job);

/* Whether values of this size, at these or-ed addresses, are light enough to move in every pass. */
bool kit_sort_carries(size_t value_size, uintptr_t addresses);

static inline uintptr_t kit_merge_value_addresses(const kit_merge_job *job)
{
    return (uintptr_t)job->first.values | (uintptr_t)job->second.values |
           (uintptr_t)job->out_values;
}

/* Other values are gathered by their positions. The gatherer's work is to use no other program. */
typedef struct {
    kit_work *work;
    size_t words; /* of a value */
} kit_gatherer;

mc_status kit_gather_begin(kit_gatherer *gatherer, size_t value_size, uintptr_t addresses);

/* Writes the positions from 0 to n - 1. */
mc_status kit_gather_number(const kit_gatherer *gatherer, uint64_t *positions, size_t n);

/* Fetches `n` values. Positions count through the values of `first` and then those of `second`. */
mc_status kit_gather(const kit_gatherer *gatherer, void *out, const uint64_t *positions, size_t n,
                     mc_sequence first, mc_sequence second);

#endif
