/* Pools while the host has no memory for the adapter: a free still succeeds, and anything else
 * fails cleanly, whichever allocation is the first to be refused. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "stress.h"

#define EXPORTED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

enum { QUEUES = 2, BLOCKS = 12, PLENTY = -1 };

/* How many more of the adapter's allocations on this thread succeed. Drivers are left alone. */
static _Thread_local long allowance = PLENTY;
static _Thread_local bool starved;

static bool is_refused(const void *caller)
{
    Dl_info info;
    if (allowance == PLENTY || !dladdr(caller, &info) || !strstr(info.dli_fname, "libmc_adapter"))
        return false;
    if (allowance == 0) return starved = true;
    allowance--;
    return false;
}

EXPORTED void *malloc(size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : __libc_memalign(alignment, size);
}

static mc_queue *queues[QUEUES];
static mc_pool *pool;
static void *blocks[BLOCKS];

static void expect_success_or_exhaustion(mc_status status)
{
    if (status != MC_ERROR_OUT_OF_MEMORY || !starved) BENCH_OK(status);
}

static void *allocate_all(void *data)
{
    allowance = *(long *)data;
    for (size_t i = 0; i < BLOCKS; i++) {
        expect_success_or_exhaustion(
            mc_pool_alloc(pool, queues[0], (size_t)1000 << i, 0, &blocks[i]));
        if (i % 3 == 0) expect_success_or_exhaustion(mc_use_on(queues[1], blocks[i]));
        if (i % 5 == 0)
            expect_success_or_exhaustion(
                mc_pool_realloc(pool, queues[0], (size_t)7000 << i, 0, &blocks[i]));
    }
    allowance = PLENTY;
    return starved ? data : NULL;
}

/* A new thread has no cache, and the second queue no lane, nor can they get any. */
static void *free_all(void *unused)
{
    allowance = 0;
    for (size_t i = 0; i < BLOCKS; i++)
        BENCH_OK(mc_free(queues[i % 2], blocks[i]));
    allowance = PLENTY;
    return unused;
}

int main(void)
{
    for (size_t i = 0; i < QUEUES; i++)
        queues[i] = new_queue();
    long granted = 0;
    for (void *was_starved = &granted; was_starved; granted++) {
        pool = new_pool((mc_pool_options){0}, 64 * MIB);
        pthread_join(start_thread(allocate_all, &granted), &was_starved);
        BENCH_OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, figure(pool, MC_POOL_RESERVED_BYTES)));
        pthread_join(start_thread(free_all, NULL), NULL);

        BENCH_CHECK(figure(pool, MC_POOL_LIVE_BLOCKS) == 0);
        BENCH_OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, 64 * MIB));
        BENCH_OK(mc_pool_alloc(pool, queues[1], 64 * MIB, 0, &blocks[0]));
        BENCH_OK(mc_free(queues[1], blocks[0]));
        BENCH_OK(mc_pool_destroy(pool));
    }
    BENCH_CHECK(granted > BLOCKS);
    return 0;
}
