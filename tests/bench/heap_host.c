/* The heap benchmark's work on a host allocator, in the way that suits it best: the threads stay,
 * each frees what it allocated, and waking them is not timed. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "heap.h"

static struct {
    pthread_barrier_t gate;
    size_t threads;
    atomic_size_t arrivals;
    void *(*take)(size_t);
    void (*give)(void *);
    const batch *requests;
    void **blocks;
} crew;

/* Spins until every thread has called this as often. */
static void meet(void)
{
    size_t all = (crew.arrivals++ / crew.threads + 1) * crew.threads;
    while (crew.arrivals < all)
        continue;
}

static double do_share(size_t thread)
{
    pthread_barrier_wait(&crew.gate);
    void *(*take)(size_t) = crew.take;
    void (*give)(void *) = crew.give;
    void **blocks = crew.blocks;
    const uint32_t *sizes = crew.requests->host_sizes;
    size_t first = crew.requests->count * thread / crew.threads;
    size_t end = crew.requests->count * (thread + 1) / crew.threads;
    meet();
    double began = bench_seconds();
    for (size_t i = first; i < end; i++) {
        uint32_t *block = blocks[i] = take(sizes[i]);
        BENCH_CHECK(block);
        *block = (uint32_t)i;
    }
    meet();
    for (size_t i = first; i < end; i++)
        give(blocks[i]);
    meet();
    return bench_seconds() - began;
}

static void *serve(void *thread)
{
    for (;;)
        do_share((size_t)thread);
    return NULL;
}

double time_on_host(void *(*take)(size_t), void (*give)(void *), size_t threads,
                    const batch *requests)
{
    static size_t capacity;
    if (!crew.threads) {
        crew.threads = threads;
        BENCH_CHECK(pthread_barrier_init(&crew.gate, NULL, (unsigned)threads) == 0);
        pthread_t id;
        for (size_t thread = 1; thread < threads; thread++)
            BENCH_CHECK(pthread_create(&id, NULL, serve, (void *)thread) == 0);
    }
    if (capacity < requests->count) {
        free(crew.blocks);
        crew.blocks = bench_array(capacity = requests->count, sizeof(void *));
    }
    crew.take = take;
    crew.give = give;
    crew.requests = requests;
    return do_share(0) * 1e9 / (double)requests->count;
}
