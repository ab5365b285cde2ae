/* What lets a thread use its caches with no lock and no atomic read-modify-write.
 *
 * The thread raises `busy`, then checks that it may go on. Another thread takes that permission
 * away, has the kernel put a barrier on every core, and waits until `busy` is down. So the rare
 * side pays for both.
 *
 * Frees work likewise. A live slot bears the stamp of the thread that allocated it, which may free
 * it with a plain store for as long as nobody else frees its slots. The first who does revokes that
 * privilege, and from then on all use compare-and-swap: of two frees at once, exactly one wins.
 * Much later the thread takes a new stamp, which has the privilege again. No stamp is given out
 * twice, so one that has lost its privilege never regains it. */
#ifndef KIT_POOL_THREAD_H
#define KIT_POOL_THREAD_H

#include "types.h"

enum { THREAD_ALIGNMENT = 128, SWAPS_PER_STAMP = 1 << 14, CACHE_SEATS = 32 };

/* A stamp is generation * STAMP_GENERATION + record number * 2 + 1. Record 0 is no thread's. */
enum {
    MOST_RECORDS = 1 << 16, /* further threads have no caches */
    STAMP_GENERATION = 2 * MOST_RECORDS,
    NO_STAMP = 1,
    COMMON_STAMP = NO_STAMP + STAMP_GENERATION,  /* on slots that were allocated past the caches */
    HELD_STAMP = COMMON_STAMP + STAMP_GENERATION /* on slots with a hold */
};

/* Records are reused and never freed, so a stamp always leads to one. */
typedef struct pool_thread {
    _Alignas(THREAD_ALIGNMENT) atomic_bool busy;
    bool fenced;                    /* there is no membarrier, so raising `busy` needs a fence */
    uintptr_t stamp;                /* 0 where the thread has no record */
    _Atomic uintptr_t privilege;    /* the stamp, or NO_STAMP once a revocation has begun */
    _Atomic(pool_depot *) inside;   /* as its resident */
    unsigned swaps;                 /* frees made without the privilege */
    unsigned shard;                 /* of the slab lists */
    pool_cache *seats[CACHE_SEATS]; /* the one used last with each seat's queues; never NULL */

    _Alignas(THREAD_ALIGNMENT) _Atomic uintptr_t exclusive; /* the stamp, until that has ended */
    struct pool_thread *next_unused;
    hash_table caches; /* the thread's own */
} pool_thread;

/* A thread with no record of its own points at one whose caches are always closed. */
extern _Thread_local pool_thread *this_thread __attribute__((tls_model("initial-exec")));

/* A store publishes a new record. */
extern _Atomic(pool_thread *) thread_records[MOST_RECORDS];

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

static inline pool_thread *thread_of(uintptr_t stamp)
{
    return atomic_load(&thread_records[stamp / 2 % MOST_RECORDS]);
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
