/* One sort, and the engines that can do it. */
#ifndef CPU_SORT_JOB_H
#define CPU_SORT_JOB_H

#include "algorithms/tiles.h"
#include "move.h"

/* With fewer items for it, a thread costs more to wake than it saves. */
#define SORT_ITEMS_PER_THREAD ((size_t)1 << 14)

typedef struct {
    sort_ranking ranking;
    const sort_kernels *kernels;
    sort_arrays arrays;
    size_t count;
    const uint64_t *offsets; /* segments + 1 of them, which never fall and do not pass `count` */
    size_t segments;
} sort_job;

/* How many threads that many items keep busy; at least 1. */
size_t sort_threads_for(size_t count);

/* Where a part starts, if `count` items are shared evenly. */
static inline size_t sort_part_start(size_t count, size_t parts, size_t part)
{
    return count / parts * part + kit_smaller(part, count % parts);
}

/* Sorts some of a job's items: on the calling thread, whose number is below
 * sort_threads_for(job->count), or with the help of all. */
typedef void sort_alone_task(const void *data, size_t first, size_t count, size_t thread);
typedef void sort_joint_task(const void *data, size_t first, size_t count);

/* Sorts adjacent tiny ranges on the calling thread, as one batch for sort_gather_tiny. */
typedef void sort_batch_task(const void *data, const uint64_t *starts, size_t ranges);

/* Adjacent ranges of items, to be sorted one by one. */
typedef struct {
    const uint64_t *starts; /* and the end of the last */
    size_t count;
    sort_batch_task *batch;
    sort_alone_task *alone;
    sort_joint_task *jointly; /* for those so long that one thread would finish late */
    const void *data;
} sort_ranges;

void sort_each_range(const sort_job *job, sort_ranges ranges);

/* Writes a batch in its order. Both arrays start at its first item. */
void sort_gather_tiny(const sort_job *job, sort_arrays to, sort_arrays from, const uint64_t *starts,
                      size_t ranges);

/* The kernels of these names, on up to that many threads. */
bool sort_is_sorted(const sort_job *job, const char *keys, size_t count, size_t threads);
sort_survey sort_take_survey(const sort_job *job, const char *keys, size_t count, size_t threads);

/* Whether keys that are equal are also the same, so that no one can tell which came first. */
bool sort_stability_is_moot(const sort_job *job);

/* Sorts in place if the keys are sorted already, or if no one could tell an unstable sort from a
 * stable one and the path has quicksort. Otherwise it changes nothing and gives false. */
bool sort_without_scratch(const sort_job *job);

/* Sorts the span if it has few different keys. Otherwise it changes nothing and gives false. */
bool sort_by_tally(const sort_job *job, sort_span span);

/* Radix sort: stable, for everything. Scratch is aligned for a cache line, and fewer items never
 * need more of it. */
size_t sort_by_digits_scratch(const sort_job *job);
void sort_by_digits(const sort_job *job, char *scratch);

/* Sorts one long segment of keys of one or two bytes, if stability is moot. Otherwise it changes
 * nothing and gives false. It needs no more scratch than the keys have bytes. */
bool sort_by_counting(const sort_job *job, char *scratch);

/* Writes the first k items of a job with one segment, whose arrays it only reads. */
size_t sort_top_scratch(const sort_job *job, size_t k);
void sort_top(const sort_job *job, size_t k, sort_arrays out, char *scratch);

#endif
