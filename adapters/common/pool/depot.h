/* The lock over a device's pools. Back-end slots are called under it, and kit_lock is taken inside
 * it. It is let go for a wait on a queue, except in the last try before running out of memory.
 *
 * A mutex would take longer than all the rest of an allocation. So a thread that keeps taking it
 * alone becomes the resident, and then comes and goes as it uses its caches (thread.h), until
 * another thread takes the mutex and evicts it. There is no resident while the mutex is held. */
#ifndef KIT_POOL_DEPOT_H
#define KIT_POOL_DEPOT_H

#include "thread.h"

void depot_take_mutex(pool_depot *depot);
void depot_drop_mutex(pool_depot *depot);

/* Publishes the resident's changes to whoever evicts it. */
static inline void depot_step_out(pool_thread *self)
{
    atomic_store_explicit(&self->inside, NULL, memory_order_release);
}

static inline bool depot_step_in(pool_depot *depot)
{
    pool_thread *self = this_thread;
    if (UNLIKELY(LOAD(depot->resident) != self || LOAD(self->inside))) return false;
    STORE(self->inside, depot);
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(atomic_load(&depot->resident) == self)) return true;
    depot_step_out(self);
    return false;
}

static inline void depot_lock(pool_depot *depot)
{
    if (!depot_step_in(depot)) depot_take_mutex(depot);
}

static inline void depot_unlock(pool_depot *depot)
{
    if (LIKELY(LOAD(this_thread->inside) == depot))
        depot_step_out(this_thread);
    else
        depot_drop_mutex(depot);
}

static inline bool depot_is_locked_here(pool_depot *depot)
{
    return LOAD(this_thread->inside) == depot || LOAD(depot->locker) == &this_thread;
}

/* For a user's call that is going to take the lock. */
static inline mc_status depot_refuse_source(pool_depot *depot)
{
    if (!depot_is_locked_here(depot)) return MC_OK;
    return kit_fail(
        MC_ERROR_INVALID_ARGUMENT,
        "a pool's source cannot use the device's pools, nor create or destroy its queues");
}

/* Takes the lock for a user's call. */
static inline mc_status depot_enter(pool_depot *depot)
{
    if (LIKELY(depot_step_in(depot))) return MC_OK;
    KIT_TRY(depot_refuse_source(depot));
    depot_take_mutex(depot);
    return MC_OK;
}

/* Gives the status of `call`, made under the lock. */
#define UNDER_LOCK(depot, call) \
    __extension__({ \
        pool_depot *locked = (depot); \
        mc_status outcome = depot_enter(locked); \
        if (LIKELY(outcome == MC_OK)) { \
            outcome = (call); \
            depot_unlock(locked); \
        } \
        outcome; \
    })

#endif
