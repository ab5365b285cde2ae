/* The device-wide algorithms beside CUB's, on one stream, and then over tile shapes. A time runs
 * from the first call to the end of the wait. CUB's scratch is allocated beforehand; ours is not.
 */
#include "algorithms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77, MOST_REPEATS = 20, LARGE = 100000007, MEDIUM = 10000019 };

typedef struct {
    const char *name;
    algorithm kind;
    size_t n;
    distribution keys;
    segmentation segments;
    bool swept;
} row;

static const row large_rows[] = {
    {"reduce", REDUCE, LARGE, .swept = true},
    {"reduce", REDUCE, MEDIUM, .keys = UNIFORM},
    {"arg-min", ARGMIN, LARGE, .keys = UNIFORM},
    {"transform-reduce", SUM_OF_SQUARES, LARGE, .keys = UNIFORM},
    {"segment sums, even", SEGMENTED_REDUCE, LARGE, .segments = EVEN_SEGMENTS, .swept = true},
    {"reduce by key", REDUCE_BY_KEY, LARGE, .keys = RUNS, .swept = true},
    {"run-length encode", RUN_LENGTH_ENCODE, LARGE, .keys = RUNS},
    {"scan", INCLUSIVE_SCAN, LARGE, .swept = true},
    {"scan", INCLUSIVE_SCAN, MEDIUM, .keys = UNIFORM},
    {"exclusive scan u64", EXCLUSIVE_SCAN_64, LARGE, .keys = UNIFORM},
    {"scan by key", SCAN_BY_KEY, LARGE, .keys = RUNS},
    {"select flagged", SELECT_FLAGGED, LARGE, .swept = true},
    {"select if", SELECT_ODD, LARGE, .keys = UNIFORM},
    {"unique", UNIQUE, LARGE, .keys = RUNS},
    {"three-way partition", PARTITION, LARGE, .keys = UNIFORM},
    {"histogram", HISTOGRAM_EVEN, LARGE, .swept = true},
    {"histogram, skewed", HISTOGRAM_EVEN, LARGE, .keys = SKEWED},
    {"histogram, given bins", HISTOGRAM_RANGE, LARGE, .keys = UNIFORM},
    {"adjacent difference", ADJACENT_DIFFERENCE, LARGE, .keys = UNIFORM},
    {"transform", SQUARE, LARGE, .keys = UNIFORM},
    {"batched copy, even", COPY_BATCH, LARGE, .segments = EVEN_SEGMENTS},
    {"merge", MERGE, LARGE, .keys = SORTED},
    {"sort", SORT, LARGE, .swept = true},
    {"sort", SORT, MEDIUM, .keys = UNIFORM},
    {"sort, sorted", SORT, LARGE, .keys = SORTED},
    {"sort, skewed", SORT, LARGE, .keys = SKEWED},
    {"sort u64", SORT_64, LARGE, .keys = UNIFORM},
    {"sort pairs", SORT_PAIRS, LARGE, .keys = UNIFORM},
    {"merge sort", MERGE_SORT, LARGE, .swept = true},
    {"segment sorts, even", SEGMENTED_SORT, LARGE, .segments = EVEN_SEGMENTS},
};

static const row awkward_rows[] = {
    {"segment sums, tiny", SEGMENTED_REDUCE, MEDIUM, .segments = TINY_SEGMENTS},
    {"segment sums, uneven", SEGMENTED_REDUCE, MEDIUM, .segments = UNEVEN_SEGMENTS},
    {"segment sorts, tiny", SEGMENTED_SORT, MEDIUM, .segments = TINY_SEGMENTS},
    {"segment sorts, uneven", SEGMENTED_SORT, MEDIUM, .segments = UNEVEN_SEGMENTS},
    {"batched copy, tiny", COPY_BATCH, MEDIUM, .segments = TINY_SEGMENTS},
    {"batched copy, uneven", COPY_BATCH, MEDIUM, .segments = UNEVEN_SEGMENTS},
    {"sort", SORT, 1000, .keys = UNIFORM},
    {"sort", SORT, 10000, .keys = UNIFORM},
    {"sort", SORT, 100000, .keys = UNIFORM},
    {"sort pairs", SORT_PAIRS, 1000, .keys = UNIFORM},
    {"sort, 1 bit in 32 set", SORT, LARGE, .keys = LOW_ENTROPY},
    {"sort, below 256", SORT, LARGE, .keys = SMALL_RANGE},
    {"sort u64, below 256", SORT_64, LARGE, .keys = SMALL_RANGE},
    {"sort pairs, below 256", SORT_PAIRS, LARGE, .keys = SMALL_RANGE},
};

static const char *const contenders[] = {"mc", "CUB"};
static const char *const shapes[] = {"default", "128x15", "128x24", "256x11",
                                     "256x15",  "256x23", "512x15"};

static mc_queue *queue;
static void *stream, *scratch;
static size_t scratch_bytes, capacity;
static problem work;

/* Small problems run several times for one wait, each into its own part of the outputs. */
static double microseconds(bool by_cub, size_t repeats)
{
    problem each[MOST_REPEATS];
    size_t stride = (work.n + 31) / 32 * 32 * 8;
    for (size_t i = 0; i < repeats; i++) {
        each[i] = work;
        each[i].out = (char *)work.out + i * stride;
        each[i].out_values = work.out_values + i * stride / 4;
        if (!IS_SORT(work.kind)) continue;
        BENCH_OK(mc_copy(queue, each[i].out, work.keys, work.n * key_bytes(work.kind)));
        if (work.kind == SORT_PAIRS)
            BENCH_OK(mc_copy(queue, each[i].out_values, work.values, work.n * 4));
    }
    BENCH_OK(mc_queue_wait(queue));
    double start = bench_seconds();
    for (size_t i = 0; i < repeats; i++) {
        if (by_cub)
            cub_run(&each[i], stream, scratch, &scratch_bytes);
        else if (ours_run(&each[i], queue) != MC_OK)
            return NAN;
    }
    BENCH_OK(mc_queue_wait(queue));
    return (bench_seconds() - start) * 1e6 / (double)repeats;
}

static double timed(bool by_cub)
{
    size_t repeats = bench_quick ? 1 : capacity / (work.n + 31);
    return microseconds(by_cub, repeats < MOST_REPEATS ? repeats : MOST_REPEATS);
}

/* False if ours refuses the call. */
static bool solve(bool by_cub, fingerprint *print)
{
    problem_clear_outputs(&work, queue);
    if (isnan(microseconds(by_cub, 1))) return false;
    *print = problem_fingerprint(&work, queue);
    if (by_cub && (work.kind == HISTOGRAM_EVEN || work.kind == HISTOGRAM_RANGE)) {
        uint32_t narrow[BINS];
        memcpy(narrow, print->results, sizeof narrow);
        for (size_t bin = 0; bin < BINS; bin++)
            print->results[bin] = narrow[bin];
    }
    return true;
}

/* A wrong row does not keep the others from running, since time on a GPU is scarce. */
static bool all_right = true;

static bool agree(const fingerprint *first, const fingerprint *second, const char *label,
                  const char *other)
{
    if (memcmp(first, second, sizeof *first) == 0) return true;
    printf("WRONG: %s: the result differs from that of %s\n", label, other);
    return all_right = false;
}

static double sample_contender(void *data, size_t contender, size_t round)
{
    (void)data, (void)round;
    return contender && !cub_run ? NAN : timed(contender);
}

static void beside_cub(bench_table *table, const char *label, const fingerprint *ours)
{
    fingerprint theirs = *ours;
    if (cub_run) {
        for (size_t i = 0; i < 2; i++)
            work.parts[i] = ours->results[i] < work.n / 3 * 2 ? ours->results[i] : 0;
        cub_run(&work, stream, NULL, &scratch_bytes);
        BENCH_OK(mc_alloc(queue, scratch_bytes + 1, &scratch));
        solve(true, &theirs);
    }
    if (agree(ours, &theirs, label, "CUB"))
        bench_table_compare(table, label, sample_contender, NULL);
    BENCH_OK(mc_free(queue, scratch));
}

static void set_shape(size_t shape)
{
    char setting[32];
    snprintf(setting, sizeof setting, "*=%s", shapes[shape]);
    BENCH_CHECK((shape ? setenv("MC_TILES", setting, 1) : unsetenv("MC_TILES")) == 0);
}

static double sample_shape(void *usable, size_t shape, size_t round)
{
    (void)round;
    set_shape(shape);
    return ((bool *)usable)[shape] ? timed(false) : NAN;
}

/* A shape may need more registers or shared memory than there are. */
static void over_shapes(bench_table *table, const char *label, const fingerprint *expected)
{
    bool usable[BENCH_COUNT(shapes)] = {true};
    for (size_t shape = 1; shape < BENCH_COUNT(shapes); shape++) {
        fingerprint got;
        set_shape(shape);
        if (solve(false, &got))
            usable[shape] = agree(expected, &got, label, shapes[shape]);
        else
            printf("%s at %s: %.200s\n", label, shapes[shape], mc_last_error());
    }
    bench_table_compare(table, label, sample_shape, usable);
    set_shape(0);
}

static void run_table(const char *title, const row *rows, size_t count, bool sweep)
{
    bench_table table = {.title = title,
                         .columns = sweep ? shapes : contenders,
                         .column_count = sweep ? BENCH_COUNT(shapes) : BENCH_COUNT(contenders)};
    for (const row *next = rows; next < rows + count; next++) {
        char label[64];
        fingerprint ours;
        work.kind = next->kind;
        work.n = next->n < capacity - 32 ? next->n : capacity - 32;
        snprintf(label, sizeof label, "%s, %zu", next->name, work.n);
        if (!bench_selected(label) || (sweep && !next->swept)) continue;
        problem_pose(&work, queue, next->keys, next->segments);
        if (solve(false, &ours)) {
            (sweep ? over_shapes : beside_cub)(&table, label, &ours);
        } else {
            printf("FAILED: %s: %.400s\n", label, mc_last_error());
            all_right = false;
        }
    }
    bench_table_end(&table);
}

int main(int argc, char **argv)
{
    int first =
        bench_start(argc, argv,
                    "Times the device-wide algorithms beside CUB's, on uint32_t keys unless a row\n"
                    "says otherwise; or with `sweep` over tile shapes, for MC_TILES.",
                    "[sweep]");
    bool sweep = first < argc;
    if (sweep && (first + 1 < argc || strcmp(argv[first], "sweep") != 0)) bench_fail("see --help");
    mc_device *device;
    if (mc_device_default(&device) != MC_OK || strcmp(mc_device_adapter(device), "cuda") != 0) {
        puts("This needs a CUDA GPU as the default device.");
        return SKIPPED;
    }
    uint64_t ordinal, memory;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_ORDINAL, &ordinal));
    BENCH_OK(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &memory));
    if (cub_use_device)
        cub_use_device((int)ordinal);
    else
        puts("This build has no CUB to check the results against.");
    BENCH_OK(mc_queue_create(device, &queue));
    BENCH_OK(mc_queue_native(queue, &stream));
    capacity = bench_quick ? 20011 + 32 : memory >> 30 >= 7 ? LARGE + 32 : 2 * MEDIUM;
    problem_open(&work, queue, capacity);

    if (sweep) {
        run_table("Microseconds by tile shape; below 1.00x beats the default", large_rows,
                  BENCH_COUNT(large_rows), true);
    } else {
        run_table("Microseconds, large inputs; the target is 0.95x", large_rows,
                  BENCH_COUNT(large_rows), false);
        run_table("Microseconds, awkward inputs; the target is 2x", awkward_rows,
                  BENCH_COUNT(awkward_rows), false);
    }
    return !all_right;
}
