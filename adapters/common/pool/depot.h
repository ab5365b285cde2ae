/* The lock over a device's pools. Back-end slots are called under it, and kit_lock is taken inside
 * it. It is let go for a wait on a queue, except in the last try before running out of memory. */
#ifndef KIT_POOL_DEPOT_H
#define KIT_POOL_DEPOT_H

#include "thread.h"

static inline void depot_lock(pool_depot *depot)
{
    pthread_mutex_lock(&depot->lock);
    STORE(depot->locker, &this_thread);
}

static inline void depot_unlock(pool_depot *depot)
{
    STORE(depot->locker, NULL);
    pthread_mutex_unlock(&depot->lock);
}

static inline bool depot_is_locked_here(pool_depot *depot)
{
    return LOAD(depot->locker) == &this_thread;
}

/* Gives the status of `call`, made under the lock. */
#define UNDER_LOCK(depot, call) \
    __extension__({ \
        pool_depot *locked = (depot); \
        depot_lock(locked); \
        mc_status outcome = (call); \
        depot_unlock(locked); \
        outcome; \
    })

#endif
