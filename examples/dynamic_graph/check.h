/* This program has nothing to save, so every failure ends it with a message. */
#ifndef DYNAMIC_GRAPH_CHECK_H
#define DYNAMIC_GRAPH_CHECK_H

#include <err.h>
#include <mc/mc.h>
#include <stdlib.h>

static inline void check(mc_status status)
{
    if (status != MC_OK) errx(EXIT_FAILURE, "%s", mc_last_error());
}

static inline void *allocate_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) errx(EXIT_FAILURE, "the host is out of memory");
    return memory;
}

#endif
