/* The worker pool: spreads a job of numbered units over the caller and the pool's threads. */
#ifndef CPU_WORKERS_H
#define CPU_WORKERS_H

#include "kit.h"

/* One thread's part in a job. */
typedef struct cpu_share cpu_share;

/* Runs at most once on each thread, and claims units until none is left. A worker that cannot help
 * may return before its first claim. If the caller's thread, index 0, does so, no unit is done. */
typedef void cpu_task(void *data, cpu_share *share);

/* Called before any job. Starts no thread. */
mc_status cpu_workers_watch_forks(void);

/* With the caller. */
uint32_t cpu_workers_count(void);

/* Returns when units 0 to `count` - 1 are done, with all that the task wrote visible. A claim has
 * at most `longest_run` units. Any thread may call this at any time; if no worker is free or can be
 * started, the caller does it all. Tasks run with the default rounding and handling of subnormals.
 */
void cpu_workers_run(size_t count, size_t longest_run, cpu_task *task, void *data);

/* Gives the thread its next units, from `first` up to but not including `end`. */
bool cpu_share_claim(cpu_share *share, size_t *first, size_t *end);

/* Unique within the job, and below cpu_workers_count(). */
uint32_t cpu_share_index(const cpu_share *share);

#endif
