/* The paths that take no lock, against each other and against those that stop them. No lock of the
 * test's own orders the threads, so ThreadSanitizer sees only what the pools do. It all runs twice:
 * once in a child that has forbidden itself membarrier, as some sandboxes do. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

enum {
    QUEUES = 2,
    DUELS = 100,
    DUEL_BLOCKS = 64,
    WORKERS = 3,
    MAILBOXES = 64,
    OWN_BLOCKS = 64,
    STEPS = 30000
};

static mc_queue *queues[QUEUES];

/* Two threads free the same blocks at once. One has just allocated them, and so starts out with
 * the privilege of freeing them without compare-and-swap. */

typedef struct {
    void *blocks[DUEL_BLOCKS];
    uint64_t random;
    atomic_int ready, freed[DUEL_BLOCKS];
} duel;

/* The two start on each block together, and then one lags by a time that varies. */
static void free_each(duel *match, size_t most_lag)
{
    for (int i = 0; i < DUEL_BLOCKS; i++) {
        match->ready++;
        for (int spins = 0; match->ready < 2 * (i + 1); spins++)
            if (spins > 2000) sched_yield();
        for (size_t lag = most_lag ? bench_random(&match->random) % most_lag : 0; lag; lag--)
            (void)atomic_load(&match->freed[i]);
        if (mc_free(queues[0], match->blocks[i]) == MC_OK)
            atomic_fetch_add_explicit(&match->freed[i], 1, memory_order_relaxed);
    }
}

static void *allocate_and_free_each(void *data)
{
    duel *match = data;
    for (size_t i = 0; i < DUEL_BLOCKS; i++)
        BENCH_OK(mc_alloc(queues[0], (size_t)256 << (i % 4 ? i % 3 : i / 4), &match->blocks[i]));
    free_each(match, 1000);
    return NULL;
}

static void exactly_one_of_two_frees_wins(void)
{
    for (int round = 0; round < DUELS; round++) {
        duel match = {.random = round};
        pthread_t owner = start_thread(allocate_and_free_each, &match);
        free_each(&match, 0);
        pthread_join(owner, NULL);
        for (size_t i = 0; i < DUEL_BLOCKS; i++)
            BENCH_CHECK(match.freed[i] == 1);
    }
}

/* Workers churn and swap blocks, while the main thread keeps stopping and emptying their caches. */

static mc_pool *pools[2];
static _Atomic(void *) mailboxes[MAILBOXES];
static atomic_int working;
static bool can_touch;

static void *churn(void *data)
{
    uint64_t seed = (uintptr_t)data, random = seed;
    void *blocks[OWN_BLOCKS] = {0};
    for (int step = 0; step < STEPS; step++) {
        uint64_t choice = bench_random(&random);
        void **block = &blocks[choice % OWN_BLOCKS];
        mc_queue *queue = queues[step / 50 % 2];
        if (can_touch && *block) BENCH_CHECK(**(void ***)block == block);
        /* The first worker keeps to itself, and so keeps its privilege. */
        if (seed && choice >> 61 == 0)
            *block = atomic_exchange(&mailboxes[(choice >> 8) % MAILBOXES], *block);
        BENCH_OK(mc_free(queue, *block));
        BENCH_OK(mc_pool_alloc(pools[step / 70 % 2], queue, bench_log_uniform(&random, 8, 2 * MIB),
                               0, block));
        if (can_touch) **(void ***)block = block;
    }
    for (size_t i = 0; i < OWN_BLOCKS; i++)
        BENCH_OK(mc_free(queues[0], blocks[i]));
    working--;
    return NULL;
}

static void caches_are_taken_from_running_threads(void)
{
    BENCH_OK(mc_pool_default(bench_device(), MC_MEMORY_DEVICE, &pools[0]));
    pools[1] = new_pool((mc_pool_options){.plain_chunks = true}, 512 * MIB);
    pthread_t threads[WORKERS];
    working = WORKERS;
    for (uintptr_t i = 0; i < WORKERS; i++)
        threads[i] = start_thread(churn, (void *)i);
    for (size_t round = 0; working; round++) {
        BENCH_OK(mc_pool_trim(pools[round % 2], 0));
        BENCH_CHECK(figure(pools[round % 2], MC_POOL_LIVE_BLOCKS) <=
                    WORKERS * OWN_BLOCKS + MAILBOXES);
        usleep(2000);
    }
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < MAILBOXES; i++)
        BENCH_OK(mc_free(queues[1], mailboxes[i]));
    BENCH_OK(mc_pool_destroy(pools[1]));
    BENCH_OK(mc_pool_trim(pools[0], 0));
    BENCH_CHECK(figure(pools[0], MC_POOL_RESERVED_BYTES) == 0);
}

static int run(void)
{
    uint64_t type;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_TYPE, &type));
    can_touch = type == MC_DEVICE_CPU;
    for (size_t i = 0; i < QUEUES; i++)
        queues[i] = new_queue();
    exactly_one_of_two_frees_wins();
    caches_are_taken_from_running_threads();
    for (size_t i = 0; i < QUEUES; i++)
        BENCH_OK(mc_queue_destroy(queues[i]));
    return 0;
}

static bool forbid_membarrier(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {BENCH_COUNT(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

int main(void)
{
    pid_t child = fork();
    if (child != 0)
        expect_success(child);
    else if (!forbid_membarrier())
        puts("This system has no seccomp filters, so both runs are alike.");
    return run();
}
