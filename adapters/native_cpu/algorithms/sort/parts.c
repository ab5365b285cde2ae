/* Shares the passes over an array among threads. */
#include <stdatomic.h>

#include "job.h"
#include "workers.h"

#define MAX_SURVEY_PARTS 64
#define RANGES_PER_THREAD 4
#define LEAST_BATCHED 4 /* ranges */
#define CHECKED_AT_ONCE ((size_t)1 << 14)

typedef struct {
    const sort_job *job;
    const char *keys;
    size_t count, parts;
    atomic_bool unsorted; /* orders nothing */
    sort_survey *surveys;
} reading;

typedef struct {
    sort_ranges ranges;
    size_t threads, shared_above;
    atomic_size_t numbered; /* threads; orders nothing */
    atomic_bool has_long;   /* orders nothing */
} range_job;

size_t sort_threads_for(size_t count)
{
    return count < SORT_ITEMS_PER_THREAD
               ? 1
               : kit_smaller(count / SORT_ITEMS_PER_THREAD, cpu_workers_count());
}

static void sort_if_short(range_job *job, size_t index, size_t thread)
{
    const uint64_t *starts = job->ranges.starts;
    size_t count = starts[index + 1] - starts[index];
    if (count > job->shared_above)
        atomic_store_explicit(&job->has_long, true, memory_order_relaxed);
    else if (count)
        job->ranges.alone(job->ranges.data, starts[index], count, thread);
}

void sort_gather_tiny(const sort_job *job, sort_arrays to, sort_arrays from, const uint64_t *starts,
                      size_t ranges)
{
    uint32_t order[SORT_BATCH];
    job->kernels->order_tiny(&job->ranking, from.keys, starts, ranges, order);
    sort_gather(&to, &from,
                &(sort_tags){order, starts[ranges] - starts[0], sizeof *order,
                             sort_bit_length(SORT_BATCH)});
}

/* How many of the first ranges make a batch. */
static size_t count_tiny(const uint64_t *starts, size_t most)
{
    size_t ranges = 0;
    while (ranges < most && starts[ranges + 1] - starts[ranges] <= SORT_FEW &&
           starts[ranges + 1] - starts[0] <= SORT_BATCH)
        ranges++;
    return ranges;
}

static void sort_short_among(range_job *job, size_t index, size_t end, size_t thread)
{
    while (index < end) {
        const uint64_t *starts = job->ranges.starts + index;
        size_t tiny = count_tiny(starts, end - index);
        if (tiny < LEAST_BATCHED) {
            sort_if_short(job, index++, thread);
            continue;
        }
        if (starts[tiny] > starts[0]) job->ranges.batch(job->ranges.data, starts, tiny);
        index += tiny;
    }
}

static void sort_short_ranges(void *data, cpu_share *share)
{
    range_job *job = data;
    size_t thread = 0;
    if (cpu_share_index(share))
        thread = atomic_fetch_add_explicit(&job->numbered, 1, memory_order_relaxed);
    for (size_t index, end; thread < job->threads && cpu_share_claim(share, &index, &end);)
        sort_short_among(job, index, end, thread);
}

void sort_each_range(const sort_job *job, sort_ranges ranges)
{
    range_job all = {ranges, sort_threads_for(job->count), SIZE_MAX, 1, false};
    if (all.threads == 1) {
        sort_short_among(&all, 0, ranges.count, 0);
        return;
    }
    all.shared_above = job->count / all.threads / RANGES_PER_THREAD;
    if (all.shared_above < 2 * SORT_ITEMS_PER_THREAD) all.shared_above = 2 * SORT_ITEMS_PER_THREAD;
    cpu_workers_run(ranges.count, SIZE_MAX, sort_short_ranges, &all);
    for (size_t i = 0; all.has_long && i < ranges.count; i++) {
        size_t count = ranges.starts[i + 1] - ranges.starts[i];
        if (count > all.shared_above) ranges.jointly(ranges.data, ranges.starts[i], count);
    }
}

/* Each part includes the first key of the next. */
static void check_part(void *data, size_t part)
{
    reading *pass = data;
    if (atomic_load_explicit(&pass->unsorted, memory_order_relaxed)) return;
    const sort_ranking *ranking = &pass->job->ranking;
    size_t first = part * CHECKED_AT_ONCE;
    if (!pass->job->kernels->is_sorted(ranking, pass->keys + first * ranking->key_size,
                                       kit_smaller(CHECKED_AT_ONCE + 1, pass->count - first)))
        atomic_store_explicit(&pass->unsorted, true, memory_order_relaxed);
}

bool sort_is_sorted(const sort_job *job, const char *keys, size_t count, size_t threads)
{
    if (threads == 1) return job->kernels->is_sorted(&job->ranking, keys, count);
    reading pass = {.job = job, .keys = keys, .count = count};
    check_part(&pass, 0); /* most input gives itself away before a thread is woken */
    if (!pass.unsorted) cpu_each_piece((count - 1) / CHECKED_AT_ONCE + 1, check_part, &pass);
    return !pass.unsorted;
}

static void survey_part(void *data, size_t part)
{
    reading *pass = data;
    const sort_ranking *ranking = &pass->job->ranking;
    size_t first = sort_part_start(pass->count, pass->parts, part);
    pass->surveys[part] =
        pass->job->kernels->survey(ranking, pass->keys + first * ranking->key_size,
                                   sort_part_start(pass->count, pass->parts, part + 1) - first);
}

sort_survey sort_take_survey(const sort_job *job, const char *keys, size_t count, size_t threads)
{
    if (threads == 1) return job->kernels->survey(&job->ranking, keys, count);
    sort_survey surveys[MAX_SURVEY_PARTS], all = {.least = UINT64_MAX};
    reading pass = {job, keys, count, MAX_SURVEY_PARTS, .surveys = surveys};
    cpu_each_piece(pass.parts, survey_part, &pass);
    for (size_t i = 0; i < pass.parts; i++) {
        if (surveys[i].least < all.least) all.least = surveys[i].least;
        if (surveys[i].greatest > all.greatest) all.greatest = surveys[i].greatest;
        all.ambiguous |= surveys[i].ambiguous;
    }
    return all;
}
