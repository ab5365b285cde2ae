#include "pool_workloads.h"

int main(int argc, char **argv)
{
    int first =
        bench_start(argc, argv,
                    "Times the default pool beside other allocators: on the rows named same,\n"
                    "small, threads, large, contended and reserved, or else on the given traces.",
                    "[TRACE]...");
    bench_device();
    bench_contender contenders[BENCH_MAX_COLUMNS] = {bench_mc_pool};
    size_t count = bench_add_host_peers(contenders, 1);
    if (first < argc)
        bench_trace_tables(contenders, count, argv + first, (size_t)(argc - first));
    else
        bench_pool_tables(contenders, count);
    return 0;
}
