/* The pool's calls other than mc_alloc and mc_free on one queue, beside mimalloc and glibc. */
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "calls.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum { LIVE = 256, DRAWS = 4096, PAGE = 4096, BATCH = 64 };

typedef struct row row;

/* Gives the number of steps that it took. */
typedef size_t workload(const row *work, const bench_malloc_calls *with);

struct row {
    const char *label;
    workload *run;
    bench_use use;
    size_t least, most, repeats;
    size_t detail; /* an alignment, or the number of blocks */
};

static size_t sizes[DRAWS], places[DRAWS];
static void *blocks[LIVE];

static void free_all(const bench_malloc_calls *with)
{
    for (size_t i = 0; i < LIVE; i++) {
        with->free(blocks[i]);
        blocks[i] = NULL;
    }
}

static size_t replace(const row *work, const bench_malloc_calls *with)
{
    for (size_t i = 0; i < work->repeats; i++) {
        void **block = &blocks[places[i % DRAWS]];
        size_t size = sizes[i % DRAWS];
        if (*block) with->free(*block);
        *block = work->detail ? with->aligned_alloc(work->detail, size) : with->malloc(size);
        BENCH_CHECK(*block && ((uintptr_t)*block & (work->detail ? work->detail - 1 : 0)) == 0);
    }
    free_all(with);
    return work->repeats;
}

static size_t measure(const row *work, const bench_malloc_calls *with)
{
    for (size_t i = 0; i < LIVE; i++)
        blocks[i] = with->malloc(sizes[i]);
    for (size_t i = 0; i < work->repeats; i++)
        BENCH_CHECK(with->usable_size(blocks[places[i % DRAWS]]) >= sizes[places[i % DRAWS]]);
    free_all(with);
    return work->repeats;
}

/* Some allocators leave zeroing to the first touch. */
static void touch(char *block, size_t size)
{
    for (size_t i = 0; i < size; i += PAGE)
        ((volatile char *)block)[i] = 1;
}

static size_t zero(const row *work, const bench_malloc_calls *with)
{
    for (size_t i = 0; i < work->repeats; i++) {
        char *block = with->calloc(1, sizes[i % DRAWS]);
        if (work->use == USE_SHARED_POOL) touch(block, sizes[i % DRAWS]);
        with->free(block);
    }
    return work->repeats;
}

/* Each repeat starts with no memory, and gives all of it back. */
static size_t start_afresh(const row *work, const bench_malloc_calls *with)
{
    for (size_t repeat = 0; repeat < work->repeats; repeat++) {
        for (size_t i = 0; i < work->detail; i++)
            touch(blocks[i] = with->malloc(sizes[i]), sizes[i]);
        free_all(with);
        with->collect(true);
    }
    return work->repeats * work->detail;
}

static size_t zero_afresh(const row *work, const bench_malloc_calls *with)
{
    size_t steps = zero(work, with);
    with->collect(true);
    return steps;
}

static size_t resize(const row *work, const bench_malloc_calls *with, size_t first,
                     size_t (*next)(const row *work, size_t size))
{
    size_t steps = 0;
    for (size_t repeat = 0; repeat < work->repeats; repeat++) {
        for (size_t size = first; size >= work->least && size <= work->most;
             size = next(work, size))
            for (size_t i = 0; i < work->detail; i++, steps++)
                BENCH_CHECK((blocks[i] = with->realloc(blocks[i], size)));
        for (size_t i = 0; i < work->detail; i++) {
            with->free(blocks[i]);
            blocks[i] = NULL;
        }
    }
    return steps;
}

static size_t a_step_more(const row *work, size_t size)
{
    return size + work->least;
}

static size_t a_step_less(const row *work, size_t size)
{
    return size - work->least;
}

static size_t twice(const row *work, size_t size)
{
    (void)work;
    return 2 * size;
}

static size_t grow(const row *work, const bench_malloc_calls *with)
{
    return resize(work, with, work->least, a_step_more);
}

static size_t shrink(const row *work, const bench_malloc_calls *with)
{
    return resize(work, with, work->most, a_step_less);
}

static size_t redouble(const row *work, const bench_malloc_calls *with)
{
    return resize(work, with, work->least, twice);
}

/* `blocks` is a ring between two threads. Each count releases the places below it to the other. */
typedef struct {
    const bench_malloc_calls *with;
    size_t total;
    _Alignas(128) atomic_size_t made;
    _Alignas(128) atomic_size_t freed;
} conveyor;

static void await_count(atomic_size_t *count, size_t wanted)
{
    while (atomic_load(count) < wanted)
        if (bench_quick) sched_yield();
}

static void *consume(void *data)
{
    conveyor *belt = data;
    for (size_t done = 0; done < belt->total; atomic_store(&belt->freed, done)) {
        await_count(&belt->made, done + BATCH);
        for (size_t end = done + BATCH; done < end; done++) {
            belt->with->free(blocks[done % LIVE]);
            blocks[done % LIVE] = NULL;
        }
    }
    return NULL;
}

static size_t hand_over(const row *work, const bench_malloc_calls *with)
{
    conveyor belt = {.with = with, .total = (work->repeats / BATCH + 1) * BATCH};
    pthread_t consumer;
    BENCH_CHECK(pthread_create(&consumer, NULL, consume, &belt) == 0);
    for (size_t done = 0; done < belt.total; atomic_store(&belt.made, done)) {
        if (done >= LIVE) await_count(&belt.freed, done + BATCH - LIVE);
        for (size_t end = done + BATCH; done < end; done++)
            blocks[done % LIVE] = with->malloc(sizes[done % DRAWS]);
    }
    pthread_join(consumer, NULL);
    return belt.total;
}

#define SMALL 64, 64 * KIB
#define LARGE MIB, 16 * MIB

static const row rows[] = {
    {"private pool, small", replace, USE_PLAIN, SMALL, 100000, 0},
    {"host pool, small", replace, USE_HOST_POOL, SMALL, 100000, 0},
    {"host pool, large", replace, USE_HOST_POOL, LARGE, 10000, 0},
    {"shared pool, small", replace, USE_SHARED_POOL, SMALL, 100000, 0},
    {"no queue, small", replace, USE_NO_QUEUE, SMALL, 100000, 0},
    {"no queue, large", replace, USE_NO_QUEUE, LARGE, 10000, 0},
    {"pitched, small", replace, USE_PITCHED, SMALL, 100000, 0},
    {"aligned to 4 KiB, small", replace, USE_PLAIN, SMALL, 100000, 4 * KIB},
    {"aligned to 2 MiB, large", replace, USE_PLAIN, LARGE, 10000, 2 * MIB},
    {"other queue frees, small", replace, USE_OTHER_QUEUE, SMALL, 100000, 0},
    {"other queue frees, large", replace, USE_OTHER_QUEUE, LARGE, 10000, 0},
    {"other thread frees, small", hand_over, USE_PLAIN, SMALL, 100000, 0},
    {"other thread frees, large", hand_over, USE_PLAIN, LARGE, 10000, 0},
    {"mc_use_on, small", replace, USE_ON, SMALL, 100000, 0},
    {"usable size, small", measure, USE_PLAIN, SMALL, 200000, 0},
    {"query, small", measure, USE_QUERY, SMALL, 200000, 0},
    {"query, large", measure, USE_QUERY, LARGE, 200000, 0},
    {"calloc, to 1 KiB", zero, USE_PLAIN, 64, KIB, 10000, 0},
    {"calloc and touch, small", zero, USE_SHARED_POOL, SMALL, 2000, 0},
    {"calloc and touch, large", zero, USE_SHARED_POOL, LARGE, 20, 0},
    {"fresh calloc and touch, 256 MiB", zero_afresh, USE_SHARED_POOL, 256 * MIB, 256 * MIB, 1, 0},
    {"fresh, touch and trim, small", start_afresh, USE_SHARED_POOL, SMALL, 4, LIVE},
    {"fresh, touch and trim, large", start_afresh, USE_SHARED_POOL, LARGE, 1, 16},
    {"realloc by 64 B to 64 KiB", grow, USE_PLAIN, SMALL, 20, 1},
    {"realloc by 4 KiB to 4 MiB", grow, USE_PLAIN, 4 * KIB, 4 * MIB, 2, 1},
    {"realloc by 1 MiB to 64 MiB", grow, USE_PLAIN, MIB, 64 * MIB, 1, 1},
    {"realloc four by 64 KiB to 8 MiB", grow, USE_PLAIN, 64 * KIB, 8 * MIB, 1, 4},
    {"realloc doubling to 64 KiB", redouble, USE_PLAIN, SMALL, 200, 1},
    {"realloc doubling four to 32 MiB", redouble, USE_PLAIN, 64, 32 * MIB, 1, 4},
    {"realloc down by 64 B from 64 KiB", shrink, USE_PLAIN, SMALL, 20, 1},
    {"realloc down by 64 KiB from 64 MiB", shrink, USE_PLAIN, 64 * KIB, 64 * MIB, 2, 1},
};

typedef struct {
    row work;
    const bench_malloc_calls *contenders[3];
} contest;

static double sample(void *data, size_t index, size_t round)
{
    const contest *match = data;
    if (!match->contenders[index]) return NAN;
    uint64_t seed = round;
    for (size_t i = 0; i < DRAWS; i++) {
        sizes[i] = bench_log_uniform(&seed, match->work.least, match->work.most);
        places[i] = bench_random(&seed) % LIVE;
    }
    double start = bench_meter();
    size_t steps = match->work.run(&match->work, match->contenders[index]);
    if (index == 0) bench_finish_pool();
    return (bench_meter() - start) / (double)steps;
}

/* A pool that holds little takes its fastest way only once it is busy. */
static void warm_up(const bench_malloc_calls *with)
{
    for (size_t i = 0; i < 10000; i++)
        with->free(with->malloc(1 + i % 256 * 256));
    bench_finish_pool();
}

static void trim_glibc(bool force)
{
    (void)force;
    malloc_trim(0);
}

int main(int argc, char **argv)
{
    static const char *const columns[] = {"mc-runtime", "mimalloc", "glibc"};
    static const bench_malloc_calls glibc = {malloc, free,    trim_glibc,        memalign,
                                             calloc, realloc, malloc_usable_size};
    bench_start(argc, argv, "Times realloc, calloc and the other uses of a pool.", NULL);
    bench_table table = bench_metered_table(columns, BENCH_COUNT(columns));
    for (const row *work = rows; work < rows + BENCH_COUNT(rows); work++) {
        bench_malloc_calls ours;
        contest match = {*work, {&ours, bench_mimalloc(), &glibc}};
        if (bench_quick) {
            match.work.repeats = work->repeats / 500 + 1;
            match.work.most = work->most > MIB ? 2 * MIB : work->most;
            match.work.least = work->least > MIB ? MIB : work->least;
        }
        if (!bench_selected(work->label) || !bench_open_pool(work->use, &ours)) continue;
        if (!bench_quick) warm_up(&ours);
        bench_table_compare(&table, work->label, sample, &match);
        bench_close_pool();
    }
    return 0;
}
