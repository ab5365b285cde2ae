/* The workloads for pools, for any set of contenders. Each is a list of steps made beforehand, so
 * that all contenders get the same requests and nothing else is timed. Blocks are never touched. */
#ifndef BENCH_POOL_WORKLOADS_H
#define BENCH_POOL_WORKLOADS_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_MAX_SLOTS ((size_t)1 << 24)
#define BENCH_MAX_SIZE (((uint64_t)1 << 40) - 1)

/* Frees the block in a slot, if it has one. Then, unless the size is 0, allocates it a new one. */
typedef struct {
    uint64_t slot : 24, size : 40;
} bench_step;

#define BENCH_UNKNOWN_CALLS UINT64_MAX

typedef struct {
    uint64_t peak_reserved_bytes;
    uint64_t driver_calls; /* or BENCH_UNKNOWN_CALLS */
} bench_usage;

typedef struct bench_contender {
    const char *name;
    size_t setting; /* for `open` */
    /* Gives the state for the other calls: a pool that holds no memory, and a queue. */
    void *(*open)(const struct bench_contender *self);
    void (*close)(void *state);
    /* Wraps bench_replay. Several threads may call it at once, each with its own slots. */
    bool (*replay)(void *state, const bench_step *steps, size_t count, void **slots);
    /* Since `open`. May be NULL. */
    bench_usage (*usage)(void *state);
    /* Limits the reserved bytes until `close`. May be NULL. */
    void (*limit)(void *state, uint64_t bytes);
} bench_contender;

/* Pass static functions, which are then inlined. False as soon as a request fails. */
static inline __attribute__((always_inline)) bool
bench_replay(void *state, const bench_step *steps, size_t count, void **slots,
             void *(*allocate)(void *state, size_t size), void (*release)(void *state, void *block))
{
    for (size_t i = 0; i < count; i++) {
        bench_step step = steps[i];
        void **slot = &slots[step.slot];
        if (*slot) release(state, *slot);
        *slot = step.size ? allocate(state, step.size) : NULL;
        if (step.size && !*slot) return false;
    }
    return true;
}

/* mc_alloc and mc_free on bench_device(). With a `setting` above 1, one thread goes round that many
 * queues. */
extern const bench_contender bench_mc_pool;

/* Adds mimalloc, glibc and UMF's pools, as far as they are installed. Gives the new count. */
size_t bench_add_host_peers(bench_contender *contenders, size_t count);

/* Print the tables of Same, Small and Large, and of trace files. The first contender is ours. */
void bench_pool_tables(const bench_contender *contenders, size_t count);
void bench_trace_tables(const bench_contender *contenders, size_t count, char *const *paths,
                        size_t path_count);

/* A table with a column for each contender. `names` must outlive it. */
bench_table bench_contender_table(const char *title, const bench_contender *contenders,
                                  size_t count, const char *names[BENCH_MAX_COLUMNS]);

/* Each thread replaces random ones among its live blocks by new ones of log-uniform size. */
typedef struct {
    size_t live; /* blocks per thread */
    size_t idle; /* how many of those are never replaced */
    size_t least, most;
    size_t steps; /* timed, per thread; as many come first to warm up */
    size_t threads;
    uint64_t seed;
    bool weigh; /* fill in resident_bytes */
} bench_churn;

typedef struct {
    double nanoseconds;       /* per step, of the slowest thread */
    double cpu_nanoseconds;   /* per step, the mean of the threads' own CPU time */
    uint64_t peak_live_bytes; /* as requested; the sum of the threads' peaks */
    double resident_bytes;    /* what the process grew by: metadata, since no block is touched */
} bench_churn_result;

/* Fails the program if a request is refused, or if two live blocks overlap. */
bench_churn_result bench_run_churn(const bench_churn *churn, const bench_contender *contender,
                                   void *state);

/* The most requested bytes that are live at once. Leaves each slot's last size in `sizes`, which
 * starts as zeros. */
uint64_t bench_peak_live_bytes(const bench_step *steps, size_t count, uint64_t *sizes);

#ifdef __cplusplus
}
#endif

#endif
