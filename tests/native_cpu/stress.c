/* Threads that come and go launch at once, on one queue and on their own, and once more during
 * exit. The kernels use no atomics, so a missing order shows as a race or a wrong count. */
#include <pthread.h>
#include <stdlib.h>

#include "bench.h"

enum { WAVES = 3, THREADS = 4, LAUNCHES = 150, GROUPS = 24, SIZE = 8, ITEMS = GROUPS * SIZE };

static const char source[] = "#include <mc/kernel.h>\n"
                             "MC_KERNEL void plain(MC_GLOBAL uint32_t *counts)\n"
                             "{ counts[mc_global_id()]++; }\n"
                             "MC_KERNEL void crossed(MC_GLOBAL uint32_t *counts)\n"
                             "{\n"
                             "    MC_LOCAL_STORAGE uint32_t tile[8];\n"
                             "    tile[mc_local_id()] = counts[mc_global_id()];\n"
                             "    mc_barrier();\n"
                             "    counts[mc_global_id()] = tile[7 - mc_local_id()] + 1;\n"
                             "}\n";

static mc_program *program;
static mc_kernel *kernels[2];
static mc_queue *common_queue;
static uint32_t common_counts[ITEMS];

static void expect_counts(const uint32_t *counts, uint32_t expected)
{
    for (size_t i = 0; i < ITEMS; i++)
        BENCH_CHECK(counts[i] == expected);
}

static void *launch_many(void *unused)
{
    mc_queue *queue;
    uint32_t counts[ITEMS] = {0};
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        BENCH_OK(MC_LAUNCH(common_queue, kernels[i % 2], GROUPS, SIZE, common_counts));
        BENCH_OK(MC_LAUNCH(queue, kernels[i / 2 % 2], GROUPS, SIZE, counts));
        expect_counts(counts, i + 1);
    }
    BENCH_OK(mc_queue_destroy(queue));
    return unused;
}

static void finish(void)
{
    launch_many(NULL);
    expect_counts(common_counts, (WAVES * THREADS + 1) * LAUNCHES);
    BENCH_OK(mc_queue_destroy(common_queue));
    BENCH_OK(mc_program_destroy(program));
}

int main(void)
{
    setenv("MC_CPU_THREADS", "3", 0);
    BENCH_CHECK(atexit(finish) == 0); /* runs after any handler of the library's */
    BENCH_OK(mc_queue_create(bench_device(), &common_queue));
    BENCH_OK(mc_program_build(bench_device(), source, NULL, &program));
    BENCH_OK(mc_program_kernel(program, "plain", &kernels[0]));
    BENCH_OK(mc_program_kernel(program, "crossed", &kernels[1]));
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            BENCH_CHECK(pthread_create(&threads[i], NULL, launch_many, NULL) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
