#include "split.h"

#include <string.h>

#define MIN_DIGIT_BITS 6
#define BUCKET_LENGTH_BITS 11 /* what tags sort best */
#define BATCH ((size_t)128)
#define COUNTERS 4 /* for each bucket, so that an increment seldom waits for the one before */
#define COUNTED_AT_ONCE ((size_t)1 << 17)
#define LOPSIDED 8 /* times the mean */
#define GLANCE 512

_Static_assert(COUNTED_AT_ONCE / COUNTERS <= UINT16_MAX, "a counter cannot wrap");

typedef struct {
    sort_split *split;
    sort_digit digit;
    size_t digit_count;
} pass;

static size_t part_start(const sort_split *split, size_t part)
{
    return split->first + sort_part_start(split->count, split->parts, part);
}

/* Gives the digits of the batch that starts at `first`, and counts them. */
static size_t read_batch(const pass *now, size_t first, size_t end, uint32_t *digits)
{
    const sort_job *job = now->split->job;
    const char *keys = sort_arrays_at(now->split->from, first).keys;
    size_t count = kit_smaller(end - first, BATCH), size = BATCH * job->ranking.key_size;
    for (size_t ahead = 2 * size; end - first >= 3 * BATCH && ahead < 3 * size; ahead += SORT_LINE)
        __builtin_prefetch(keys + ahead);
    job->kernels->tag(&job->ranking, keys, now->digit,
                      &(sort_tags){digits, count, sizeof *digits, 0});
    return count;
}

static void add_counts(const pass *now, size_t first, size_t end, size_t *totals)
{
    uint16_t counts[SORT_MAX_BUCKETS][COUNTERS];
    memset(counts, 0, now->digit_count * sizeof *counts);
    for (uint32_t digits[BATCH]; first < end; first += BATCH) {
        size_t count = read_batch(now, first, end, digits), i = 0;
        for (; i + COUNTERS <= count; i += COUNTERS)
            for (size_t counter = 0; counter < COUNTERS; counter++)
                counts[digits[i + counter]][counter]++;
        for (; i < count; i++)
            totals[digits[i]]++;
    }
    for (size_t digit = 0; digit < now->digit_count; digit++)
        for (size_t counter = 0; counter < COUNTERS; counter++)
            totals[digit] += counts[digit][counter];
}

static void count_part(void *data, size_t part)
{
    const pass *now = data;
    size_t *totals = memset(now->split->tables[part], 0, now->digit_count * sizeof *totals);
    size_t end = part_start(now->split, part + 1);
    for (size_t first = part_start(now->split, part); first < end; first += COUNTED_AT_ONCE)
        add_counts(now, first, kit_smaller(first + COUNTED_AT_ONCE, end), totals);
}

static void counts_to_places(sort_split *split, size_t digit_count)
{
    size_t place = split->first, bucket = 0, mean = split->count / digit_count;
    for (; bucket < digit_count && place - split->first < split->wanted; bucket++) {
        split->starts[bucket] = place;
        for (size_t part = 0; part < split->parts; part++) {
            size_t count = split->tables[part][bucket];
            split->tables[part][bucket] = place;
            place += count;
        }
        split->lopsided |= (place - split->starts[bucket]) / LOPSIDED > mean;
    }
    split->starts[bucket] = place;
    split->buckets = bucket;
}

/* Moves each run of items whose buckets are wanted. */
static void scatter_wanted(const sort_split *split, size_t first, const uint32_t *digits,
                           size_t count, size_t *next)
{
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        least = digits[i] < least ? digits[i] : least;
    for (size_t start = 0, end = 0; least < split->buckets && start < count; start = ++end) {
        while (end < count && digits[end] < split->buckets)
            end++;
        if (end == start) continue;
        sort_arrays from = sort_arrays_at(split->from, first + start);
        sort_scatter(&split->to, &from, digits + start, end - start, next);
    }
}

static void scatter_part(void *data, size_t part)
{
    const pass *now = data;
    const sort_split *split = now->split;
    size_t end = part_start(split, part + 1);
    for (size_t first = part_start(split, part); first < end; first += BATCH) {
        uint32_t digits[BATCH];
        size_t count = read_batch(now, first, end, digits);
        sort_arrays from = sort_arrays_at(split->from, first);
        if (split->wanted < split->count)
            scatter_wanted(split, first, digits, count, split->tables[part]);
        else
            sort_scatter(&split->to, &from, digits, count, split->tables[part]);
    }
}

static uint32_t digit_bits(const sort_split *split, sort_survey survey)
{
    bool can_finish = survey.greatest - survey.least < SORT_MAX_BUCKETS;
    if (can_finish || split->wanted < split->count) return SORT_MAX_DIGIT_BITS;
    uint32_t bits = sort_bit_length(split->count >> BUCKET_LENGTH_BITS);
    return bits < MIN_DIGIT_BITS ? MIN_DIGIT_BITS
                                 : (uint32_t)kit_smaller(bits, SORT_MAX_DIGIT_BITS);
}

void sort_run_split(sort_split *split, sort_survey survey)
{
    sort_digit digit = sort_leading_digit(survey, digit_bits(split, survey));
    pass now = {split, digit, ((survey.greatest - survey.least) >> digit.shift) + 1};
    cpu_each_piece(split->parts, count_part, &now);
    counts_to_places(split, now.digit_count);
    cpu_each_piece(split->parts, scatter_part, &now);
}

/* If a glance shows that the highest bit is needed, reading all would tell little more. */
sort_survey sort_bounds_for_split(const sort_job *job, const char *keys, size_t count,
                                  size_t threads)
{
    sort_survey glance = sort_take_survey(job, keys, kit_smaller(count, GLANCE), 1);
    if (glance.greatest - glance.least > job->ranking.mask / 2)
        return (sort_survey){.greatest = job->ranking.mask};
    return sort_take_survey(job, keys, count, threads);
}
