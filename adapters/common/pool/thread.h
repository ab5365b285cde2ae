/* What lets a thread use its caches with no lock and no atomic read-modify-write.
 *
 * The thread raises `busy`, then checks that it may go on. Another thread takes that permission
 * away, has the kernel put a barrier on every core, and waits until `busy` is down. So the rare
 * side pays for both.
 *
 * Frees work likewise. A live slot bears the stamp of the thread that allocated it, which may free
 * it with a plain store for as long as nobody else frees its slots. The first who does revokes that
 * privilege, and from then on all use compare-and-swap: of two frees at once, exactly one wins.
 * Much later the thread takes a new stamp, which has the privilege again. */
#ifndef KIT_POOL_THREAD_H
#define KIT_POOL_THREAD_H

#include "types.h"

enum { THREAD_ALIGNMENT = 128, NO_STAMP = 1, SWAPS_PER_STAMP = 1 << 14, CACHE_SEATS = 32 };

/* Records are reused and never freed, so a stamp always leads to one. */
typedef struct pool_thread {
    _Alignas(THREAD_ALIGNMENT) atomic_bool busy;
    bool fenced;                    /* there is no membarrier, so raising `busy` needs a fence */
    uintptr_t stamp;                /* this record's address | generation * 2 | 1 */
    _Atomic uintptr_t privilege;    /* the stamp, or NO_STAMP once a revocation has begun */
    _Atomic(pool_depot *) inside;   /* as its resident */
    unsigned swaps;                 /* frees made without the privilege */
    unsigned shard;                 /* of the slab lists */
    pool_cache *seats[CACHE_SEATS]; /* the one used last with each seat's queues; never NULL */

    _Alignas(THREAD_ALIGNMENT) _Atomic uintptr_t exclusive; /* the stamp, until that has ended */
    struct pool_thread *next, *next_unused;
    hash_table caches; /* the thread's own */
} pool_thread;

/* A thread with no record of its own points at one whose caches are always closed. */
extern _Thread_local pool_thread *this_thread __attribute__((tls_model("initial-exec")));

mc_status threads_start(void);

/* In a forked child. */
void threads_forget_others(void);

static inline bool thread_has_record(void)
{
    return this_thread->stamp != 0;
}

/* Gives this thread a record if it has none. False without memory, and once it is exiting. */
bool thread_attach(void);

/* Acts as a fence on every thread that is not `fenced`. */
void threads_fence(void);

/* Returns once no thread is acting on what it read before the call. The caller is not busy. */
void threads_quiesce(void);

/* Makes compare-and-swap a safe way to free a slot that bears `stamp`. The caller is not busy. */
void thread_revoke(uintptr_t stamp);

/* Gives this thread a new stamp, with the privilege. It is not busy. */
void thread_renew_stamp(void);

/* Stamps of no thread: for slots allocated past the caches, and for those with a hold. */
uintptr_t common_stamp(void);
uintptr_t held_stamp(void);

static inline pool_thread *thread_of(uintptr_t stamp)
{
    return (pool_thread *)(stamp & ~(uintptr_t)(THREAD_ALIGNMENT - 1));
}

/* Whether another thread may be freeing such a slot with a plain store. */
static inline bool stamp_is_privileged(uintptr_t stamp)
{
    return stamp != this_thread->stamp && atomic_load(&thread_of(stamp)->exclusive) == stamp;
}

/* Permissions are read after this with sequentially consistent loads. */
static inline void thread_enter(pool_thread *self)
{
    if (UNLIKELY(self->fenced))
        atomic_store(&self->busy, true);
    else
        STORE(self->busy, true);
    atomic_signal_fence(memory_order_seq_cst);
}

/* Publishes the thread's changes to whoever waits in threads_quiesce. */
static inline void thread_leave(pool_thread *self)
{
    atomic_store_explicit(&self->busy, false, memory_order_release);
}

#endif
