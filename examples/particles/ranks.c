#include "ranks.h"

#include <stdlib.h>
#include <string.h>

#include "check.h"

static ranks job = {0, 1};

#ifdef WITH_MPI
#include <limits.h>
#include <mpi.h>

static bool launched;

/* On its own, MPI_Init would start a daemon for a job of one. An error in MPI ends the job. */
ranks ranks_start(void)
{
    launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (!launched) return job;
    int own, count, threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return job = (ranks){(uint32_t)own, (uint32_t)count};
}

void ranks_finish(void)
{
    if (launched) MPI_Finalize();
}

static int mpi_size(size_t size)
{
    if (size > INT_MAX) errx(1, "%zu bytes are too many for one message", size);
    return (int)size;
}

void ranks_pass_on(const void *out, size_t out_size, void *in, size_t in_size)
{
    int next = (int)((job.own + 1) % job.count);
    int before = (int)((job.own + job.count - 1) % job.count);
    MPI_Sendrecv(out, mpi_size(out_size), MPI_BYTE, next, 0, in, mpi_size(in_size), MPI_BYTE,
                 before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void ranks_gather(const void *own, void *all, size_t size)
{
    if (launched)
        MPI_Allgather(own, mpi_size(size), MPI_BYTE, all, mpi_size(size), MPI_BYTE, MPI_COMM_WORLD);
    else
        memcpy(all, own, size);
}

#else

ranks ranks_start(void)
{
    if (getenv("PMIX_RANK") || getenv("PMI_RANK")) errx(1, "this program was built without MPI");
    return job;
}

void ranks_finish(void) {}

void ranks_pass_on(const void *out, size_t out_size, void *in, size_t in_size)
{
    memcpy(in, out, in_size < out_size ? in_size : out_size);
}

void ranks_gather(const void *own, void *all, size_t size)
{
    memcpy(all, own, size);
}

#endif
