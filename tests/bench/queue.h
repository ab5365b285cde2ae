/* One piece of a queue's work, which each contender of bench_queue does in its own way. */
#ifndef BENCH_QUEUE_H
#define BENCH_QUEUE_H

#include "bench.h"

enum { GROUP_SIZE = 256 };

typedef enum {
    LAUNCH,  /* to[i] = 3 * from[i] + 1 */
    BARRIER, /* the same, with neighbours swapped through local storage */
    COPY,
    FILL,
    DOWNLOAD, /* a copy to ordinary host memory */
    BETWEEN,  /* a copy to another device */
    NEW_QUEUE,
    NEW_EVENT /* which is recorded and waited for */
} queue_operation;

typedef struct {
    queue_operation what;
    bool waits; /* after each call */
    size_t size;
    size_t pattern_size;
    size_t width; /* of rows with as much between them; 0 for one row */
    size_t skew;  /* bytes that `to` is off its alignment */
} queue_job;

/* Fills repeat its start. */
#define QUEUE_PATTERN "A pattern has no period shorter than itself."

/* The same work in the OpenCL driver's own calls, on the context of `queue`. Opening gives false if
 * that is not OpenCL's, and running if the driver has no one call for the job. */
bool bench_opencl_open(mc_queue *queue);
bool bench_opencl_build(const char *source);
bool bench_opencl_run(const queue_job *job, void *to, const void *from);
void bench_opencl_finish(void);

#endif
