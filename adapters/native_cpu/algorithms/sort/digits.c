/* A stable radix sort from the most significant digit down. Each range is surveyed first, so that
 * its digit covers only bits in which its keys differ. A split moves the items between the caller's
 * arrays and their twins in the scratch. Ranges that fit the nearest caches are finished by sorting
 * tags, and then each item moves just once more. All threads split a long range together; shorter
 * ones go to one thread each. */
#include "split.h"
#include "tags.h"

/* The starts of all splits that enclose an item. Their digits have 64 bits in all, and each also
 * records an end. */
#define NESTED_STARTS ((64 / SORT_MAX_DIGIT_BITS + 1) * SORT_MAX_BUCKETS + 64)

typedef struct {
    const sort_job *job;
    sort_arrays arrays[2]; /* the caller's, then their twins */
    sort_table *tables;
    uint64_t *starts; /* NESTED_STARTS for each thread, then for the joint splits */
    uint64_t *tags;   /* tag_capacity for each thread */
    size_t tag_capacity;
} sorter;

/* Where some items are, and the memory that is free for sorting them. */
typedef struct {
    const sorter *sorter;
    bool in_scratch;
    bool lopsided; /* digits divide these keys badly, so wide tags are worth their cost */
    uint64_t *starts;
    /* The rest is set once the items are left to one thread. */
    sort_table *table;
    char *tags;
    uint32_t *spare;
} site;

static sort_arrays arrays_at(const site *where, bool in_scratch, size_t first)
{
    return sort_arrays_at(where->sorter->arrays[in_scratch], first);
}

/* Turns the site into that of the buckets. */
static sort_split split_range(site *where, size_t first, size_t count, sort_survey survey,
                              size_t parts, sort_table *tables)
{
    const sorter *state = where->sorter;
    sort_split split = {state->job,
                        state->arrays[!where->in_scratch],
                        state->arrays[where->in_scratch],
                        first,
                        count,
                        .wanted = count,
                        .parts = parts,
                        .tables = tables,
                        .starts = where->starts};
    sort_run_split(&split, survey);
    where->in_scratch = !where->in_scratch;
    where->lopsided |= split.lopsided && state->job->kernels->quicksort;
    where->starts += split.buckets + 1;
    return split;
}

/* Copies the range home if it is sorted already. */
static bool is_finished(const site *where, size_t first, size_t count, size_t threads)
{
    sort_arrays items = arrays_at(where, where->in_scratch, first);
    if (!sort_is_sorted(where->sorter->job, items.keys, count, threads)) return false;
    if (where->in_scratch) sort_copy(arrays_at(where, false, first), items, count, threads);
    return true;
}

static void sort_alone(site where, size_t first, size_t count);

/* A run of ties takes over its own tags, so its new ones must be no wider. */
static void sort_ties(site where, size_t first, const sort_tags *tags)
{
    const sort_kernels *kernels = sort_kernels_for(tags->size);
    where.in_scratch = false;
    where.lopsided = tags->size == sizeof(uint64_t);
    for (size_t run = 0, count; (count = kernels->find_ties(tags, &run)); run += count) {
        where.tags = (char *)tags->words + run * tags->size;
        sort_alone(where, first + run, count);
    }
}

static void sort_by_tags(const site *where, size_t first, size_t count, sort_survey survey)
{
    const sort_job *job = where->sorter->job;
    sort_arrays home = arrays_at(where, false, first), twin = arrays_at(where, true, first);
    sort_tags tags = {where->tags, count, sizeof(uint32_t), sort_bit_length(count - 1)};
    uint32_t differing = sort_bit_length(survey.greatest - survey.least);
    if (where->lopsided && differing + tags.index_bits > 32) tags.size = sizeof(uint64_t);
    sort_digit digit = sort_leading_digit(survey, sort_tag_digit_bits(tags.size, tags.index_bits));
    if (!where->in_scratch) sort_copy(twin, home, count, 1);
    job->kernels->tag(&job->ranking, twin.keys, digit, &tags);
    sort_order_tags(&tags, differing - digit.shift, where->spare);
    sort_gather(&home, &twin, &tags);
    if (digit.shift) sort_ties(*where, first, &tags);
}

static void sort_few(const site *where, size_t first, size_t count)
{
    const sort_job *job = where->sorter->job;
    sort_arrays home = arrays_at(where, false, first), twin = arrays_at(where, true, first);
    uint32_t order[SORT_FEW];
    job->kernels->order_few(&job->ranking, where->in_scratch ? twin.keys : home.keys, count, order);
    if (!where->in_scratch) sort_copy(twin, home, count, 1);
    sort_gather(&home, &twin, &(sort_tags){order, count, sizeof *order, sort_bit_length(SORT_FEW)});
}

/* This and sort_jointly leave the range sorted in the caller's arrays. */
static void sort_alone(site where, size_t first, size_t count)
{
    if (count <= SORT_FEW) {
        sort_few(&where, first, count);
        return;
    }
    if (is_finished(&where, first, count, 1)) return;
    const sorter *state = where.sorter;
    sort_survey survey =
        sort_take_survey(state->job, arrays_at(&where, where.in_scratch, first).keys, count, 1);
    bool one_split_does = survey.greatest - survey.least < SORT_MAX_BUCKETS;
    if (count <= (where.lopsided && !one_split_does ? state->tag_capacity : SORT_MAX_NARROW_TAGS)) {
        sort_by_tags(&where, first, count, survey);
        return;
    }
    sort_split split = split_range(&where, first, count, survey, 1, where.table);
    for (const uint64_t *start = split.starts; start < split.starts + split.buckets; start++)
        if (start[1] > start[0]) sort_alone(where, start[0], start[1] - start[0]);
}

static void sort_on_thread(const void *data, size_t first, size_t count, size_t thread)
{
    site where = *(const site *)data;
    const sorter *state = where.sorter;
    uint64_t *tags = state->tags + thread * state->tag_capacity;
    where.tags = (char *)tags;
    where.spare = (uint32_t *)tags + state->tag_capacity;
    where.table = state->tables + thread;
    where.starts = state->starts + thread * NESTED_STARTS;
    sort_alone(where, first, count);
}

static void sort_batch(const void *data, const uint64_t *starts, size_t ranges)
{
    const site *where = data;
    sort_arrays home = arrays_at(where, false, starts[0]), twin = arrays_at(where, true, starts[0]);
    if (!where->in_scratch) sort_copy(twin, home, starts[ranges] - starts[0], 1);
    sort_gather_tiny(where->sorter->job, home, twin, starts, ranges);
}

static void sort_jointly(const void *data, size_t first, size_t count)
{
    site where = *(const site *)data;
    const sort_job *job = where.sorter->job;
    size_t threads = sort_threads_for(count);
    if (is_finished(&where, first, count, threads)) return;
    const char *keys = arrays_at(&where, where.in_scratch, first).keys;
    sort_split split =
        split_range(&where, first, count, sort_bounds_for_split(job, keys, count, threads),
                    threads * SORT_PARTS_PER_THREAD, where.sorter->tables);
    sort_each_range(job, (sort_ranges){split.starts, split.buckets, sort_batch, sort_on_thread,
                                       sort_jointly, &where});
}

/* Where the sorter's arrays start in the scratch, after the twins. */
typedef struct {
    size_t threads, tag_capacity;
    size_t tables, starts, joint_starts, tags, end;
} layout;

static layout lay_out(const sort_job *job)
{
    _Static_assert(SORT_ITEMS_PER_THREAD >= SORT_MAX_NARROW_TAGS, "narrow tags always have room");
    layout plan = {.threads = sort_threads_for(job->count)};
    size_t splitters = job->count > SORT_MAX_NARROW_TAGS ? plan.threads : 0;
    plan.tag_capacity = kit_smaller(job->count / plan.threads, SORT_MAX_WIDE_TAGS);
    plan.tables = sort_twin_bytes(job->arrays, job->count);
    plan.starts = plan.tables + splitters * SORT_PARTS_PER_THREAD * sizeof(sort_table);
    plan.joint_starts = plan.starts + splitters * NESTED_STARTS * sizeof(uint64_t);
    plan.tags = plan.joint_starts + (splitters > 1 ? NESTED_STARTS * sizeof(uint64_t) : 0);
    plan.end =
        plan.tags + kit_smaller(job->count, plan.threads * SORT_MAX_WIDE_TAGS) * sizeof(uint64_t);
    return plan;
}

size_t sort_by_digits_scratch(const sort_job *job)
{
    return lay_out(job).end;
}

void sort_by_digits(const sort_job *job, char *scratch)
{
    layout plan = lay_out(job);
    sorter state = {job,
                    {job->arrays, sort_twins_in(scratch, job->arrays, job->count)},
                    (sort_table *)(scratch + plan.tables),
                    (uint64_t *)(scratch + plan.starts),
                    (uint64_t *)(scratch + plan.tags),
                    plan.tag_capacity};
    /* No split will tell how a few keys are spread, and wide tags cost far less than many ties. */
    site where = {&state, .lopsided = job->count <= SORT_MAX_NARROW_TAGS && job->kernels->quicksort,
                  .starts = (uint64_t *)(scratch + plan.joint_starts)};
    sort_each_range(job, (sort_ranges){job->offsets, job->segments, sort_batch, sort_on_thread,
                                       sort_jointly, &where});
}
