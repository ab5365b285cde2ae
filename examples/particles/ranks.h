/* The processes of the job, in a ring. Built without MPI, or started without a launcher, there is
 * one. */
#ifndef PARTICLES_RANKS_H
#define PARTICLES_RANKS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t own, count;
} ranks;

ranks ranks_start(void);
void ranks_finish(void);

/* Sends to the next rank, and receives from the one before. */
void ranks_pass_on(const void *out, size_t out_size, void *in, size_t in_size);

/* Fills `all` with every rank's `size` bytes, in the order of the ranks. */
void ranks_gather(const void *own, void *all, size_t size);

#endif
