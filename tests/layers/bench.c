/* What each layer adds to an allocation and its free. Layers are chosen once in a process, so each
 * sample is a process of its own. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const choices[] = {"", "validate", "leaks", "trace", "validate,leaks,trace"};
static const char *const columns[] = {"none", "validate", "leaks", "trace", "all three"};

static double replace_blocks(size_t live)
{
    BENCH_CHECK(live > 0);
    mc_device *device;
    mc_queue *queue;
    BENCH_OK(mc_device_default(&device));
    BENCH_OK(mc_queue_create(device, &queue));
    void **blocks = bench_array(live, sizeof *blocks);
    for (size_t i = 0; i < live; i++)
        BENCH_OK(mc_alloc(queue, 100, &blocks[i]));
    size_t pairs = bench_quick ? 100 : 100000;
    uint64_t seed = 1;
    double start = bench_seconds();
    for (size_t i = 0; i < pairs; i++) {
        void **block = &blocks[bench_random(&seed) % live];
        BENCH_OK(mc_free(queue, *block));
        BENCH_OK(mc_alloc(queue, 100, block));
    }
    return (bench_seconds() - start) / (double)pairs * 1e9;
}

static double sample(void *live, size_t contender, size_t round)
{
    (void)round;
    int ends[2];
    double cost;
    char trace[] = "/tmp/mc-trace-XXXXXX";
    BENCH_CHECK(pipe(ends) == 0 && close(mkstemp(trace)) == 0);
    fflush(stdout);
    if (fork() == 0) {
        setenv("MC_LAYERS", choices[contender], 1);
        setenv("MC_TRACE_FILE", trace, 1);
        cost = replace_blocks(*(size_t *)live);
        _exit(write(ends[1], &cost, sizeof cost) != sizeof cost);
    }
    close(ends[1]);
    bool measured = read(ends[0], &cost, sizeof cost) == sizeof cost;
    close(ends[0]);
    wait(NULL);
    unlink(trace);
    BENCH_CHECK(measured);
    return cost;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Times mc_free and mc_alloc under each choice of MC_LAYERS.", NULL);
    bench_table table = {.title = "ns to free a block and allocate another",
                         .columns = columns,
                         .column_count = BENCH_COUNT(columns)};
    bench_table_compare(&table, "1,000 live", sample, &(size_t){1000});
    if (!bench_quick) bench_table_compare(&table, "1,000,000 live", sample, &(size_t){1000000});
    return 0;
}
