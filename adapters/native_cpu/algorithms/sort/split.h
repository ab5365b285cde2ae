/* One pass of the radix sort: deals items into buckets by their leading digit, keeping their order
 * within each. */
#ifndef CPU_SORT_SPLIT_H
#define CPU_SORT_SPLIT_H

#include "job.h"
#include "move.h"

#define SORT_MAX_DIGIT_BITS 11
#define SORT_MAX_BUCKETS ((size_t)1 << SORT_MAX_DIGIT_BITS)
#define SORT_PARTS_PER_THREAD 2

/* First one part's count for each bucket, then its next place there. */
typedef size_t sort_table[SORT_MAX_BUCKETS];

typedef struct {
    const sort_job *job;
    sort_arrays to, from;
    size_t first, count; /* in both of those */
    size_t wanted;       /* buckets that start after so many items are left out */
    size_t parts;        /* each is read by one thread, and has one of the tables */
    sort_table *tables;

    /* The results. */
    uint64_t *starts; /* of each bucket, and the end of the last */
    size_t buckets;
    bool lopsided; /* one bucket got far more than its share */
} sort_split;

/* No rank may be outside the survey's bounds, which differ. */
void sort_run_split(sort_split *split, sort_survey survey);

/* Bounds for a split on that many threads. They need as many bits as the exact ones. */
sort_survey sort_bounds_for_split(const sort_job *job, const char *keys, size_t count,
                                  size_t threads);

/* The leading `bits` of those in which the keys differ. */
static inline sort_digit sort_leading_digit(sort_survey survey, uint32_t bits)
{
    uint32_t differing = sort_bit_length(survey.greatest - survey.least);
    return (sort_digit){survey.least, differing > bits ? differing - bits : 0};
}

#endif
