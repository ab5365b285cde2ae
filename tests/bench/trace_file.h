/* Recorded allocations, as steps. Two kinds of CSV file are read:
 * - RMM's event log, Thread,Time,Action,Pointer,Size,Stream. A block that is freed without having
 *   been allocated is live from the start. Threads and streams are not kept apart.
 * - MiniMalloc's lifetimes, id,lower,upper,size. At one instant, frees come first. */
#ifndef BENCH_TRACE_FILE_H
#define BENCH_TRACE_FILE_H

#include "pool_workloads.h"

/* Each block has its own slot, and two steps. What the file leaves live is freed at the end. */
typedef struct {
    bench_step *steps; /* for free() */
    size_t block_count;
    uint64_t peak_live_bytes;
} bench_trace;

/* Fails the program, with the line's number, on anything that it cannot read. */
bench_trace bench_read_trace(const char *path);

#endif
