/* How a test steers and watches the simulated CUDA driver. Link mc_doubles_cuda to call these, or
 * find them with dlsym in libcuda.so.1. All are thread-safe and work before cuInit. */
#ifndef MC_DOUBLES_CONTROL_H
#define MC_DOUBLES_CONTROL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Restarts all random choices, so that the same calls from here on take the same course. Each
 * launch draws a schedule of its own when it is queued. */
void mc_doubles_seed(uint64_t seed);

typedef enum {
    MC_DOUBLES_ADVERSARIAL, /* the default: the seed picks residency, splits and stalls */
    MC_DOUBLES_CONVERGED    /* 256 resident warps take turns, never split, and lines are counted */
} mc_doubles_schedule;

/* For launches queued from here on. */
void mc_doubles_set_schedule(mc_doubles_schedule schedule);

/* An instruction is what the lanes of a warp do together. */
typedef struct {
    uint64_t launches;
    uint64_t threads;
    uint64_t atomics; /* per lane, as are the next four */
    uint64_t failed_swaps;
    uint64_t volatile_accesses;
    uint64_t plain_accesses; /* to global memory */
    uint64_t fences;
    uint64_t atomic_instructions;
    uint64_t volatile_instructions;
    uint64_t fence_instructions;
    uint64_t collective_instructions; /* votes, matches, shuffles and __syncwarp */

    /* These count 128-byte lines of global memory, under MC_DOUBLES_CONVERGED only. */
    uint64_t atomic_lines; /* distinct per instruction, summed; as are the next two */
    uint64_t volatile_lines;
    uint64_t plain_lines;
    uint64_t distinct_lines;       /* per launch */
    uint64_t hottest_line_atomics; /* the most atomic instructions on one line, per launch */
} mc_doubles_counters;

/* Sums over the launches that have run since the last call. */
mc_doubles_counters mc_doubles_take_counters(void);

/* A `function` is named as for cuGetProcAddress, such as "cuMemAlloc"; NULL means any. */
uint64_t mc_doubles_calls(const char *function);

/* Makes the nth call from now, counted from 1, do nothing and give the CUresult `result`. This
 * replaces an earlier order, and 0 cancels it. */
void mc_doubles_fail(const char *function, uint64_t nth, int result);

typedef struct {
    uint64_t contexts;
    uint64_t streams;
    uint64_t events;
    uint64_t modules;
    uint64_t graphs; /* executable ones too */
    uint64_t reservations;
    uint64_t mappings;     /* allocations, imports and cuMemMap calls */
    uint64_t device_bytes; /* of all devices */
    uint64_t queued_operations;
} mc_doubles_objects;

mc_doubles_objects mc_doubles_live(void);

/* Runs all queued work, and waits for the destructors of released user objects. */
void mc_doubles_drain(void);

/* What the latest fault printed, or "". Valid until the next fault. */
const char *mc_doubles_last_fault(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
