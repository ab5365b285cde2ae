/* The heap on the CPU, for ThreadSanitizer: cached in kernels, uncached in plain threads, and both
 * at once. Payloads are plain memory, so it checks that free releases and malloc acquires. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ledger.h"
#include "traffic_steps.h"

enum { THREADS = 3, GROUPS = 16, GROUP_SIZE = 8 };

typedef struct {
    mc_heap *heap;
    traffic_post *post;
    traffic_plan *plan;
    uint32_t threads_started;
    uint32_t stop;
} stage;

typedef void *thread_body(void *);

static void start_threads(pthread_t *threads, thread_body *body, stage *self)
{
    for (int i = 0; i < THREADS; i++)
        BENCH_CHECK(pthread_create(&threads[i], NULL, body, self) == 0);
}

static void join_threads(const pthread_t *threads)
{
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *mingle_uncached(void *data)
{
    stage *self = data;
    uint32_t state = first_state(self->plan->seed + mc_atomic_add(&self->threads_started, 1));
    for (uint32_t round = 0; round < self->plan->rounds * GROUPS * GROUP_SIZE / THREADS; round++)
        take_a_turn(mc_heap_address(self->heap), self->post, self->plan, &state);
    return NULL;
}

static void mingle(stage *self, bool in_kernel, bool in_threads)
{
    pthread_t threads[THREADS];
    if (in_threads) start_threads(threads, mingle_uncached, self);
    if (in_kernel)
        RIG_LAUNCH("mingle", GROUPS, GROUP_SIZE, self->heap, self->heap, self->post, self->plan);
    BENCH_OK(mc_queue_wait(rig_queue));
    if (in_threads) join_threads(threads);
    ledger_audit(self->heap, self->post);
    self->plan->seed++;
}

static void try_traffic(stage *self, size_t heap_size, traffic_plan plan)
{
    self->heap = rig_heap(heap_size);
    *self->post = (traffic_post){0};
    *self->plan = plan;
    mingle(self, true, false);
    mingle(self, false, true);
    mingle(self, true, true);
    ledger_free(self->heap, self->post, TRAFFIC_MAILBOXES / 2, 3);
    ledger_audit(self->heap, self->post);
    mingle(self, true, true);

    uint64_t promised = rig_available(self->heap, plan.least);
    if (plan.seed % 2 && promised < 100000) {
        BENCH_CHECK(ledger_exhaust(self->heap, 1, 1, plan.least, 0).served == promised);
    } else {
        ledger_free(self->heap, self->post, TRAFFIC_MAILBOXES, 1);
        rig_expect_empty(self->heap);
    }
    BENCH_OK(mc_heap_destroy(self->heap));
}

static void try_all_traffic(stage *self, unsigned long repeats)
{
    static const size_t heap_sizes[] = {128 * KIB, 2 * MIB, 256 * MIB};
    static const traffic_plan plans[] = {
        {.least = 48, .plain = true},
        {.least = 2048, .doublings = 5, .plain = true},
        {.mailboxes = 8, .least = 48, .plain = true},
        {.mailboxes = 4, .least = 2048, .plain = true},
        {.mailboxes = TRAFFIC_MAILBOXES, .least = 1050, .doublings = 1},
        {.mailboxes = 16, .least = 20000, .doublings = 2},
        {.mailboxes = TRAFFIC_MAILBOXES, .least = 12, .doublings = 13},
    };
    for (uint32_t run = 0; run < repeats * BENCH_COUNT(heap_sizes) * BENCH_COUNT(plans); run++) {
        traffic_plan plan = plans[run % BENCH_COUNT(plans)];
        plan.seed = run * 101;
        plan.rounds = 30;
        try_traffic(self, heap_sizes[run / BENCH_COUNT(plans) % BENCH_COUNT(heap_sizes)], plan);
    }
}

static void *inspect(void *data)
{
    stage *self = data;
    do {
        mc_heap_snapshot *snapshot;
        size_t classes;
        ledger_audit(self->heap, self->post);
        BENCH_OK(mc_heap_classes(self->heap, NULL, 0, &classes));
        BENCH_CHECK(classes > 0 && rig_available(self->heap, 16) > 0);
        BENCH_OK(mc_heap_snapshot_create(self->heap, &snapshot));
        BENCH_OK(mc_heap_snapshot_destroy(snapshot));
    } while (!mc_atomic_load(&self->stop));
    return NULL;
}

static void *reset_and_check(void *data)
{
    stage *self = data;
    for (int round = 0; round < 20; round++) {
        BENCH_OK(mc_heap_reset(self->heap));
        rig_expect_empty(self->heap);
    }
    return NULL;
}

/* The child has its own copy of the heap, which one of the parent's threads may have been in. */
static void go_on_in_a_child(stage *self)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        ledger_audit(self->heap, self->post);
        mingle(self, true, false);
        ledger_free(self->heap, self->post, TRAFFIC_MAILBOXES, 1);
        rig_expect_empty(self->heap);
        _exit(0);
    }
    int status;
    BENCH_CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void try_host_calls(stage *self)
{
    pthread_t threads[THREADS];
    self->heap = rig_heap(4 * MIB);
    *self->post = (traffic_post){0};
    *self->plan = (traffic_plan){.rounds = 4, .mailboxes = 64, .least = 12, .doublings = 12};
    mingle(self, true, true);

    start_threads(threads, inspect, self);
    for (int i = 0; i < FORKS; i++)
        go_on_in_a_child(self);
    mc_atomic_store(&self->stop, 1);
    join_threads(threads);

    start_threads(threads, reset_and_check, self);
    join_threads(threads);
    BENCH_OK(mc_heap_destroy(self->heap));
}

/* Shows that ThreadSanitizer sees into kernels, and would notice a free that does not release. */
static const char relaxed[] = "#undef __ATOMIC_SEQ_CST\n"
                              "#define __ATOMIC_SEQ_CST __ATOMIC_RELAXED\n";

static void provoke_a_report(stage *self)
{
    self->heap = rig_heap(128 * KIB);
    *self->plan = (traffic_plan){.rounds = 100, .least = 2048, .plain = true};
    for (int launch = 0; launch < 200; launch++)
        mingle(self, true, false);
    BENCH_OK(mc_heap_destroy(self->heap));
}

int main(int argc, char **argv)
{
    int operand =
        bench_start(argc, argv,
                    "Runs the traffic REPEATS times. \"relaxed\" instead runs kernels whose\n"
                    "atomics order nothing, which ThreadSanitizer must report.",
                    "[REPEATS | relaxed]");
    const char *choice = operand < argc ? argv[operand] : "1";
    bool planted = strcmp(choice, "relaxed") == 0;
    char *source;
    BENCH_CHECK(asprintf(&source, "%s%s", planted ? relaxed : "", traffic_kernels) > 0);
    rig_start(source, NULL);
    free(source);

    stage self = {.post = rig_memory(sizeof *self.post), .plan = rig_memory(sizeof *self.plan)};
    BENCH_OK(mc_queue_wait(rig_queue));
    if (planted) {
        provoke_a_report(&self);
    } else {
        try_all_traffic(&self, rig_number(choice));
        try_host_calls(&self);
    }
    rig_free(self.post);
    rig_free(self.plan);
    rig_stop();
    return 0;
}
