/* How many threads work on a launch, and where they may run. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include <sched.h>

#include "kit.h"

#define CPU_MAX_THREADS 4096

typedef struct {
    uint32_t count;      /* with the caller */
    bool oversubscribed; /* more threads than CPUs to run them */
    cpu_set_t cpus[8];   /* one set, as wide as Linux's largest */
} cpu_threads;

/* Fails if MC_CPU_THREADS is set to anything but a count. */
mc_status cpu_threads_choose(cpu_threads *threads);

#endif
