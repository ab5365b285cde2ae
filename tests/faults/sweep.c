/* Runs chapters of the scenario while the nth allocation, system call or driver call of each step
 * fails, for every n.
 *
 * Each step has a cursor. In each run of its chapter it fails once, one event later than before,
 * and is then made again undisturbed. So a chapter is run as often as its longest step has events.
 * In a costly chapter a step goes from failure to failure, and runs again only after a recovery. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inject.h"
#include "scenario/scenario.h"

enum { MOST_STEPS = 256 };

static const char *const kind_names[] = {"one allocation", "all allocations", "a system call",
                                         "a driver's shortage", "a driver's error"};
static const char *const resource_names[] = {"host blocks", "mapped bytes", "descriptors",
                                             "driver objects and bytes"};

/* Shared with the processes that run a chapter from a cold start. */
typedef struct {
    const chapter *chapter;
    fault_kind kind; /* FAULT_KINDS while nothing is to fail */
    bool in_place;
    uint64_t cursors[MOST_STEPS];
    bool swept[MOST_STEPS];
    bool disturbed; /* in this run */
    uint64_t errors, recoveries;
    tally left; /* by the latest run */
} progress;

static progress *sweep;

static struct {
    size_t next, index;
    const char *call, *failed;
    bool has_failed, is_armed;
} step;

static void say_where(int status, void *unused)
{
    (void)unused;
    if (!status || !step.call) return;
    fprintf(stderr, "in %s with %s, at or after event %" PRIu64 " (%s) of %s\n",
            sweep->chapter->name, sweep->kind < FAULT_KINDS ? kind_names[sweep->kind] : "no fault",
            sweep->cursors[step.index], step.failed ? step.failed : "none", step.call);
}

/* Steps */

void step_begin(const char *call)
{
    BENCH_CHECK(step.next < MOST_STEPS);
    step.index = step.next++;
    step.call = call;
    step.failed = NULL;
    step.has_failed = false;
}

bool step_skip(void)
{
    bool skips = sweep->swept[step.next];
    step.next += skips;
    return skips;
}

bool step_was_disturbed(void)
{
    return sweep->disturbed;
}

void step_attempt(void)
{
    step.is_armed = sweep->kind < FAULT_KINDS && !sweep->swept[step.index] &&
                    (sweep->in_place || !step.has_failed);
    if (step.is_armed) inject_arm(sweep->kind, ++sweep->cursors[step.index]);
}

static void check_error(mc_status status)
{
    bool is_shortage = sweep->kind <= ALL_ALLOCATIONS;
    bool names_call = strncmp(mc_last_error(), step.call, strcspn(step.call, "(")) == 0;
    bool may_not_fail = strncmp(step.call, "mc_free(", strlen("mc_free(")) == 0;
    if (!names_call || may_not_fail || status == MC_ERROR_INVALID_ARGUMENT ||
        (is_shortage && status != MC_ERROR_OUT_OF_MEMORY))
        bench_fail("the wrong error, %s: %s", mc_status_name(status), mc_last_error());
}

bool step_failed(mc_status status)
{
    const char *failed = inject_disarm();
    if (!failed) {
        BENCH_OK(status);
        if (step.is_armed) sweep->swept[step.index] = true;
        return false;
    }
    step.failed = failed;
    sweep->disturbed = true;
    step.has_failed = status != MC_OK;
    if (step.has_failed) check_error(status);
    ++*(step.has_failed ? &sweep->errors : &sweep->recoveries);
    return step.has_failed;
}

/* Runs */

/* Any block that is still live keeps memory reserved. */
static void empty_default_pool(void)
{
    mc_pool *pool;
    uint64_t reserved;
    BENCH_OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    BENCH_OK(mc_pool_trim(pool, 0));
    BENCH_OK(mc_pool_get(pool, MC_POOL_RESERVED_BYTES, &reserved));
    BENCH_CHECK(reserved == 0);
}

static void *run_chapter(void *unused)
{
    inject_into_this_thread();
    step.next = 0;
    sweep->chapter->run();
    if (device) empty_default_pool();
    return unused;
}

/* A new thread has no caches, stacks or messages yet, and must leave none. */
static void run_warm(void)
{
    pthread_t thread;
    BENCH_CHECK(pthread_create(&thread, NULL, run_chapter, NULL) == 0);
    BENCH_CHECK(pthread_join(thread, NULL) == 0);
    sweep->left = inject_tally();
}

static void run_cold(void)
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run_warm();
        _exit(0);
    }
    BENCH_CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void start_sweep(fault_kind kind, bool in_place)
{
    memset(sweep->cursors, 0, sizeof sweep->cursors);
    memset(sweep->swept, 0, sizeof sweep->swept);
    sweep->kind = kind;
    sweep->in_place = in_place;
}

static tally run_undisturbed(void (*run)(void))
{
    start_sweep(FAULT_KINDS, false);
    run();
    return sweep->left;
}

/* Sweeps */

/* Gives the most that any run left behind. */
static tally sweep_with(fault_kind kind, void (*run)(void))
{
    tally most = {0};
    start_sweep(kind, sweep->chapter->cost != CHEAP);
    do {
        sweep->disturbed = false;
        run();
        for (resource each = 0; each < RESOURCES; each++)
            if (sweep->left.held[each] > most.held[each]) most.held[each] = sweep->left.held[each];
    } while (sweep->disturbed);
    return most;
}

/* Gives RESOURCES if none has grown. */
static resource find_growth(tally before, tally after)
{
    resource each = 0;
    while (each < RESOURCES && after.held[each] <= before.held[each])
        each++;
    return each;
}

static void expect_no_growth(tally before, tally after)
{
    resource grown = find_growth(before, after);
    if (grown == RESOURCES) return;
    bench_fail("%s leaks %" PRId64 " %s with %s", sweep->chapter->name,
               after.held[grown] - before.held[grown], resource_names[grown],
               kind_names[sweep->kind]);
}

static void sweep_cold(void)
{
    tally usual = run_undisturbed(run_cold);
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        expect_no_growth(usual, sweep_with(kind, run_cold));
}

/* A recovery may take a path whose tables stay for good, but only a leak grows a second time. */
static void sweep_warm(void)
{
    start_sweep(ALL_ALLOCATIONS, true); /* for what is done only once, such as building */
    run_warm();
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        tally before = sweep->left;
        sweep_with(kind, run_warm);
        if (find_growth(before, sweep->left) == RESOURCES) continue;
        before = sweep->left;
        sweep_with(kind, run_warm);
        expect_no_growth(before, sweep->left);
    }
}

/* Gives the number of errors. */
static uint64_t sweep_chapter(const chapter *swept, const char *label, void (*how)(void))
{
    if (!bench_selected(label)) return 0;
    double start = bench_seconds();
    sweep->chapter = swept;
    sweep->errors = sweep->recoveries = 0;
    how();
    printf("%-16s %5" PRIu64 " errors, %5" PRIu64 " recoveries, %.2f s\n", label, sweep->errors,
           sweep->recoveries, bench_seconds() - start);
    return sweep->errors;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Fails each allocation and call under the whole API, by chapters.",
                NULL);
    if (find_missing_call()) bench_fail("the scenario has no step %s...)", find_missing_call());
    sweep = mmap(NULL, sizeof *sweep, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    BENCH_CHECK(sweep != MAP_FAILED && on_exit(say_where, NULL) == 0);
    uint64_t errors = bench_quick ? 0 : sweep_chapter(chapters, "cold_start", sweep_cold);

    start_exporter();
    sweep->chapter = chapters;
    run_undisturbed(run_warm);
    for (const chapter *each = chapters; each->name; each++)
        if (!bench_quick || each->cost != SLOW)
            errors += sweep_chapter(each, each->name, sweep_warm);
    step.call = NULL;
    if (!errors) bench_fail("nothing was made to fail");
    return 0;
}
