/* The Small workload with ten and a hundred times the blocks, queues or threads. Each sample runs
 * in a new process, so that what it adds to the resident memory is all its own. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pool_workloads.h"

enum { BLOCKS, QUEUES, THREADS, AXIS_COUNT };
enum { SCALE_COUNT = 3 };

static const char *const scale_names[SCALE_COUNT] = {"1x", "10x", "100x"};
static const size_t scales[SCALE_COUNT] = {1, 10, 100};
static const char *const labels[AXIS_COUNT] = {"blocks, from 4096", "queues, from 2",
                                               "threads, from 2, 512 blocks each"};

typedef struct {
    size_t axis;
    bench_churn_result *result; /* shared with the child */
    double kibibytes[AXIS_COUNT][SCALE_COUNT];
} survey;

static bench_churn_result measure(size_t axis, size_t scale, size_t round)
{
    bench_contender contender = bench_mc_pool;
    bench_churn churn = {.live = 4096,
                         .least = 64,
                         .most = 64 << 10,
                         .steps = 200000,
                         .threads = 1,
                         .seed = round,
                         .weigh = true};
    if (axis == BLOCKS) churn.live *= scale;
    if (axis == QUEUES) contender.setting = 2 * scale;
    if (axis == THREADS) {
        churn.threads = 2 * scale;
        churn.live = 512;
        churn.steps = 20000;
    }
    if (bench_quick) {
        churn.live /= 128;
        churn.steps = 100;
    }
    void *state = contender.open(&contender);
    bench_churn_result result = bench_run_churn(&churn, &contender, state);
    contender.close(state);
    return result;
}

static double sample(void *data, size_t scale_index, size_t round)
{
    static bool device_named;
    survey *work = data;
    pid_t child = fork();
    BENCH_CHECK(child >= 0);
    if (child == 0) {
        if (device_named) BENCH_CHECK(freopen("/dev/null", "w", stdout));
        *work->result = measure(work->axis, scales[scale_index], round);
        exit(0);
    }
    device_named = true;
    int status;
    BENCH_CHECK(waitpid(child, &status, 0) == child && status == 0);
    work->kibibytes[work->axis][scale_index] = work->result->resident_bytes / 1024;
    return work->result->cpu_nanoseconds;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Shows how the default pool's time per call and metadata grow.", NULL);
    survey work = {.result = mmap(NULL, sizeof *work.result, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    BENCH_CHECK(work.result != MAP_FAILED);
    bench_table time = {.title = "Scaling: CPU ns per free and allocate",
                        .columns = scale_names,
                        .column_count = bench_quick ? 2 : SCALE_COUNT};
    bench_table memory = time;
    memory.title = "Scaling: KiB of host memory that the run adds";
    for (work.axis = 0; work.axis < AXIS_COUNT; work.axis++)
        bench_table_compare(&time, labels[work.axis], sample, &work);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        if (bench_selected(labels[axis]))
            bench_table_row(&memory, labels[axis], work.kibibytes[axis]);
    return 0;
}
