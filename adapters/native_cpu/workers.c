/* One job at a time has the workers. Its units are cut into one lane per thread, so that repeated
 * launches find their data in the same caches. A thread claims short runs from its own lane, then
 * from the others'. The caller never waits for a worker that has not joined, so a job that is over
 * before any wakes up costs little. A caller that finds the workers taken starts alone, and asks
 * again at each claim. */
#include "workers.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "numbers.h"
#include "processor.h"
#include "threads.h"

#define CACHE_LINE 64
#define RUNS_PER_LANE 64
#define SPIN_NANOSECONDS 50000 /* a few times what sleeping and waking cost */
#define MOMENT_NANOSECONDS 1000
#define GATE_OPEN 0x80000000U

typedef struct {
    alignas(CACHE_LINE) atomic_size_t next; /* orders nothing; may pass `end` */
    size_t end;
} lane;

typedef struct {
    cpu_task *task;
    void *data;
    size_t run; /* units in a claim */
    uint32_t lane_count;
} job;

struct cpu_share {
    job job;
    uint32_t index;
    bool pooled;         /* claims come from the lanes */
    uint32_t lane;       /* while pooled: the lane in use, */
    uint32_t lanes_left; /* and how many have not been seen empty */
    size_t next, end;    /* until then: the units that are left */
};

/* A word that threads wait on. Both are sequentially consistent, so either the waiter sees the new
 * value or the waker sees the sleeper. */
typedef struct {
    alignas(CACHE_LINE) atomic_uint value;
    atomic_uint sleepers;
} beacon;

static cpu_allowance cpus; /* as when the first worker started */
static lane lanes[CPU_MAX_THREADS];

static struct {
    atomic_bool taken; /* a lock over the rest, and over writes to `lanes` */
    uint32_t started;
    job job;
    unsigned serial; /* of the job */
    beacon posted;   /* the serial, once the gate has opened for it */
    /* GATE_OPEN, plus the workers inside. Opening releases the job and its input to those who
     * enter; leaving releases their output to the caller. */
    beacon gate;
} pool;

static bool spin_while(beacon *watched, unsigned value)
{
    if (cpu_threads_count() > cpus.count) return false;
    int64_t deadline = kit_nanoseconds() + SPIN_NANOSECONDS;
    do {
        for (int i = 0; i < 16; i++) {
            if (atomic_load(&watched->value) != value) return true;
            cpu_relax();
        }
    } while (kit_nanoseconds() < deadline);
    return false;
}

static void wait_while(beacon *watched, unsigned value)
{
    if (spin_while(watched, value)) return;
    atomic_fetch_add(&watched->sleepers, 1);
    while (atomic_load(&watched->value) == value)
        syscall(SYS_futex, &watched->value, FUTEX_WAIT_PRIVATE, value, NULL);
    atomic_fetch_sub(&watched->sleepers, 1);
}

static void wake(beacon *watched, uint32_t count)
{
    if (atomic_load(&watched->sleepers))
        syscall(SYS_futex, &watched->value, FUTEX_WAKE_PRIVATE, count);
}

static void join_lanes(cpu_share *share)
{
    share->pooled = true;
    share->lane = share->index % share->job.lane_count;
    share->lanes_left = share->job.lane_count;
}

/* Joining moves several cache lines between cores, which would slow a tiny job down. */
static bool outlasts_a_moment(unsigned posted)
{
    for (int64_t start = kit_nanoseconds(); kit_nanoseconds() - start < MOMENT_NANOSECONDS;)
        cpu_relax();
    return atomic_load(&pool.posted.value) == posted;
}

static bool enter_gate(void)
{
    unsigned gate = atomic_load(&pool.gate.value);
    while (gate & GATE_OPEN)
        if (atomic_compare_exchange_weak(&pool.gate.value, &gate, gate + 1)) return true;
    return false;
}

/* Takes part in the open job, unless it is the one served last. Gives its serial number. */
static unsigned serve(uint32_t index, unsigned served)
{
    unsigned serial = pool.serial;
    if (serial != served) {
        cpu_share share = {.job = pool.job, .index = index};
        join_lanes(&share);
        share.job.task(share.job.data, &share);
    }
    if (atomic_fetch_sub(&pool.gate.value, 1) == 1) wake(&pool.gate, 1);
    return serial;
}

static void *work(void *own_lane)
{
    uint32_t index = (uint32_t)((lane *)own_lane - lanes);
    pthread_setname_np(pthread_self(), "mc-worker");
    /* A new thread inherits its creator's pinning. */
    sched_setaffinity(0, sizeof cpus.mask, cpus.mask);
    for (unsigned served = 0;;) {
        unsigned posted = atomic_load(&pool.posted.value);
        if (outlasts_a_moment(posted) && enter_gate()) served = serve(index, served);
        wait_while(&pool.posted, posted);
    }
    return NULL;
}

/* Workers block every signal but those of a kernel's own faults, which must reach the program's
 * handlers. One that cannot be started now is tried again for the next job. */
static void start_workers(uint32_t count)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    if (pool.started == 0) cpu_threads_allowance(&cpus);
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < KIT_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (pthread_t thread; pool.started < count; pool.started++) {
        int error = pthread_create(&thread, NULL, work, &lanes[pool.started + 1]);
        if (error) {
            kit_log(MC_LOG_INFO, "cannot start a worker: %s", strerror(error));
            break;
        }
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void cut_into_lanes(size_t first, size_t count, uint32_t lane_count)
{
    size_t length = count / lane_count, longer = count % lane_count;
    for (uint32_t i = 0; i < lane_count; i++) {
        atomic_store_explicit(&lanes[i].next, first, memory_order_relaxed);
        first += length + (i < longer);
        lanes[i].end = first;
    }
}

/* Hands what is left of the caller's job to the workers, if they are free. */
static void post(cpu_share *share)
{
    size_t left = share->end - share->next;
    uint32_t thread_count = cpu_threads_count();
    uint32_t lane_count = left < thread_count ? (uint32_t)left : thread_count;
    if (lane_count < 2 || atomic_load_explicit(&pool.taken, memory_order_relaxed) ||
        atomic_exchange_explicit(&pool.taken, true, memory_order_acquire))
        return;
    if (pool.started < lane_count - 1) start_workers(lane_count - 1);
    cut_into_lanes(share->next, left, lane_count);
    share->job.lane_count = lane_count;
    join_lanes(share);
    pool.job = share->job;
    pool.serial++;
    atomic_store(&pool.gate.value, GATE_OPEN);
    atomic_store(&pool.posted.value, pool.serial);
    wake(&pool.posted, lane_count - 1);
}

static void dismiss_workers(void)
{
    atomic_fetch_and(&pool.gate.value, ~GATE_OPEN);
    for (unsigned inside; (inside = atomic_load(&pool.gate.value));)
        wait_while(&pool.gate, inside);
    atomic_store_explicit(&pool.taken, false, memory_order_release);
}

static bool take_run(size_t next, size_t limit, size_t run, size_t *first, size_t *end)
{
    if (next >= limit) return false;
    *first = next;
    *end = limit - next < run ? limit : next + run;
    return true;
}

bool cpu_share_claim(cpu_share *share, size_t *first, size_t *end)
{
    size_t run = share->job.run;
    if (!share->pooled) post(share);
    if (!share->pooled) {
        if (!take_run(share->next, share->end, run, first, end)) return false;
        share->next = *end;
        return true;
    }
    for (; share->lanes_left; share->lanes_left--) {
        lane *from = &lanes[share->lane];
        size_t next = atomic_fetch_add_explicit(&from->next, run, memory_order_relaxed);
        if (take_run(next, from->end, run, first, end)) return true;
        share->lane = (share->lane + 1) % share->job.lane_count;
    }
    return false;
}

uint32_t cpu_share_index(const cpu_share *share)
{
    return share->index;
}

void cpu_workers_run(size_t count, size_t longest_run, cpu_task *task, void *data)
{
    uint32_t thread_count = cpu_threads_count();
    size_t run = count / thread_count / RUNS_PER_LANE + 1;
    if (run > longest_run) run = longest_run;
    if (thread_count == 1) run = count;
    cpu_share share = {.job = {task, data, run, 0}, .end = count};

    uint64_t float_mode = cpu_float_mode();
    if (float_mode != CPU_DEFAULT_FLOAT_MODE) cpu_set_float_mode(CPU_DEFAULT_FLOAT_MODE);
    task(data, &share);
    if (float_mode != CPU_DEFAULT_FLOAT_MODE) cpu_set_float_mode(float_mode);
    if (share.pooled) dismiss_workers();
}

/* A forked child has no workers, and no job but those of threads that it lacks too. */
static void forget_workers(void)
{
    memset(&pool, 0, sizeof pool);
}

mc_status cpu_workers_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, forget_workers) == 0 ? MC_OK : kit_fail_host_memory();
}

uint32_t cpu_workers_count(void)
{
    return cpu_threads_count();
}
