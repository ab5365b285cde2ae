/* Top-k: one split keeps the buckets that hold the first k items, and only those are sorted.
 * A small k first narrows the items, in one reading, to the k blocks whose own first items come
 * first. */
#include "split.h"

#define SORTED_WHOLE 2048 /* so few items are not worth a split */
#define LEAST_RARITY 512  /* items for each that is wanted, for blocks to pay */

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
static size_t scratch_for_split(const sort_job *job)
{
    size_t for_split = (parts_for(job) + 1) * sizeof(sort_table) + sizeof(uint64_t);
    size_t for_sort = sort_by_digits_scratch(job);
    return sort_twin_bytes(job->arrays, job->count) + (for_sort > for_split ? for_sort : for_split);
}

static void top_by_split(const sort_job *job, size_t k, sort_arrays out, char *scratch)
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

typedef struct {
    const sort_job *job;
    size_t length;    /* of a block */
    size_t pieces;    /* in which the blocks are read */
    sort_job leaders; /* each block's least rank */
    sort_job kept;    /* the chosen blocks' items */
} blocks;

/* The length balances the number of blocks against the items that are kept. */
static blocks plan_blocks(const sort_job *job, size_t k)
{
    size_t length = (size_t)4 << sort_bit_length(job->count / k) / 2;
    sort_job leaders = {{.key_size = sizeof(uint64_t), .mask = UINT64_MAX},
                        sort_kernels_for(sizeof(uint64_t)),
                        {.key_size = sizeof(uint64_t)},
                        .count = (job->count - 1) / length + 1,
                        .segments = 1};
    blocks plan = {job, length, parts_for(job), leaders, *job};
    plan.kept.count = k * length;
    return plan;
}

static size_t length_of_block(const blocks *plan, size_t block)
{
    return kit_smaller(plan->length, plan->job->count - block * plan->length);
}

static void find_leaders(void *data, size_t piece)
{
    const blocks *plan = data;
    const sort_job *job = plan->job;
    size_t end = sort_part_start(plan->leaders.count, plan->pieces, piece + 1);
    for (size_t block = sort_part_start(plan->leaders.count, plan->pieces, piece); block < end;
         block++) {
        const char *keys = sort_arrays_at(job->arrays, block * plan->length).keys;
        ((uint64_t *)plan->leaders.arrays.keys)[block] =
            sort_take_survey(job, keys, length_of_block(plan, block), 1).least;
    }
}

/* `best` has the k least leaders. Of those that tie with its last, the earliest blocks are taken.
 */
static void keep_blocks(blocks *plan, const uint64_t *best, size_t k)
{
    const uint64_t *leaders = (const uint64_t *)plan->leaders.arrays.keys, bar = best[k - 1];
    size_t ties = 0;
    while (ties < k && best[k - 1 - ties] == bar)
        ties++;
    plan->kept.count = 0;
    for (size_t block = 0; block < plan->leaders.count; block++) {
        if (leaders[block] > bar || (leaders[block] == bar && ties == 0)) continue;
        ties -= leaders[block] == bar;
        size_t length = length_of_block(plan, block);
        sort_copy(sort_arrays_at(plan->kept.arrays, plan->kept.count),
                  sort_arrays_at(plan->job->arrays, block * plan->length), length, 1);
        plan->kept.count += length;
    }
}

/* Takes arrays for the job's items from the scratch. */
static void place_in(char **scratch, sort_job *job)
{
    job->arrays = sort_twins_in(*scratch, job->arrays, job->count);
    *scratch += sort_twin_bytes(job->arrays, job->count);
}

size_t sort_top_scratch(const sort_job *job, size_t k)
{
    if (job->count / k < LEAST_RARITY) return scratch_for_split(job);
    blocks plan = plan_blocks(job, k);
    return 2 * sort_twin_bytes(plan.leaders.arrays, plan.leaders.count) +
           sort_twin_bytes(plan.kept.arrays, plan.kept.count) + scratch_for_split(&plan.leaders) +
           scratch_for_split(&plan.kept);
}

void sort_top(const sort_job *job, size_t k, sort_arrays out, char *scratch)
{
    if (job->count / k < LEAST_RARITY) {
        top_by_split(job, k, out, scratch);
        return;
    }
    blocks plan = plan_blocks(job, k);
    sort_job best = plan.leaders;
    place_in(&scratch, &plan.leaders);
    place_in(&scratch, &best);
    place_in(&scratch, &plan.kept);
    cpu_each_piece(plan.pieces, find_leaders, &plan);
    top_by_split(&plan.leaders, k, best.arrays, scratch);
    keep_blocks(&plan, (const uint64_t *)best.arrays.keys, k);
    top_by_split(&plan.kept, k, out, scratch);
}
