/* Stands in for trace_tables.c where libcsv is missing. */
#include "pool_workloads.h"

void bench_trace_tables(const bench_contender *contenders, size_t count, char *const *paths,
                        size_t path_count)
{
    (void)contenders, (void)count, (void)path_count;
    bench_fail("%s: traces need libcsv, which this build was made without", paths[0]);
}
