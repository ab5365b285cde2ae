/* The heap: its speed beside host allocators, how much of it can be used, and whether its speed
 * holds when it is full, churned or large. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

static const size_range ranges[] = {
    {"16 B", 16, 16},          {"48 B", 48, 48},      {"100 B", 100, 100},
    {"256 B", 256, 256},       {"1 KiB", 1024, 1024}, {"1050 B", 1050, 1050},
    {"3000 B", 3000, 3000},    {"8 KiB", 8192, 8192}, {"4 B to 512 B", 4, 512},
    {"4 B to 8 KiB", 4, 8192},
};

static size_t scaled(size_t amount)
{
    return bench_quick ? amount / 16 : amount;
}

static mc_heap *new_heap(size_t size)
{
    mc_heap *heap;
    BENCH_OK(mc_heap_create(bench_device(), size, &heap));
    return heap;
}

/* Each column of a row runs a batch on a heap. A sample is the second of two runs, so that each
 * contender starts with its own memory warm. */
typedef struct {
    mc_heap *heaps[3];
    const batch *batches[3];
} row;

static double sample_heap(void *data, size_t column, size_t round)
{
    (void)round;
    const row *work = data;
    time_on_heap(work->heaps[column], work->batches[column]);
    return time_on_heap(work->heaps[column], work->batches[column]);
}

static double sample_host(host_allocator which, const row *work)
{
    time_on_host(which, work->heaps[0], work->batches[0]);
    return time_on_host(which, work->heaps[0], work->batches[0]);
}

static double sample_peers(void *data, size_t column, size_t round)
{
    return column ? sample_host(column == 1 ? MIMALLOC : GLIBC, data) : sample_heap(data, 0, round);
}

static double sample_ways(void *data, size_t column, size_t round)
{
    const row *work = data;
    if (column == 2) return time_writes(work->heaps[0], work->batches[0]);
    return column ? sample_host(HEAP_ON_THREADS, work) : sample_heap(data, 0, round);
}

static bool is_native(void)
{
    return strcmp(mc_device_adapter(bench_device()), "native_cpu") == 0;
}

static bench_table peer_table(const char *title, size_t column_count)
{
    static const char *const columns[] = {"heap", "mimalloc", "glibc"};
    return (bench_table){
        .title = title, .columns = columns, .column_count = is_native() ? column_count : 1};
}

static void add_row(bench_table *table, bench_sample *sample, const char *name, chore kind,
                    size_t count, size_range range)
{
    char label[64];
    snprintf(label, sizeof label, "%s %zu x %s", name, count, range.label);
    size_t bytes = scaled(count) * (range.least + range.most) / 2;
    if (!bench_selected(label) || bytes > 1200 * MIB) return;
    batch requests = batch_create(scaled(count), range, count);
    requests.chore = kind;
    row work = {{new_heap(bytes + bytes / 4 + scaled(256 * MIB))}, {&requests}};
    bench_table_compare(table, label, sample, &work);
    BENCH_CHECK(heap_figure(work.heaps[0], MC_HEAP_LIVE_BLOCKS) == 0);
    BENCH_OK(mc_heap_destroy(work.heaps[0]));
    batch_destroy(&requests);
}

static void compare_speed(void)
{
    bench_table table = peer_table("malloc, write a word, free later: ns per block", 3);
    for (size_t count = 100000; count <= (bench_quick ? 100000 : 1000000); count *= 10)
        for (size_t i = 0; i < BENCH_COUNT(ranges); i++)
            add_row(&table, sample_peers, "speed", PLAIN, count, ranges[i]);
    bench_table_end(&table);
}

static void compare_ways(void)
{
    static const char *const columns[] = {"kernels", "plain threads", "writes alone"};
    bench_table table = {
        .title = "the same in other ways: ns per block", .columns = columns, .column_count = 3};
    for (size_t i = 0; i < BENCH_COUNT(ranges) && is_native(); i++)
        add_row(&table, sample_ways, "ways", PLAIN, 100000, ranges[i]);
    bench_table_end(&table);
}

/* Each chore is a program to build, which would take a quick run too long. */
static void compare_chores(void)
{
    static const char *const names[CHORES] = {"calls malloc",  "calls calloc", "calls aligned",
                                              "calls realloc", "calls brief",  "calls shuffled"};
    static const size_range sizes[] = {{"64 B", 64, 64},
                                       {"16 B to 2 KiB", 16, 2048},
                                       {"64 KiB", 65536, 65536},
                                       {"32 to 128 KiB", 32768, 131072}};
    bench_table table = peer_table("other calls and orders: ns per block", 2);
    for (chore kind = PLAIN; kind < CHORES; kind++)
        for (size_t i = 0; i < BENCH_COUNT(sizes) && (!bench_quick || kind == GROWN); i++)
            add_row(&table, sample_peers, names[kind], kind, i < 2 ? 100000 : 2000, sizes[i]);
    bench_table_end(&table);
}

static void measure_use(size_t size)
{
    static const size_range columns[] = {
        {"16", 16, 16},       {"48", 48, 48},          {"1050", 1050, 1050}, {"4096", 4096, 4096},
        {"8192", 8192, 8192}, {"70000", 70000, 70000}, {"mixed", 4, 8192}};
    if (!bench_selected("use")) return;
    size_t count = BENCH_COUNT(columns);
    printf("\nuse: requested bytes at the first refusal, of a heap of %zu MiB\n", size / MIB);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        mc_heap *heap = new_heap(size);
        batch requests = batch_create(100000, columns[i], 1);
        double percent = 100.0 * (double)bytes_until_refusal(heap, &requests) / (double)size;
        printf("%s: %.1f%%  ", columns[i].label, percent);
        sum += percent;
        batch_destroy(&requests);
        BENCH_OK(mc_heap_destroy(heap));
    }
    printf("mean: %.1f%%\n", sum / (double)count);
}

/* The share of the heap that the blocks of a range take for each byte that they ask for. */
static double rounding(size_range range)
{
    return range.most <= 512
               ? (range.least == range.most ? ceil(range.most / 16.0) * 16 / range.most : 1.03)
               : 1.0;
}

static uint32_t churn_rounds(void)
{
    return bench_quick ? 2 : 25;
}

static void churn(mc_heap *heap, const batch *blocks, uint32_t percent, uint32_t rounds)
{
    static uint32_t seed;
    while (rounds--) {
        free_some(heap, blocks, percent, ++seed);
        malloc_missing(heap, blocks);
    }
}

static batch fill(mc_heap *heap, size_range range, double share)
{
    double bytes = (double)heap_figure(heap, MC_HEAP_SIZE) * share / rounding(range);
    batch blocks = batch_create(count_for(range, bytes), range, 7);
    malloc_missing(heap, &blocks);
    return blocks;
}

/* A heap that is 90% full. A riddled one is first filled a twentieth further, replaces a fifth of
 * its blocks many times over, and then frees blocks at random, which leaves scattered holes. */
static mc_heap *full_heap(size_t size, size_range range, bool riddled)
{
    mc_heap *heap = new_heap(size);
    batch ballast = fill(heap, range, riddled ? 0.947 : 0.9);
    if (riddled) {
        churn(heap, &ballast, 20, churn_rounds());
        free_some(heap, &ballast, 5, 0);
    }
    batch_destroy(&ballast);
    return heap;
}

static size_t heap_size_for(size_range range)
{
    return scaled(range.most <= 100 ? 128 * MIB : 1024 * MIB);
}

static bool wanted(char label[static 64], const char *group, size_range range)
{
    snprintf(label, 64, "%s %s", group, range.label);
    return bench_selected(label) && (!bench_quick || range.most == 1050);
}

static void check_and_destroy(row *work)
{
    for (size_t i = 0; i < 3; i++) {
        BENCH_OK(mc_heap_check(work->heaps[i]));
        BENCH_OK(mc_heap_destroy(work->heaps[i]));
    }
}

static double sample_churn(void *data, size_t column, size_t round)
{
    (void)round;
    const row *work = data;
    mc_heap *heap = work->heaps[column];
    uint64_t failed = heap_figure(heap, MC_HEAP_FAILED_MALLOCS);
    double began = bench_seconds();
    churn(heap, work->batches[column], 20, 1);
    BENCH_CHECK(heap_figure(heap, MC_HEAP_FAILED_MALLOCS) == failed);
    return (bench_seconds() - began) * 1e9 / (0.2 * (double)work->batches[column]->count);
}

/* The same blocks and the same churn in each column, so that only the heap's state differs. */
static void compare_churn(void)
{
    static const char *const columns[] = {"9% full", "90% full", "after long churn"};
    bench_table table = {
        .title = "free a fifth of the blocks at random, and malloc them again: ns per block",
        .columns = columns,
        .column_count = 3};
    for (const size_range *range = ranges; range < ranges + BENCH_COUNT(ranges); range++) {
        char label[64];
        if (!wanted(label, "churn", *range)) continue;
        size_t size = heap_size_for(*range) / 2;
        row work = {{new_heap(10 * size), new_heap(size), new_heap(size)}, {0}};
        batch blocks[3];
        for (size_t i = 0; i < 3; i++) {
            blocks[i] = fill(work.heaps[i], *range, i ? 0.9 : 0.09);
            work.batches[i] = &blocks[i];
        }
        churn(work.heaps[2], &blocks[2], 20, 2 * churn_rounds());
        bench_table_compare(&table, label, sample_churn, &work);
        check_and_destroy(&work);
        for (size_t i = 0; i < 3; i++)
            batch_destroy(&blocks[i]);
    }
    bench_table_end(&table);
}

static double sample_fullness(void *data, size_t column, size_t round)
{
    const row *work = data;
    return column < 3 ? sample_heap(data, column, round)
                      : time_writes(work->heaps[2], work->batches[2]);
}

static void compare_fullness(void)
{
    static const char *const columns[] = {"empty", "90% full", "and riddled", "its writes"};
    bench_table table = {.title = "the same on 2% of a heap that is empty or not: ns per block",
                         .columns = columns,
                         .column_count = 4};
    for (const size_range *range = ranges; range < ranges + BENCH_COUNT(ranges); range++) {
        char label[64];
        if (!wanted(label, "full", *range)) continue;
        size_t size = heap_size_for(*range);
        batch requests = batch_create(count_for(*range, 0.02 * (double)size), *range, 3);
        row work = {{new_heap(size), full_heap(size, *range, false), full_heap(size, *range, true)},
                    {&requests, &requests, &requests}};
        bench_table_compare(&table, label, sample_fullness, &work);
        check_and_destroy(&work);
        batch_destroy(&requests);
    }
    bench_table_end(&table);
}

static double sample_upkeep(void *data, size_t column, size_t round)
{
    (void)round;
    bool reset = *(bool *)data;
    size_t size = scaled(256 * MIB) * (column ? 10 : 1);
    double began = bench_seconds();
    mc_heap *heap = new_heap(size);
    if (reset) {
        began = bench_seconds();
        BENCH_OK(mc_heap_reset(heap));
    }
    double seconds = bench_seconds() - began;
    BENCH_OK(mc_heap_destroy(heap));
    return seconds * 1e6;
}

static void compare_scale(void)
{
    static const char *const columns[] = {"base", "10x heap", "and 10x blocks"};
    bench_table table = {
        .title = "the same at scale: ns per block", .columns = columns, .column_count = 3};
    static const size_range scaled_ranges[] = {{"scale 64 B", 64, 64},
                                               {"scale 4 B to 1 KiB", 4, 1024},
                                               {"scale 32 KiB to 128 KiB", 32768, 131072}};
    size_t size = scaled(256 * MIB);
    for (size_t i = 0; i < BENCH_COUNT(scaled_ranges); i++) {
        size_range range = scaled_ranges[i];
        if (!bench_selected(range.label)) continue;
        size_t count = count_for(range, (double)size / (i ? 2 : 8));
        batch few = batch_create(count, range, 1), many = batch_create(10 * count, range, 2);
        mc_heap *large = new_heap(10 * size);
        row work = {{new_heap(size), large, large}, {&few, &few, &many}};
        bench_table_compare(&table, range.label, sample_heap, &work);
        BENCH_OK(mc_heap_destroy(work.heaps[0]));
        BENCH_OK(mc_heap_destroy(large));
        batch_destroy(&few);
        batch_destroy(&many);
    }
    bench_table upkeep = {
        .title = "a heap of 256 MiB: microseconds", .columns = columns, .column_count = 2};
    bench_table_compare(&upkeep, "scale create", sample_upkeep, &(bool){false});
    bench_table_compare(&upkeep, "scale reset", sample_upkeep, &(bool){true});
}

int main(int argc, char **argv)
{
    bench_start(argc, argv,
                "Times the heap. Rows: speed, ways, calls, use, full, churn, scale, host.", NULL);
    /* mimalloc at its best: on huge pages, as the heap is, and keeping the memory that it frees. */
    setenv("MIMALLOC_LARGE_OS_PAGES", "1", 0);
    setenv("MIMALLOC_DECOMMIT_DELAY", "100000", 0);
    setenv("MIMALLOC_PURGE_DELAY", "-1", 0);
    compare_speed();
    compare_ways();
    compare_chores();
    for (size_t size = MIB; size <= scaled(256 * MIB); size *= size < 16 * MIB ? 4 : 16)
        measure_use(size);
    compare_fullness();
    compare_churn();
    compare_scale();
    compare_host_calls(scaled(64 * MIB));
    return 0;
}
