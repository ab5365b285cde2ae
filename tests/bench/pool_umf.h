#ifndef BENCH_POOL_UMF_H
#define BENCH_POOL_UMF_H

#include "pool_workloads.h"

/* UMF's disjoint pool, the one that can manage device memory, over its own provider of host memory.
 * Tuned, it pools sizes up to 128 MiB, keeps 64 slabs a size, and starts at 64 bytes. */
bench_contender bench_umf_pool(bool tuned);

#endif
