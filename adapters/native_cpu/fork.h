#ifndef CPU_FORK_H
#define CPU_FORK_H

#include <pthread.h>

/* Registers a file's fork handlers before any of the kit's. A fork then takes the file's lock
 * after the kit's locks, which is the order of a thread that the kit has sent into a slot. */
#define CPU_AT_FORK(before, in_parent, in_child) \
    __attribute__((constructor(101))) static void register_fork_handlers(void) \
    { \
        pthread_atfork(before, in_parent, in_child); \
    }

#endif
