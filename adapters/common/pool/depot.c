/* How a device's pools begin, their lock, and how they come through a fork. */
#include "depot.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "cache.h"
#include "clock.h"
#include "exhaustion.h"
#include "lock.h"
#include "options.h"
#include "pool.h"
#include "slab.h"

/* An eviction takes microseconds, which this many turns with the mutex have paid for. */
enum { RESIDENT_STREAK = 1024, EVICTION_YIELDS = 100 };
enum { FIRST_PAUSE_NANOSECONDS = 2000, LAST_PAUSE_NANOSECONDS = 16000 };

/* Oldest first, and only appended to, under kit_lock. */
static pool_depot *depots, **depots_end = &depots;
static pool_depot *last_locked; /* by the thread that forks */

mc_status kit_pools_start(void)
{
    KIT_TRY(pool_read_environment());
    slab_plan_classes();
    return threads_start();
}

bool kit_pools_add_device(mc_device *device)
{
    pool_depot *depot = calloc(1, sizeof *depot);
    if (!depot) return false;
    depot->device = device;
    pthread_mutex_init(&depot->mutex, NULL);
    TAILQ_INIT(&depot->queues);
    hash_start(&depot->extents);
    hash_start(&depot->slabs);
    hash_start(&depot->holds);
    hash_start(&depot->imports);
    pool_start(&depot->defaults[MC_MEMORY_DEVICE], depot, &(mc_pool_options){0});
    *depots_end = depot;
    depots_end = &depot->next;
    device->depot = depot;
    return true;
}

mc_status kit_pools_refuse_source(mc_device *device)
{
    return depot_refuse_source(device->depot);
}

/* The resident may be in a long driver call. */
static void evict(pool_depot *depot, const pool_thread *resident)
{
    atomic_store(&depot->resident, NULL);
    threads_fence();
    for (unsigned tries = 0; atomic_load(&resident->inside) == depot; tries++)
        if (tries < EVICTION_YIELDS)
            sched_yield();
        else
            usleep(100);
}

/* Sleeping costs both sides more than a turn takes, and so does moving the pools' records between
 * cores. While a waiter keeps away, the holder has many turns with those in its own cache. */
static void lock_patiently(pthread_mutex_t *mutex)
{
    for (int64_t pause = FIRST_PAUSE_NANOSECONDS; pause <= LAST_PAUSE_NANOSECONDS; pause *= 2) {
        if (pthread_mutex_trylock(mutex) == 0) return;
        for (int64_t end = kit_nanoseconds() + pause; kit_nanoseconds() < end;)
            ;
    }
    pthread_mutex_lock(mutex);
}

void depot_take_mutex(pool_depot *depot)
{
    lock_patiently(&depot->mutex);
    pool_thread *resident = LOAD(depot->resident);
    if (resident) evict(depot, resident);
    STORE(depot->locker, &this_thread);
    depot->streak = depot->last_locker == &this_thread && !resident ? depot->streak + 1 : 0;
    depot->last_locker = &this_thread;
    if (depot->streak == RESIDENT_STREAK) thread_attach();
}

void depot_drop_mutex(pool_depot *depot)
{
    STORE(depot->locker, NULL);
    if (depot->streak == RESIDENT_STREAK && thread_has_record() && !this_thread->fenced)
        STORE(depot->resident, this_thread);
    pthread_mutex_unlock(&depot->mutex);
}

static pool_depot *follow(pool_depot *const *link)
{
    kit_lock();
    pool_depot *depot = *link;
    kit_unlock();
    return depot;
}

/* A pool's source that forks has its lock already, and keeps it on both sides. */
static void before_fork(void)
{
    pool_depot *last = NULL;
    for (pool_depot *depot = follow(&depots); depot; depot = follow(&depot->next)) {
        bool from_source = depot_is_locked_here(depot);
        if (!from_source) depot_take_mutex(depot);
        depot->locked_for_fork = !from_source;
        cache_close_all(depot, NULL);
        last = depot;
    }
    if (last) last_locked = last;
}

static void after_fork(void)
{
    pool_depot *last = last_locked;
    for (pool_depot *depot = last ? depots : NULL; depot;
         depot = depot == last ? NULL : depot->next)
        if (depot->locked_for_fork) depot_drop_mutex(depot);
}

/* Where the resident forks from a source, a thread that came to evict it may hold the mutex. */
static void after_fork_in_child(void)
{
    threads_forget_others();
    for (pool_depot *depot = depots; depot; depot = depot->next) {
        exhaustion_forget_other_threads(depot);
        if (LOAD(this_thread->inside) == depot) pthread_mutex_init(&depot->mutex, NULL);
    }
    after_fork();
}

mc_status kit_pools_guard_fork(void)
{
    if (pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0) return MC_OK;
    return kit_fail_host_memory();
}
