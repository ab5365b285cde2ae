/* Threads make seeded random calls on several queues and pools, and a model says what must hold:
 * live blocks never overlap, the figures agree, and a block keeps what its owner wrote, although
 * every earlier owner queued a write to it just before its free.
 *
 *     stress_pool_model [FIRST_SEED [SEEDS]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stress.h"

enum { THREADS = 3, QUEUES = 2, POOLS = 4, BLOCKS = 48, STEPS = 1500, PROBES = 64, POISON = 0xDD };
enum { WORD = sizeof(uint32_t), SPOTS = 3 };

#define LIMIT (40 * MIB)

typedef struct {
    char *start; /* changed under `model_lock`, like the next two */
    size_t usable;
    size_t pool;
    size_t size;
    size_t queue; /* where its latest work is */
    uint32_t stamp;
} block;

typedef struct {
    uint64_t random;
    mc_queue *queues[QUEUES]; /* the first is that of all threads */
    mc_event *event;
    block blocks[BLOCKS];
    uint32_t *probed, expected[PROBES]; /* copies that may not have arrived yet */
    size_t probe_count;
} actor;

static pthread_mutex_t model_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static actor actors[THREADS];
static mc_pool *pools[POOLS];
static bool is_host[POOLS], has_pinned;

static size_t pick(actor *self, size_t count)
{
    return bench_random(&self->random) % count;
}

static void enter_in_model(block *entry, char *start, size_t pool)
{
    mc_block_info info;
    BENCH_OK(mc_block_query(bench_device(), start + entry->size - 1, &info));
    BENCH_CHECK(info.base == start && info.size >= entry->size && info.pool == pools[pool]);
    pthread_mutex_lock(&model_lock);
    for (const actor *other = actors; other < actors + THREADS; other++)
        for (const block *live = other->blocks; live < other->blocks + BLOCKS; live++)
            BENCH_CHECK(!live->start || live->start >= start + info.size ||
                        start >= live->start + live->usable);
    entry->start = start;
    entry->usable = info.size;
    entry->pool = pool;
    pthread_mutex_unlock(&model_lock);
}

static char *leave_model(block *entry)
{
    pthread_mutex_lock(&model_lock);
    char *start = entry->start;
    entry->start = NULL;
    pthread_mutex_unlock(&model_lock);
    return start;
}

/* The first, the middle and the last word. */
static char *spot(const block *entry, size_t index)
{
    return entry->start + (entry->size / WORD - 1) * index / (SPOTS - 1) * WORD;
}

static void check_probes(actor *self)
{
    for (size_t i = 0; i < QUEUES; i++)
        BENCH_OK(mc_queue_wait(self->queues[i]));
    BENCH_CHECK(memcmp(self->probed, self->expected, self->probe_count * WORD) == 0);
    self->probe_count = 0;
}

static void probe(actor *self, const block *entry, size_t index)
{
    if (self->probe_count == PROBES) check_probes(self);
    self->expected[self->probe_count] = entry->stamp;
    BENCH_OK(mc_copy(self->queues[entry->queue], &self->probed[self->probe_count++],
                     spot(entry, index), WORD));
}

static void write_stamp(actor *self, block *entry)
{
    entry->stamp = (uint32_t)bench_random(&self->random);
    for (size_t i = 0; i < SPOTS; i++)
        if (is_host[entry->pool])
            memcpy(spot(entry, i), &entry->stamp, WORD);
        else
            BENCH_OK(
                mc_fill(self->queues[entry->queue], spot(entry, i), &entry->stamp, WORD, WORD));
}

static size_t pick_size(actor *self)
{
    static const size_t common[] = {256, 4096, 65536, MIB};
    if (pick(self, 2)) return common[pick(self, BENCH_COUNT(common))];
    return WORD * bench_log_uniform(&self->random, 1, MIB);
}

static void allocate(actor *self, block *entry)
{
    size_t pool = pick(self, POOLS), alignment = pick(self, 8) ? 0 : (size_t)1 << pick(self, 21);
    entry->size = pick_size(self);
    entry->queue = pick(self, QUEUES);
    void *start;
    mc_status status =
        mc_pool_alloc(pools[pool], pick(self, 16) ? self->queues[entry->queue] : NULL, entry->size,
                      alignment, &start);
    if (status == MC_ERROR_OUT_OF_MEMORY && pool != 0) return;
    BENCH_OK(status);
    BENCH_CHECK((uintptr_t)start % (alignment ? alignment : 256) == 0);
    enter_in_model(entry, start, pool);
    write_stamp(self, entry);
}

static void change_queue(actor *self, block *entry)
{
    BENCH_OK(mc_event_record(self->event, self->queues[entry->queue]));
    entry->queue = (entry->queue + 1) % QUEUES;
    BENCH_OK(mc_queue_wait_event(self->queues[entry->queue], self->event));
}

static void release(actor *self, block *entry)
{
    probe(self, entry, pick(self, SPOTS));
    size_t freeing = entry->queue;
    if (!pick(self, 6)) {
        change_queue(self, entry);
        BENCH_OK(mc_use_on(self->queues[entry->queue], spot(entry, 1)));
    }
    size_t poisoned = entry->size < 8192 ? entry->size : 8192;
    BENCH_OK(mc_fill(self->queues[entry->queue], entry->start, &(uint8_t){POISON}, 1, poisoned));
    BENCH_OK(mc_fill(self->queues[entry->queue], spot(entry, 2), &(uint8_t){POISON}, 1, WORD));
    mc_pool *pool = pools[entry->pool];
    char *start = leave_model(entry);
    BENCH_OK(pick(self, 64) ? mc_free(self->queues[freeing], start) : mc_pool_free(pool, start));
}

static void resize(actor *self, block *entry)
{
    size_t size = pick_size(self);
    void *start = leave_model(entry);
    mc_status status =
        mc_pool_realloc(pools[entry->pool], self->queues[entry->queue], size, 0, &start);
    BENCH_CHECK(status == MC_OK || (status == MC_ERROR_OUT_OF_MEMORY && entry->pool != 0));
    if (status == MC_OK) entry->size = size;
    enter_in_model(entry, start, entry->pool);
    probe(self, entry, 0);
    if (is_host[entry->pool]) check_probes(self);
    write_stamp(self, entry);
}

static void step(actor *self)
{
    block *entry = &self->blocks[pick(self, BLOCKS)];
    size_t action = pick(self, 400);
    if (action == 0) {
        BENCH_OK(mc_pool_trim(pools[pick(self, POOLS)], pick(self, 2) * 8 * MIB));
    } else if (action == 1) {
        BENCH_OK(mc_queue_destroy(self->queues[1]));
        self->queues[1] = new_queue();
    } else if (!entry->start) {
        allocate(self, entry);
    } else if (action < 30) {
        resize(self, entry);
    } else if (action < 100) {
        change_queue(self, entry);
    } else {
        release(self, entry);
    }
}

/* Stays alive at the barriers, so that its caches are there to be counted and reclaimed. */
static void *act(void *data)
{
    actor *self = data;
    for (int i = 0; i < STEPS; i++)
        step(self);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    check_probes(self);
    for (block *entry = self->blocks; entry < self->blocks + BLOCKS; entry++)
        if (entry->start) release(self, entry);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    check_probes(self);
    return NULL;
}

static void check_figures(void)
{
    for (size_t pool = 0; pool < POOLS; pool++) {
        uint64_t count = 0, bytes = 0;
        for (const actor *each = actors; each < actors + THREADS; each++)
            for (const block *live = each->blocks; live < each->blocks + BLOCKS; live++)
                if (live->start && live->pool == pool) {
                    count++;
                    bytes += live->usable;
                }
        BENCH_CHECK(figure(pools[pool], MC_POOL_LIVE_BLOCKS) == count);
        BENCH_CHECK(figure(pools[pool], MC_POOL_LIVE_BYTES) == bytes);
        BENCH_CHECK(figure(pools[pool], MC_POOL_RESERVED_BYTES) >= bytes);
        BENCH_CHECK(figure(pools[pool], MC_POOL_PEAK_RESERVED_BYTES) <=
                    figure(pools[pool], MC_POOL_LIMIT_BYTES));
    }
}

/* With nothing live, all of a limit serves one block, wherever the memory is waiting. */
static void check_nothing_is_stranded(mc_queue *queue)
{
    for (size_t pool = 1; pool < POOLS; pool++) {
        void *whole;
        BENCH_OK(
            mc_pool_alloc(pools[pool], queue, figure(pools[pool], MC_POOL_LIMIT_BYTES), 0, &whole));
        BENCH_OK(mc_free(queue, whole));
    }
}

static void create_pools(uint64_t seed)
{
    BENCH_OK(mc_pool_default(bench_device(), MC_MEMORY_DEVICE, &pools[0]));
    pools[1] = new_pool((mc_pool_options){0}, seed % 2 ? LIMIT : LIMIT / 5);
    pools[2] = new_pool((mc_pool_options){.plain_chunks = true}, seed % 2 ? LIMIT / 5 : LIMIT);
    pools[3] =
        new_pool((mc_pool_options){.kind = has_pinned ? MC_MEMORY_HOST : MC_MEMORY_DEVICE}, LIMIT);
    is_host[3] = has_pinned;
    if (seed % 3 == 0) BENCH_OK(mc_pool_set(pools[1], MC_POOL_RELEASE_THRESHOLD_BYTES, 4 * MIB));
    if (seed % 4 == 1) BENCH_OK(mc_pool_reserve(pools[2], 4 * MIB));
}

static void run(uint64_t seed, uint32_t *probed)
{
    mc_queue *shared = new_queue();
    pthread_t threads[THREADS];
    create_pools(seed);
    for (size_t i = 0; i < THREADS; i++) {
        actors[i] = (actor){.random = seed * THREADS + i,
                            .queues = {shared, new_queue()},
                            .probed = probed + i * PROBES};
        BENCH_OK(mc_event_create(bench_device(), &actors[i].event));
    }
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(act, &actors[i]);
    for (int phase = 0; phase < 2; phase++) {
        pthread_barrier_wait(&barrier);
        check_figures();
        if (phase == 1) check_nothing_is_stranded(shared);
        pthread_barrier_wait(&barrier);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        BENCH_OK(mc_queue_destroy(actors[i].queues[1]));
        BENCH_OK(mc_event_destroy(actors[i].event));
    }
    for (size_t pool = 1; pool < POOLS; pool++)
        BENCH_OK(mc_pool_destroy(pools[pool]));
    BENCH_OK(mc_pool_trim(pools[0], 0));
    BENCH_CHECK(figure(pools[0], MC_POOL_RESERVED_BYTES) == 0);
    BENCH_OK(mc_queue_destroy(shared));
}

int main(int argc, char **argv)
{
    uint64_t first = argc > 1 ? strtoull(argv[1], NULL, 0) : 0;
    uint64_t count = argc > 2 ? strtoull(argv[2], NULL, 0) : 4;
    static uint32_t pageable[THREADS * PROBES];
    void *probed = pageable;
    has_pinned = mc_device_supports(bench_device(), MC_CAN_HOST_MEMORY) == MC_OK;
    if (has_pinned)
        BENCH_OK(mc_memory_alloc(bench_device(), MC_MEMORY_HOST, sizeof pageable, &probed));
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (uint64_t seed = first; seed < first + count; seed++) {
        printf("seed %llu\n", (unsigned long long)seed);
        fflush(stdout);
        run(seed, probed);
    }
    if (has_pinned) BENCH_OK(mc_memory_free(bench_device(), probed));
    return 0;
}
