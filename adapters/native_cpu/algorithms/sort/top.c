/* Top-k: one split keeps the buckets that hold the first k items, and only those are sorted. */
#include "split.h"

#define SORTED_WHOLE 2048 /* so few items are not worth a split */

static size_t parts_for(const sort_job *job)
{
    size_t threads = sort_threads_for(job->count);
    return threads == 1 ? 1 : threads * SORT_PARTS_PER_THREAD;
}

/* Gives how many items it has put in `kept`, the first k among them. */
static size_t keep_candidates(const sort_job *job, size_t k, sort_arrays kept, char *scratch)
{
    size_t threads = sort_threads_for(job->count), parts = parts_for(job);
    if (job->count <= SORTED_WHOLE || k > job->count / 2) {
        sort_copy(kept, job->arrays, job->count, threads);
        return job->count;
    }
    sort_survey bounds = sort_bounds_for_split(job, job->arrays.keys, job->count, threads);
    if (bounds.least == bounds.greatest) {
        sort_copy(kept, job->arrays, k, threads);
        return k;
    }
    sort_table *tables = (sort_table *)scratch;
    sort_split split = {
        job,         kept,           job->arrays,      .count = job->count,
        .wanted = k, .parts = parts, .tables = tables, .starts = (uint64_t *)(tables + parts)};
    sort_run_split(&split, bounds);
    return split.starts[split.buckets];
}

/* The candidates, which may be all items. Then room for the split, and later for the sort. */
size_t sort_top_scratch(const sort_job *job)
{
    size_t for_split = (parts_for(job) + 1) * sizeof(sort_table) + sizeof(uint64_t);
    size_t for_sort = sort_by_digits_scratch(job);
    return sort_twin_bytes(job->arrays, job->count) + (for_sort > for_split ? for_sort : for_split);
}

void sort_top(const sort_job *job, size_t k, sort_arrays out, char *scratch)
{
    sort_job candidates = *job;
    candidates.arrays = sort_twins_in(scratch, job->arrays, job->count);
    scratch += sort_twin_bytes(job->arrays, job->count);
    candidates.count = keep_candidates(job, k, candidates.arrays, scratch);
    const uint64_t whole[] = {0, candidates.count};
    candidates.offsets = whole;
    if (!sort_without_scratch(&candidates)) sort_by_digits(&candidates, scratch);
    sort_copy(out, candidates.arrays, k, sort_threads_for(k));
}
