/* The host's allocators. They give their own default alignment, which is less than a pool's. */
#include <malloc.h>
#include <stdlib.h>

#include "pool_umf.h"

static void *open_mimalloc(const bench_contender *contender)
{
    (void)contender;
    return (void *)bench_mimalloc();
}

static void close_mimalloc(void *calls)
{
    ((const bench_malloc_calls *)calls)->collect(true);
}

static void *allocate_mimalloc(void *calls, size_t size)
{
    return ((const bench_malloc_calls *)calls)->malloc(size);
}

static void release_mimalloc(void *calls, void *block)
{
    ((const bench_malloc_calls *)calls)->free(block);
}

/* A local copy of the pointers stays in registers, which is no slower than linking. */
static bool replay_mimalloc(void *state, const bench_step *steps, size_t count, void **slots)
{
    bench_malloc_calls calls = *(const bench_malloc_calls *)state;
    return bench_replay(&calls, steps, count, slots, allocate_mimalloc, release_mimalloc);
}

static void *open_glibc(const bench_contender *contender)
{
    return (void *)contender;
}

static void close_glibc(void *state)
{
    (void)state;
    malloc_trim(0);
}

static void *allocate_glibc(void *state, size_t size)
{
    (void)state;
    return malloc(size);
}

static void release_glibc(void *state, void *block)
{
    (void)state;
    free(block);
}

static bool replay_glibc(void *state, const bench_step *steps, size_t count, void **slots)
{
    return bench_replay(state, steps, count, slots, allocate_glibc, release_glibc);
}

size_t bench_add_host_peers(bench_contender *contenders, size_t count)
{
    if (bench_mimalloc())
        contenders[count++] = (bench_contender){.name = "mimalloc",
                                                .open = open_mimalloc,
                                                .close = close_mimalloc,
                                                .replay = replay_mimalloc};
    contenders[count++] = (bench_contender){
        .name = "glibc", .open = open_glibc, .close = close_glibc, .replay = replay_glibc};
#ifdef BENCH_HAS_UMF
    contenders[count++] = bench_umf_pool(false);
    contenders[count++] = bench_umf_pool(true);
#endif
    return count;
}
