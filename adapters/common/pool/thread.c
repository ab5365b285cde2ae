#include "thread.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ONLY_THREAD __libc_single_threaded
#else
#define IS_ONLY_THREAD false
#endif

#include "cache.h"
#include "lock.h"

static pool_thread newcomer = {.seats = {[0 ... CACHE_SEATS - 1] = &closed_cache}};
static pool_thread departed = {.seats = {[0 ... CACHE_SEATS - 1] = &closed_cache}};
_Thread_local pool_thread *this_thread = &newcomer;

_Atomic(pool_thread *) thread_records[MOST_RECORDS];
static atomic_size_t record_count = 1; /* raised under kit_lock, once the record is there */
static pool_thread *unused_records;    /* under kit_lock */
static atomic_size_t attached_count;   /* raised before the thread reads any permission */
static pthread_key_t exit_key;
static bool has_membarrier;

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* Among several threads, registering takes Linux some milliseconds. Many such processes never need
 * a fence, so there the first one does it. */
static bool find_membarrier(void)
{
    if (IS_ONLY_THREAD) return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    return commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

void threads_fence(void)
{
    if (!has_membarrier || membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
    /* These fail only if a sandbox has closed in since the start. Stores then still leave a core's
     * buffer within microseconds. */
    if (!membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) ||
        !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        usleep(1000);
}

static void await(const pool_thread *thread)
{
    while (atomic_load(&thread->busy))
        sched_yield();
}

void threads_quiesce(void)
{
    if (atomic_load(&attached_count) == thread_has_record()) return;
    threads_fence();
    for (size_t number = atomic_load(&record_count); --number;)
        await(atomic_load(&thread_records[number]));
}

/* A record that has passed to another thread meanwhile has another stamp, and is left alone. */
void thread_revoke(uintptr_t stamp)
{
    if (!stamp_is_privileged(stamp)) return;
    pool_thread *owner = thread_of(stamp);
    atomic_compare_exchange_strong(&owner->privilege, &(uintptr_t){stamp}, NO_STAMP);
    threads_fence();
    await(owner);
    atomic_compare_exchange_strong(&owner->exclusive, &(uintptr_t){stamp}, NO_STAMP);
}

void thread_renew_stamp(void)
{
    pool_thread *self = this_thread;
    self->stamp += STAMP_GENERATION;
    atomic_store(&self->privilege, self->stamp);
    atomic_store(&self->exclusive, self->stamp);
}

/* Under kit_lock. */
static pool_thread *obtain_record(void)
{
    pool_thread *record = unused_records;
    size_t number = LOAD(record_count);
    if (record) {
        unused_records = record->next_unused;
    } else if (number < MOST_RECORDS &&
               (record = aligned_alloc(THREAD_ALIGNMENT, sizeof *record))) {
        *record = (pool_thread){.fenced = !has_membarrier,
                                .stamp = 2 * number + 1,
                                .shard = (number - 1) % SLAB_SHARDS};
        atomic_store(&thread_records[number], record);
        atomic_store(&record_count, number + 1);
    }
    return record;
}

static void detach(void *record)
{
    pool_thread *self = record;
    this_thread = &departed;
    cache_drop_all(self);
    atomic_store(&self->exclusive, NO_STAMP);
    atomic_fetch_sub(&attached_count, 1);
    kit_lock();
    self->next_unused = unused_records;
    unused_records = self;
    kit_unlock();
}

bool thread_attach(void)
{
    if (this_thread != &newcomer) return this_thread != &departed;
    kit_lock();
    pool_thread *self = obtain_record();
    kit_unlock();
    if (!self) return false;

    memcpy(self->seats, newcomer.seats, sizeof self->seats);
    hash_start(&self->caches);
    atomic_fetch_add(&attached_count, 1);
    this_thread = self;
    thread_renew_stamp();
    /* If this fails, the record outlives its thread, and others can still empty its caches. */
    pthread_setspecific(exit_key, self);
    return true;
}

mc_status threads_start(void)
{
    static bool started;
    if (started) return MC_OK;
    atomic_store(&thread_records[0], &newcomer);
    has_membarrier = find_membarrier();
    if (!has_membarrier) kit_log(MC_LOG_INFO, "there is no membarrier; pools use fences instead");
    started = pthread_key_create(&exit_key, detach) == 0;
    if (started) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the process has no thread-specific key left");
}

/* With every cache closed, a busy thread changes nothing, and in the child it is gone. */
void threads_forget_others(void)
{
    if (has_membarrier) membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    for (size_t number = LOAD(record_count); --number;) {
        pool_thread *thread = LOAD(thread_records[number]);
        if (thread == this_thread) continue;
        STORE(thread->busy, false);
        STORE(thread->inside, NULL);
    }
}
