/* The cost of one queue, pool, program and so on, with ten and a hundred times the usual number.
 * Each sample runs in a new process, so that its peak of resident memory is all its own. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "crowds.h"

enum { SCALE_COUNT = 3, MAX_CROWDS = 16 };

static const char *const scale_names[SCALE_COUNT] = {"1x", "10x", "100x"};
static const size_t scales[SCALE_COUNT] = {1, 10, 100};

typedef struct {
    double microseconds, kibibytes;
} cost;

/* Shared with the child. */
typedef struct {
    size_t crowd;
    double microseconds;
    double kibibytes[MAX_CROWDS][SCALE_COUNT];
} survey;

static cost cost_so_far(void)
{
    struct rusage use;
    BENCH_CHECK(getrusage(RUSAGE_SELF, &use) == 0);
    return (cost){(double)(use.ru_utime.tv_sec + use.ru_stime.tv_sec) * 1e6 +
                      (double)(use.ru_utime.tv_usec + use.ru_stime.tv_usec),
                  (double)use.ru_maxrss};
}

/* A first, small run pays for what a process does only once. */
static void measure(survey *work, size_t scale)
{
    const crowd *kind = &crowds[work->crowd];
    size_t count = bench_quick ? 4 : kind->usual * scales[scale];
    void **things = bench_array(count, sizeof *things);
    mc_queue *queue = new_queue();
    bool exists = kind->run(queue, things, 4);
    cost before = cost_so_far();
    if (exists) kind->run(queue, things, count);
    cost after = cost_so_far();
    double each = exists ? 1.0 / (double)count : NAN;
    work->microseconds = (after.microseconds - before.microseconds) * each;
    work->kibibytes[work->crowd][scale] = (after.kibibytes - before.kibibytes) * each;
    free(things);
}

static double sample(void *data, size_t scale, size_t round)
{
    (void)round;
    survey *work = data;
    pid_t child = fork();
    if (child == 0) {
        BENCH_CHECK(freopen("/dev/null", "w", stdout));
        measure(work, scale);
        _exit(0);
    }
    expect_success(child);
    return work->microseconds;
}

static const char *label_of(size_t index)
{
    static char label[64];
    snprintf(label, sizeof label, "%s, from %zu", crowds[index].name, crowds[index].usual);
    return label;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Shows that time and memory grow in proportion to numbers.", NULL);
    struct rlimit files;
    BENCH_CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    survey *work =
        mmap(NULL, sizeof *work, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    BENCH_CHECK(work != MAP_FAILED && crowd_count <= MAX_CROWDS);

    bench_table time = {.title = "Growth: CPU microseconds for each",
                        .columns = scale_names,
                        .column_count = bench_quick ? 1 : SCALE_COUNT};
    bench_table memory = time;
    memory.title = "Growth: KiB of resident memory for each";
    for (work->crowd = 0; work->crowd < crowd_count; work->crowd++)
        bench_table_compare(&time, label_of(work->crowd), sample, work);
    for (size_t i = 0; i < crowd_count; i++)
        if (bench_selected(label_of(i))) bench_table_row(&memory, label_of(i), work->kibibytes[i]);
    return 0;
}
