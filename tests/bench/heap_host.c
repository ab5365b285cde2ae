/* The heap benchmark's work on host threads, in the way that suits an allocator best: the threads
 * stay, each has one range of the requests, and waking them is not timed. */
#include <dlfcn.h>
#include <math.h>
#include <mc/kernel.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "heap.h"

typedef struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*realloc)(void *block, size_t size);
    void (*free)(void *block);
} calls;

typedef const calls *allocator;
#define CALL(from, name, ...) (from)->name(__VA_ARGS__)

#include "heap_chores.h"

static struct {
    pthread_barrier_t gate;
    size_t threads;
    atomic_size_t arrivals;
    calls calls;
    mc_heap_ref heap;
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

MC_HOT_FUNCTION double do_share_of(chore kind, size_t thread)
{
    const calls from = crew.calls;
    size_t count = crew.requests->count;
    void **blocks = crew.blocks;
    const uint32_t *sizes = crew.requests->host_sizes;
    size_t first = count * thread / crew.threads, end = count * (thread + 1) / crew.threads;
    meet();
    double began = bench_seconds();
    for (size_t i = first; i < end; i++) {
        blocks[i] = do_chore(&from, kind, sizes[i], (uint32_t)i);
        BENCH_CHECK(blocks[i] || kind == BRIEF);
    }
    meet();
    for (size_t i = first; i < end; i++)
        from.free(blocks[freed_by(kind, i, count)]);
    meet();
    return bench_seconds() - began;
}

/* The shortest chore gets a loop with no test of the kind. */
static double do_share(size_t thread)
{
    pthread_barrier_wait(&crew.gate);
    chore kind = crew.requests->chore;
    return kind == PLAIN ? do_share_of(PLAIN, thread) : do_share_of(kind, thread);
}

static void *serve(void *thread)
{
    for (;;)
        do_share((size_t)thread);
    return NULL;
}

static void *heap_malloc(size_t size)
{
    return mc_heap_malloc(crew.heap, size);
}

static void heap_free(void *block)
{
    mc_heap_free(crew.heap, block);
}

static bool choose_calls(host_allocator which)
{
    if (which == GLIBC) crew.calls = (calls){malloc, calloc, aligned_alloc, realloc, free};
    if (which == HEAP_ON_THREADS) crew.calls = (calls){.malloc = heap_malloc, .free = heap_free};
    if (which != MIMALLOC) return true;
    if (!bench_mimalloc()) return false;
    void *library = dlopen("libmimalloc.so", RTLD_NOW | RTLD_NOLOAD);
    crew.calls = (calls){bench_mimalloc()->malloc, dlsym(library, "mi_calloc"),
                         dlsym(library, "mi_aligned_alloc"), dlsym(library, "mi_realloc"),
                         bench_mimalloc()->free};
    return true;
}

double time_on_host(host_allocator which, mc_heap *heap, const batch *requests)
{
    static size_t capacity;
    if (!choose_calls(which)) return NAN;
    if (!crew.threads) {
        uint64_t threads;
        BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_COMPUTE_UNITS, &threads));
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
    crew.heap = mc_heap_address(heap);
    crew.requests = requests;
    return do_share(0) * 1e9 / (double)requests->count;
}
