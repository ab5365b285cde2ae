/* Same, Small and Large. The first row of each is the workload of that name; the others vary it. */
#include <math.h>
#include <stdio.h>

#include "pool_workloads.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define SMALL_STEPS 100000
#define LARGE_STEPS 8000
#define FOOTPRINT_STEPS 25000

typedef struct {
    const char *sizes;
    size_t live, least, most, idle;
} shape;

/* Idle blocks keep the one that comes and goes from emptying its page each time. */
static const shape same[] = {
    {"256 B", 1, 256, 256, 0},
    {"256 B, 8 idle", 9, 256, 256, 8},
    {"4 KiB", 1, 4 * KIB, 4 * KIB, 0},
};

static const shape small[] = {
    {"64 B-64 KiB", 4096, 64, 64 * KIB, 0},  {"64 B-64 KiB", 512, 64, 64 * KIB, 0},
    {"64 B-64 KiB", 32768, 64, 64 * KIB, 0}, {"16 B-4 KiB", 4096, 16, 4 * KIB, 0},
    {"1-128 KiB", 2048, KIB, 128 * KIB, 0},
};

static const shape large[] = {
    {"64 KiB-64 MiB", 256, 64 * KIB, 64 * MIB, 0},
    {"64 KiB-64 MiB", 64, 64 * KIB, 64 * MIB, 0},
    {"128 KiB-8 MiB", 1024, 128 * KIB, 8 * MIB, 0},
    {"1-128 MiB", 96, MIB, 128 * MIB, 0},
};

typedef struct {
    const char *name, *title;
    const shape *shapes;
    size_t shape_count, steps, threads;
    bool footprint; /* else time */
} family;

#define SHAPES(array) array, BENCH_COUNT(array)

static const family families[] = {
    {"same", "Same: ns per free and allocate", SHAPES(same), SMALL_STEPS, 1, false},
    {"small", "Small: ns per free and allocate", SHAPES(small), SMALL_STEPS, 1, false},
    {"threads", "Small, two threads on one queue: ns per free and allocate, on each", SHAPES(small),
     SMALL_STEPS / 2, 2, false},
    {"large", "Large: ns per free and allocate", SHAPES(large), LARGE_STEPS, 1, false},
    {"contended", "Large, two threads on one queue: ns per free and allocate, on each", large, 3,
     LARGE_STEPS, 2, false},
    {"reserved", "Large: peak reserved over peak live bytes", SHAPES(large), FOOTPRINT_STEPS, 1,
     true},
};

typedef struct {
    bench_churn churn;
    const bench_contender *contenders;
    void *states[BENCH_MAX_COLUMNS];
} contest;

bench_table bench_contender_table(const char *title, const bench_contender *contenders,
                                  size_t count, const char *names[BENCH_MAX_COLUMNS])
{
    BENCH_CHECK(count <= BENCH_MAX_COLUMNS);
    for (size_t i = 0; i < count; i++)
        names[i] = contenders[i].name;
    return (bench_table){.title = title, .columns = names, .column_count = count};
}

static bench_churn_result run_round(const contest *match, size_t index, void *state, size_t round)
{
    bench_churn churn = match->churn;
    churn.seed += round;
    return bench_run_churn(&churn, &match->contenders[index], state);
}

/* A contender's pool lasts through the rounds, so the timed ones find it warm. */
static double sample_time(void *data, size_t index, size_t round)
{
    contest *match = data;
    const bench_contender *contender = &match->contenders[index];
    if (!match->states[index]) match->states[index] = contender->open(contender);
    return run_round(match, index, match->states[index], round).nanoseconds;
}

static double sample_footprint(void *data, size_t index, size_t round)
{
    const contest *match = data;
    const bench_contender *contender = &match->contenders[index];
    if (!contender->usage) return NAN;
    void *state = contender->open(contender);
    uint64_t live = run_round(match, index, state, round).peak_live_bytes;
    uint64_t reserved = contender->usage(state).peak_reserved_bytes;
    contender->close(state);
    BENCH_CHECK(reserved >= live);
    return (double)reserved / (double)live;
}

static bench_churn churn_for(const family *kind, size_t row)
{
    const shape *form = &kind->shapes[row];
    return (bench_churn){.live = bench_quick ? (form->live + 31) / 32 : form->live,
                         .idle = form->idle,
                         .least = form->least,
                         .most = form->most,
                         .steps = bench_quick ? 100 : kind->steps,
                         .threads = kind->threads,
                         .seed = 1000 * (row + 1)};
}

static void print_family(const family *kind, const bench_contender *contenders, size_t count)
{
    const char *names[BENCH_MAX_COLUMNS];
    bench_table table = bench_contender_table(kind->title, contenders, count, names);
    for (size_t row = 0; row < (bench_quick ? 1 : kind->shape_count); row++) {
        char label[64];
        contest match = {.churn = churn_for(kind, row), .contenders = contenders};
        snprintf(label, sizeof label, "%s %s, %zu live", kind->name, kind->shapes[row].sizes,
                 match.churn.live);
        bench_table_compare(&table, label, kind->footprint ? sample_footprint : sample_time,
                            &match);
        for (size_t i = 0; i < count; i++)
            if (match.states[i]) contenders[i].close(match.states[i]);
    }
    bench_table_end(&table);
}

void bench_pool_tables(const bench_contender *contenders, size_t count)
{
    for (size_t i = 0; i < BENCH_COUNT(families); i++)
        print_family(&families[i], contenders, count);
}
