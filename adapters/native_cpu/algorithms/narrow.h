/* Reductions of integers that are narrower than their lanes, with no conversion before them. */
#ifndef CPU_NARROW_H
#define CPU_NARROW_H

#include "paths.h"

/* Gives a lane, as in fold.h. There is at least one item. */
typedef uint64_t cpu_reducer(const void *in, size_t n);

/* By the items' type. NULL where there is none. */
typedef const struct {
    cpu_reducer *in_own_type[MC_OP_CUSTOM][MC_F64 + 1];
    cpu_reducer *wide_sums[MC_F64 + 1]; /* in 8 bytes */
} cpu_reducer_table;
CPU_DECLARE_PATHS(cpu_reducer_table, cpu_reducers);

#endif
