/* What the sort engines have in common: the description of items, and the cutting of work. */
#ifndef KIT_SORT_PLAN_H
#define KIT_SORT_PLAN_H

#include "algorithms/sort/engines.h"
#include "algorithms/sort/kernels/layout.h"
#include "numbers.h"

typedef struct {
    mc_order order;
    size_t value_size;
    uintptr_t value_addresses; /* or-ed together */
} kit_sort_types;

typedef struct {
    void *keys, *values;
} kit_sort_arrays;

static inline kit_sort_types kit_sort_types_of(const kit_sort_job *job)
{
    return (kit_sort_types){job->order, job->value_size, (uintptr_t)job->values};
}

/* The larger of a key and a value, which take turns in local memory. */
size_t kit_sort_widest(kit_sort_types types);

/* The bit to invert in a signed key, and all those that make a built-in key's ordinal its rank. */
uint64_t kit_sort_sign(mc_order order);
uint64_t kit_sort_flip(mc_order order);

/* A program for a built-in order, whose direction, sign and bit range are given at launch. */
mc_status kit_sort_use_radix(kit_work *work, const char *text, kit_shape shape,
                             kit_sort_types types);

/* A program with any order compiled in. */
mc_status kit_sort_use_merging(kit_work *work, const char *text, const kit_engine *engine,
                               kit_sort_types types);

/* Scratch for a second copy of the job's items. */
mc_status kit_sort_spare(kit_work *work, const kit_sort_job *job, kit_sort_arrays *spare);

/* How many groups keep the device busy. */
size_t kit_sort_busy_groups(const kit_work *work);

/* Cuts `n` items into about that many shares, each of whole tiles and under 2^32 items. */
typedef struct {
    size_t count, items;
} kit_shares;

kit_shares kit_sort_shares(const kit_work *work, size_t n);

/* How many rounds of merging join sorted tiles into one run of `n` items. */
uint32_t kit_sort_rounds(const kit_work *work, size_t n);

static inline uint32_t kit_sort_passes(mc_order order)
{
    return kit_divide_up(order.end_bit - order.begin_bit, MC_DIGIT_BITS);
}

#endif
