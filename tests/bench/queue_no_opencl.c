/* Stands in for queue_opencl.c where OpenCL's headers are missing. */
#include "queue.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool bench_opencl_open(mc_queue *queue)
{
    return false;
}

bool bench_opencl_build(const char *source)
{
    return false;
}

bool bench_opencl_run(const queue_job *job, void *to, const void *from)
{
    return false;
}

void bench_opencl_finish(void) {}

/* NOLINTEND(misc-unused-parameters) */
