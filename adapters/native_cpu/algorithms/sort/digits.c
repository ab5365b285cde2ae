/* A stable radix sort from the most significant digit down. Each range is surveyed first, so that
 * its digit covers only bits in which its keys differ. A split moves the items between the caller's
 * arrays and their twins in the scratch. Ranges that fit the nearest caches are finished by sorting
 * tags, and then each item moves just once more. All threads split a long range together; shorter
 * ones go to one thread each. */
#include <string.h>

#include "job.h"
#include "move.h"
#include "tags.h"

#define CACHE_LINE 64
#define MAX_DIGIT_BITS 8
#define MAX_BUCKETS ((size_t)1 << MAX_DIGIT_BITS)
#define WANTED_BUCKET_BITS 11 /* buckets of about 2^11 items */
#define BATCH 256
#define PARTS_PER_THREAD 4

typedef struct {
    size_t first, count;
    bool in_scratch;
} range;

typedef size_t bucket_sizes[MAX_BUCKETS];

typedef struct {
    const sort_job *job;
    char *keys[2], *values[2]; /* the caller's, then their twins */
    bucket_sizes *tables;      /* one for each part of a joint split */
    uint32_t *tags;            /* for each thread, tag_capacity of them and as many spare */
    size_t tag_capacity;
} sorter;

/* Where some ranges are now. */
typedef struct {
    const sorter *sorter;
    bool in_scratch;
} shelf;

/* What one thread works with. */
typedef struct {
    uint32_t *tags, *spare;
} desk;

typedef struct {
    const sorter *sorter;
    range whole;
    sort_digit digit;
    size_t buckets, parts;
    bucket_sizes *tables; /* of each part: first its counts, then its next place in each bucket */
    uint64_t starts[MAX_BUCKETS + 1];
} split;

static char *keys_of(const sorter *state, range items)
{
    return state->keys[items.in_scratch] + items.first * state->job->ranking.key_size;
}

static char *values_of(const sorter *state, range items)
{
    return state->values[items.in_scratch] + items.first * state->job->value_size;
}

static range twin_of(range items)
{
    return (range){items.first, items.count, !items.in_scratch};
}

static range part_of(const split *pass, size_t part)
{
    size_t first = sort_part_start(pass->whole.count, pass->parts, part);
    size_t end = sort_part_start(pass->whole.count, pass->parts, part + 1);
    return (range){pass->whole.first + first, end - first, pass->whole.in_scratch};
}

static range bucket_of(const split *pass, size_t bucket)
{
    size_t first = pass->starts[bucket];
    return (range){first, pass->starts[bucket + 1] - first, !pass->whole.in_scratch};
}

static void copy_to_twin(const sorter *state, range items)
{
    const sort_job *job = state->job;
    memcpy(keys_of(state, twin_of(items)), keys_of(state, items),
           items.count * job->ranking.key_size);
    memcpy(values_of(state, twin_of(items)), values_of(state, items),
           items.count * job->value_size);
}

static void copy_part(void *data, size_t part)
{
    const split *pass = data;
    copy_to_twin(pass->sorter, part_of(pass, part));
}

/* The leading `bits` of those in which the keys differ. */
static sort_digit leading_digit(sort_survey survey, uint32_t bits)
{
    uint32_t differing = sort_bit_length(survey.greatest - survey.least);
    return (sort_digit){survey.least, differing > bits ? differing - bits : 0};
}

/* Takes the next batch off the range, and gives its digits. */
static range next_batch(const split *pass, range *rest, uint32_t *digits)
{
    const sort_job *job = pass->sorter->job;
    range batch = {rest->first, sort_min(rest->count, BATCH), rest->in_scratch};
    job->kernels->tag(&job->ranking, keys_of(pass->sorter, batch), batch.count, pass->digit, 0,
                      digits);
    rest->first += batch.count;
    rest->count -= batch.count;
    return batch;
}

static void count_part(void *data, size_t part)
{
    const split *pass = data;
    size_t *counts = memset(pass->tables[part], 0, pass->buckets * sizeof *counts);
    for (range rest = part_of(pass, part); rest.count;) {
        uint32_t digits[BATCH];
        size_t count = next_batch(pass, &rest, digits).count;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            counts[digits[i]]++;
    }
}

static void counts_to_places(split *pass)
{
    size_t place = pass->whole.first;
    for (size_t bucket = 0; bucket < pass->buckets; bucket++) {
        pass->starts[bucket] = place;
        for (size_t part = 0; part < pass->parts; part++) {
            size_t count = pass->tables[part][bucket];
            pass->tables[part][bucket] = place;
            place += count;
        }
    }
    pass->starts[pass->buckets] = place;
}

static void scatter_part(void *data, size_t part)
{
    const split *pass = data;
    const sorter *state = pass->sorter;
    const sort_job *job = state->job;
    size_t *next = pass->tables[part];
    for (range rest = part_of(pass, part); rest.count;) {
        uint32_t digits[BATCH];
        size_t places[BATCH];
        range batch = next_batch(pass, &rest, digits);
#pragma GCC unroll 4
        for (size_t i = 0; i < batch.count; i++)
            places[i] = next[digits[i]]++;
        sort_scatter(state->keys[!batch.in_scratch], keys_of(state, batch), job->ranking.key_size,
                     places, batch.count);
        if (job->value_size)
            sort_scatter(state->values[!batch.in_scratch], values_of(state, batch), job->value_size,
                         places, batch.count);
    }
}

/* As few splits as will do, of equal width; or one that leaves nothing to sort. */
static uint32_t digit_bits(size_t count, sort_survey survey)
{
    if (survey.greatest - survey.least < MAX_BUCKETS) return MAX_DIGIT_BITS;
    uint32_t needed = sort_bit_length(count >> WANTED_BUCKET_BITS);
    uint32_t splits = (needed + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
    return (needed + splits - 1) / splits;
}

static void split_into_buckets(split *pass, sort_survey survey)
{
    pass->digit = leading_digit(survey, digit_bits(pass->whole.count, survey));
    pass->buckets = ((survey.greatest - survey.least) >> pass->digit.shift) + 1;
    sort_each_part(pass->parts, count_part, pass);
    counts_to_places(pass);
    sort_each_part(pass->parts, scatter_part, pass);
}

static void sort_alone(const sorter *state, range items, desk place);

/* A run of ties needs no more tags than it had, so it takes over its own. */
static void sort_ties(const sorter *state, range items, desk place, uint32_t index_bits)
{
    const uint32_t *tags = place.tags;
    for (size_t first = 0, end;; first = end) {
        first = state->job->kernels->find_tie(tags, first, items.count, index_bits);
        if (first == items.count) return;
        for (end = first + 2; end < items.count && (tags[end] ^ tags[first]) >> index_bits == 0;)
            end++;
        sort_alone(state, (range){items.first + first, end - first, false},
                   (desk){place.tags + first, place.spare});
    }
}

static void sort_by_tags(const sorter *state, range items, desk place, sort_survey survey)
{
    const sort_job *job = state->job;
    uint32_t index_bits = sort_bit_length(items.count - 1), index_mask = (1U << index_bits) - 1;
    sort_digit digit = leading_digit(survey, sort_tag_key_bits(index_bits));
    job->kernels->tag(&job->ranking, keys_of(state, items), items.count, digit, index_bits,
                      place.tags);
    sort_tags(place.tags, items.count, index_bits,
              sort_bit_length((survey.greatest - survey.least) >> digit.shift), place.spare);
    if (!items.in_scratch) copy_to_twin(state, items);
    range from = {items.first, items.count, true}, to = twin_of(from);
    sort_gather(keys_of(state, to), keys_of(state, from), job->ranking.key_size, place.tags,
                index_mask, items.count);
    if (job->value_size)
        sort_gather(values_of(state, to), values_of(state, from), job->value_size, place.tags,
                    index_mask, items.count);
    if (digit.shift) sort_ties(state, to, place, index_bits);
}

/* Apart, so that its tables are on the stack only while they are used. */
__attribute__((noinline)) static void split_alone(const sorter *state, range items, desk place,
                                                  sort_survey survey)
{
    bucket_sizes table;
    split pass = {state, items, .parts = 1, .tables = &table};
    split_into_buckets(&pass, survey);
    for (size_t bucket = 0; bucket < pass.buckets; bucket++)
        sort_alone(state, bucket_of(&pass, bucket), place);
}

/* This and sort_range_jointly leave the range sorted in the caller's arrays. */
static void sort_alone(const sorter *state, range items, desk place)
{
    const char *keys = keys_of(state, items);
    if (sort_is_sorted(state->job, keys, items.count, 1)) {
        if (items.in_scratch) copy_to_twin(state, items);
        return;
    }
    sort_survey survey = sort_take_survey(state->job, keys, items.count, 1);
    if (items.count <= SORT_MAX_TAGS)
        sort_by_tags(state, items, place, survey);
    else
        split_alone(state, items, place, survey);
}

static void sort_range_alone(const void *data, size_t first, size_t count, size_t thread)
{
    const shelf *where = data;
    const sorter *state = where->sorter;
    uint32_t *tags = state->tags + 2 * thread * state->tag_capacity;
    sort_alone(state, (range){first, count, where->in_scratch},
               (desk){tags, tags + state->tag_capacity});
}

static void sort_range_jointly(const void *data, size_t first, size_t count);

static void sort_ranges_on(shelf where, const uint64_t *starts, size_t count)
{
    sort_each_range(where.sorter->job,
                    (sort_ranges){starts, count, sort_range_alone, sort_range_jointly, &where});
}

static void sort_range_jointly(const void *data, size_t first, size_t count)
{
    const shelf *where = data;
    const sorter *state = where->sorter;
    range items = {first, count, where->in_scratch};
    const char *keys = keys_of(state, items);
    size_t threads = sort_threads_for(count);
    split pass = {state, items, .parts = threads * PARTS_PER_THREAD, .tables = state->tables};
    if (sort_is_sorted(state->job, keys, count, threads)) {
        if (items.in_scratch) sort_each_part(pass.parts, copy_part, &pass);
        return;
    }
    split_into_buckets(&pass, sort_take_survey(state->job, keys, count, threads));
    sort_ranges_on((shelf){state, !items.in_scratch}, pass.starts, pass.buckets);
}

/* Where the sorter's arrays start in the scratch. The keys' twin comes first. */
typedef struct {
    size_t threads, tag_capacity;
    size_t values, tables, tags, end;
} layout;

static size_t whole_lines(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static layout lay_out(const sort_job *job)
{
    layout plan = {.threads = sort_threads_for(job->count),
                   .tag_capacity = sort_min(job->count, SORT_MAX_TAGS)};
    size_t tables = plan.threads > 1 ? plan.threads * PARTS_PER_THREAD : 0;
    plan.values = whole_lines(job->count * job->ranking.key_size);
    plan.tables = plan.values + whole_lines(job->count * job->value_size);
    plan.tags = plan.tables + tables * sizeof(bucket_sizes);
    plan.end = plan.tags + plan.threads * 2 * plan.tag_capacity * sizeof(uint32_t);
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
                    {job->keys, scratch},
                    {job->value_size ? job->values : job->keys, scratch + plan.values},
                    (bucket_sizes *)(scratch + plan.tables),
                    (uint32_t *)(scratch + plan.tags),
                    plan.tag_capacity};
    sort_ranges_on((shelf){&state, false}, job->offsets, job->segments);
}
