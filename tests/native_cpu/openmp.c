/* OMP_PROC_BIND pins the main thread before main() runs. The adapter must still use every CPU, so
 * this program runs itself again with that set, and compares. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

int main(int argc, char **argv)
{
    unsetenv("MC_CPU_THREADS");
    unsetenv("OMP_NUM_THREADS");
    uint64_t units;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_COMPUTE_UNITS, &units));
    if (argc > 1) {
        BENCH_CHECK(omp_get_proc_bind() != omp_proc_bind_false);
        BENCH_CHECK(units == strtoull(argv[1], NULL, 10));
        return 0;
    }
    char text[32];
    snprintf(text, sizeof text, "%zu", (size_t)units);
    setenv("OMP_PROC_BIND", "true", 1);
    execl("/proc/self/exe", argv[0], text, NULL);
    bench_fail("cannot run itself");
}
