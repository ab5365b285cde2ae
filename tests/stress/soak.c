/* Runs the errands on threads that come and go, and on one that stays, and fails if the process
 * grows. No pool is trimmed meanwhile. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "errands.h"
#include "files.h"

enum { THREADS = 8, ERRANDS = 20, SAMPLES = 20, LEAST_ROUNDS = 5, WARM_SECONDS = 600 };

static uint64_t resident_kib(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    BENCH_CHECK(file && fscanf(file, "%*s %127s", line) == 1);
    fclose(file);
    return strtoull(line, NULL, 10) * (uint64_t)getpagesize() >> 10;
}

static uint64_t malloc_kib(void)
{
    struct mallinfo2 use = mallinfo2();
    return (use.uordblks + use.hblkhd) >> 10;
}

static uint64_t reserved_kib(void)
{
    mc_pool *pool;
    BENCH_OK(mc_pool_default(bench_device(), MC_MEMORY_DEVICE, &pool));
    return figure(pool, MC_POOL_RESERVED_BYTES) >> 10;
}

static uint64_t descriptors(void)
{
    return count_entries("/proc/self/fd");
}

static uint64_t threads(void)
{
    return count_entries("/proc/self/task");
}

static uint64_t mappings(void)
{
    uint64_t count = 0;
    FILE *file = fopen("/proc/self/maps", "re");
    BENCH_CHECK(file);
    for (int character; (character = getc(file)) != EOF;)
        count += character == '\n';
    fclose(file);
    return count;
}

/* A later round may have more threads at their peaks together than any before. What that leaves in
 * the pool, and in the C library's arenas and spare stacks, is the slack. A short run, in
 * which the threads' caches are still filling, gets four times as much. */
static const struct {
    const char *name;
    uint64_t (*read)(void);
    uint64_t slack;
} gauges[] = {
    {"RSS KiB", resident_kib, 16 << 10},
    {"malloc KiB", malloc_kib, 256},
    {"reserved KiB", reserved_kib, 16 << 10},
    {"descriptors", descriptors, 0},
    {"threads", threads, 0},
    {"mappings", mappings, 6 * (uint64_t)THREADS},
};

static uint64_t readings[BENCH_COUNT(gauges)][SAMPLES];

static void *visit(void *seed)
{
    errands_run((uintptr_t)seed, ERRANDS);
    return NULL;
}

static void run_round(uintptr_t round)
{
    pthread_t visitors[THREADS - 1];
    for (uintptr_t i = 0; i < BENCH_COUNT(visitors); i++)
        visitors[i] = start_thread(visit, (void *)(round * THREADS + i + 1));
    errands_run(round * THREADS, ERRANDS);
    for (size_t i = 0; i < BENCH_COUNT(visitors); i++)
        pthread_join(visitors[i], NULL);
}

static void take_sample(size_t sample, double seconds, size_t rounds)
{
    printf("%8.0f %10zu", seconds, rounds * THREADS * ERRANDS);
    for (size_t i = 0; i < BENCH_COUNT(gauges); i++) {
        readings[i][sample] = gauges[i].read();
        printf(" %13" PRIu64, readings[i][sample]);
    }
    putchar('\n');
}

/* A leak lifts even the lowest reading of the last quarter above all of the first half. */
static void expect_flat(size_t gauge, double duration)
{
    uint64_t early = 0, late = UINT64_MAX;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        uint64_t reading = readings[gauge][sample];
        if (sample < SAMPLES / 2 && reading > early) early = reading;
        if (sample >= SAMPLES - SAMPLES / 4 && reading < late) late = reading;
    }
    if (late > early + gauges[gauge].slack * (duration < WARM_SECONDS ? 4 : 1))
        bench_fail("%s grew from %" PRIu64 " to %" PRIu64, gauges[gauge].name, early, late);
}

int main(int argc, char **argv)
{
    int operand = bench_start(argc, argv, "Shows that a busy process does not grow.", "[SECONDS]");
    char *end = "";
    double duration = operand < argc ? strtod(argv[operand], &end) : 0;
    if (*end || !(duration >= 0)) bench_fail("\"%s\" is no number of seconds", argv[operand]);

    errands_start();
    printf("%8s %10s", "seconds", "errands");
    for (size_t i = 0; i < BENCH_COUNT(gauges); i++)
        printf(" %13s", gauges[i].name);
    putchar('\n');

    double start = bench_seconds();
    for (size_t sample = 0, rounds = 0; sample < SAMPLES; sample++) {
        double until = start + duration * (double)(sample + 1) / SAMPLES;
        if (duration > 0) errands_build((unsigned)time(NULL)); /* one that no cache has */
        for (int i = 0; i < LEAST_ROUNDS || bench_seconds() < until; i++)
            run_round(rounds++);
        take_sample(sample, bench_seconds() - start, rounds);
    }
    errands_stop();
    for (size_t i = 0; i < BENCH_COUNT(gauges); i++)
        expect_flat(i, duration);
    puts("Nothing grew.");
    return 0;
}
