#ifndef PARTICLES_CHECK_H
#define PARTICLES_CHECK_H

#include <err.h>
#include <mc/mc.h>
#include <stdlib.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

/* Zeroed. */
static inline void *host_memory(size_t size)
{
    void *block = calloc(1, size ? size : 1);
    if (!block) errx(1, "the host is out of memory");
    return block;
}

#endif
