/* How many threads work on a launch, and where they may run. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include <sched.h>

#include "kit.h"

#define CPU_MAX_THREADS 4096

typedef struct {
    cpu_set_t mask[8]; /* one set, as wide as Linux's largest */
    uint32_t count;    /* how many can be busy at once */
} cpu_allowance;

/* The CPUs that the process may use now. */
void cpu_threads_allowance(cpu_allowance *cpus);

/* Called at the start. Gives an upper bound of the count, and fails if MC_CPU_THREADS is set to
 * anything but a count. */
mc_status cpu_threads_choose(uint32_t *most);

/* With the caller. The first call may read the process's quota; the answer never changes. */
uint32_t cpu_threads_count(void);

#endif
