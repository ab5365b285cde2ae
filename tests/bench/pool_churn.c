/* Runs one contender through one workload of random replacement. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "pool_workloads.h"

typedef struct {
    const bench_churn *churn;
    const bench_contender *contender;
    void *state;
    pthread_barrier_t barrier;
    atomic_size_t ready; /* threads that have warmed up; orders nothing */
    /* Of all threads, one after the other, with a gap so that they share no cache line. */
    void **slots;
    uint64_t *sizes;
    size_t stride;
    double resident_bytes;
} race;

typedef struct {
    race *race;
    size_t index;
    pthread_t thread;
    bench_step *steps; /* fill, warm up, timed, drain */
    double seconds, cpu_seconds;
} runner;

uint64_t bench_peak_live_bytes(const bench_step *steps, size_t count, uint64_t *sizes)
{
    uint64_t live = 0, peak = 0;
    for (size_t i = 0; i < count; i++) {
        live = live - sizes[steps[i].slot] + steps[i].size;
        sizes[steps[i].slot] = steps[i].size;
        if (live > peak) peak = live;
    }
    return peak;
}

static bench_step *make_steps(const bench_churn *churn, uint64_t seed)
{
    size_t live = churn->live, requests = live + 2 * churn->steps;
    BENCH_CHECK(live > churn->idle && live <= BENCH_MAX_SLOTS);
    bench_step *steps = bench_array(requests + live, sizeof *steps);
    for (size_t i = 0; i < requests; i++) {
        steps[i].slot = i < live ? i : bench_random(&seed) % (live - churn->idle);
        steps[i].size = bench_log_uniform(&seed, churn->least, churn->most);
    }
    for (size_t i = 0; i < live; i++)
        steps[requests + i].slot = i;
    return steps;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double resident_bytes(void)
{
    char text[4096] = {0};
    FILE *file = fopen("/proc/self/smaps_rollup", "re");
    if (!file) return NAN;
    const char *line = fread(text, 1, sizeof text - 1, file) ? strstr(text, "Anonymous:") : NULL;
    fclose(file);
    return line ? strtod(line + strlen("Anonymous:"), NULL) * 1024 : NAN;
}

typedef struct {
    uintptr_t start, end;
} span;

static int by_start(const void *left, const void *right)
{
    uintptr_t a = ((const span *)left)->start, b = ((const span *)right)->start;
    return (a > b) - (a < b);
}

static void check_blocks(const race *shared)
{
    size_t count = 0, slot_count = shared->stride * shared->churn->threads;
    span *spans = bench_array(slot_count, sizeof *spans);
    for (size_t i = 0; i < slot_count; i++) {
        uintptr_t start = (uintptr_t)shared->slots[i];
        if (start) spans[count++] = (span){start, start + shared->sizes[i]};
    }
    BENCH_CHECK(count == shared->churn->live * shared->churn->threads);
    qsort(spans, count, sizeof *spans, by_start);
    for (size_t i = 1; i < count; i++)
        if (spans[i].start < spans[i - 1].end)
            bench_fail("%s gave blocks that overlap", shared->contender->name);
    free(spans);
}

/* Gives the steps that follow. */
static const bench_step *replay(const runner *self, const bench_step *steps, size_t count)
{
    const race *shared = self->race;
    void **slots = shared->slots + self->index * shared->stride;
    if (!shared->contender->replay(shared->state, steps, count, slots))
        bench_fail("%s refused a request. %s", shared->contender->name, mc_last_error());
    return steps + count;
}

/* The first thread does something while the others wait. */
static void interlude(const runner *self, void (*action)(race *))
{
    pthread_barrier_wait(&self->race->barrier);
    if (self->index == 0) action(self->race);
    pthread_barrier_wait(&self->race->barrier);
}

static void before_filling(race *shared)
{
    if (shared->churn->weigh) shared->resident_bytes = -resident_bytes();
}

static void before_draining(race *shared)
{
    if (shared->churn->weigh) shared->resident_bytes += resident_bytes();
    check_blocks(shared);
}

/* Without sleeping, which would let one thread be done before another has woken. */
static void line_up(race *shared)
{
    atomic_fetch_add(&shared->ready, 1);
    while (atomic_load(&shared->ready) < shared->churn->threads)
        sched_yield();
}

static void *run(void *data)
{
    runner *self = data;
    const bench_churn *churn = self->race->churn;
    interlude(self, before_filling);
    const bench_step *next = replay(self, self->steps, churn->live + churn->steps);
    line_up(self->race);
    double cpu_start = cpu_seconds(), start = bench_seconds();
    next = replay(self, next, churn->steps);
    self->seconds = bench_seconds() - start;
    self->cpu_seconds = cpu_seconds() - cpu_start;
    interlude(self, before_draining);
    replay(self, next, churn->live);
    return NULL;
}

static void run_all(runner *runners, size_t count)
{
    for (size_t i = 1; i < count; i++)
        BENCH_CHECK(pthread_create(&runners[i].thread, NULL, run, &runners[i]) == 0);
    run(&runners[0]);
    for (size_t i = 1; i < count; i++)
        pthread_join(runners[i].thread, NULL);
}

bench_churn_result bench_run_churn(const bench_churn *churn, const bench_contender *contender,
                                   void *state)
{
    size_t threads = churn->threads;
    race shared = {
        .churn = churn, .contender = contender, .state = state, .stride = churn->live + 16};
    shared.slots = bench_array(threads * shared.stride, sizeof(void *));
    shared.sizes = bench_array(threads * shared.stride, sizeof *shared.sizes);
    explicit_bzero(shared.slots, threads * shared.stride * sizeof(void *)); /* now resident */
    pthread_barrier_init(&shared.barrier, NULL, (unsigned)threads);

    bench_churn_result result = {0};
    runner *runners = bench_array(threads, sizeof *runners);
    uint64_t seed = churn->seed;
    for (size_t i = 0; i < threads; i++) {
        runners[i] = (runner){.race = &shared, .index = i};
        runners[i].steps = make_steps(churn, bench_random(&seed));
        result.peak_live_bytes += bench_peak_live_bytes(
            runners[i].steps, churn->live + 2 * churn->steps, shared.sizes + i * shared.stride);
    }
    run_all(runners, threads);
    for (size_t i = 0; i < threads; i++) {
        double scale = 1e9 / (double)churn->steps;
        result.nanoseconds = fmax(result.nanoseconds, runners[i].seconds * scale);
        result.cpu_nanoseconds += runners[i].cpu_seconds * scale / (double)threads;
        free(runners[i].steps);
    }
    result.resident_bytes = shared.resident_bytes;
    pthread_barrier_destroy(&shared.barrier);
    free(runners);
    free(shared.sizes);
    free(shared.slots);
    return result;
}
