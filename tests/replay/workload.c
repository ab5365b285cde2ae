/* replay_workload STEPS [LIMIT_MIB]: a model server's allocations, to record with MC_LAYERS=trace.
 * It loads weights, then serves a load that rises and falls. A session's cache doubles as it grows,
 * or the session is dropped, and each step needs scratch. Prints its allocations, its failures and
 * its peak of live bytes. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <mc/mc.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

enum { WEIGHTS = 6, SESSIONS = 48, LAYERS = 3 };

typedef struct {
    void *address;
    size_t size;
} buffer;

typedef struct {
    buffer cache;
    size_t used_bytes, final_bytes;
} session;

static mc_queue *queue;
static size_t live_bytes, peak_bytes, allocations, failures;

static void check(mc_status status)
{
    if (status != MC_OK) errx(EXIT_FAILURE, "%s", mc_last_error());
}

/* The same on every system. */
static size_t random_below(size_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % bound;
}

static buffer take(size_t size)
{
    buffer result = {.size = size};
    mc_status status = mc_alloc(queue, size, &result.address);
    if (status == MC_ERROR_OUT_OF_MEMORY) {
        failures++;
        return (buffer){0};
    }
    check(status);
    allocations++;
    live_bytes += size;
    if (live_bytes > peak_bytes) peak_bytes = live_bytes;
    return result;
}

static void give_back(buffer *block)
{
    if (block->address) check(mc_free(queue, block->address));
    live_bytes -= block->size;
    *block = (buffer){0};
}

static void advance(session *self)
{
    self->used_bytes += 16 * KIB;
    if (self->used_bytes > self->final_bytes) {
        give_back(&self->cache);
    } else if (self->used_bytes > self->cache.size) {
        buffer larger = take(2 * self->cache.size);
        give_back(&self->cache);
        self->cache = larger;
    }
}

static void serve(session *sessions, size_t admitted)
{
    size_t active = 0;
    for (session *each = sessions; each < sessions + SESSIONS; each++) {
        if (each->cache.address)
            advance(each);
        else if (each < sessions + admitted && !random_below(200))
            *each = (session){take(MIB / 2), 0, (2 * MIB + random_below(MIB)) << random_below(5)};
        active += each->cache.address != NULL;
    }
    buffer scratch[LAYERS];
    for (int layer = 0; layer < LAYERS; layer++)
        scratch[layer] = take((active + 1) * (40 * KIB << 2 * layer) + random_below(1000));
    for (int layer = 0; layer < LAYERS; layer++)
        give_back(&scratch[layer]);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) errx(2, "usage: replay_workload STEPS [LIMIT_MIB]");
    size_t steps = strtoul(argv[1], NULL, 10);
    mc_device *device;
    check(mc_device_default(&device));
    check(mc_queue_create(device, &queue));
    mc_pool *pool;
    check(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    if (argc == 3) check(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, strtoul(argv[2], NULL, 10) * MIB));

    buffer weights[WEIGHTS];
    session sessions[SESSIONS] = {0};
    for (int i = 0; i < WEIGHTS; i++)
        weights[i] = take(i % 3 ? 24 * MIB : 64 * MIB);
    for (size_t step = 0; step < steps; step++) {
        size_t rising = step * SESSIONS * 3 / (2 * steps), falling = 3 * SESSIONS - 2 * rising;
        serve(sessions, 4 + (rising < falling ? rising : falling));
    }
    for (int i = 0; i < SESSIONS; i++)
        give_back(&sessions[i].cache);
    for (int i = 0; i < WEIGHTS; i++)
        give_back(&weights[i]);
    check(mc_queue_destroy(queue));
    printf("%zu %zu %zu\n", allocations, failures, peak_bytes);
    return EXIT_SUCCESS;
}
