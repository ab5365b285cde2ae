/* No call depends on another work-item's progress. A victim is stopped before each of its atomics
 * in turn. While it stands there, another caller runs on top of its stack: it takes all the memory
 * that it can get, which must be nearly all there is, and gives it back. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "ledger.h"

static void before_atomic(void);

#define HOOKED(call) (before_atomic(), call)
#define __atomic_load_n(...) HOOKED(__atomic_load_n(__VA_ARGS__))
#define __atomic_store_n(...) HOOKED(__atomic_store_n(__VA_ARGS__))
#define __atomic_fetch_add(...) HOOKED(__atomic_fetch_add(__VA_ARGS__))
#define __atomic_fetch_sub(...) HOOKED(__atomic_fetch_sub(__VA_ARGS__))
#define __atomic_fetch_and(...) HOOKED(__atomic_fetch_and(__VA_ARGS__))
#define __atomic_fetch_or(...) HOOKED(__atomic_fetch_or(__VA_ARGS__))
#define __sync_val_compare_and_swap(...) HOOKED(__sync_val_compare_and_swap(__VA_ARGS__))

#include "traffic_steps.h"

enum {
    PATIENCE = 1000000, /* atomics, after which one call counts as waiting for ever */
    MOST_BLOCKS = 4096
};

typedef enum { EMPTY, SLAB_FULL, SLAB_WITH_ROOM, SCATTERED, START_COUNT } start;
typedef enum { TAKE, GIVE, GROW, ACTION_COUNT } action;

static mc_heap *heap;
static mc_heap_ref ref;
static traffic_post post;
static uint32_t random_state;

static unsigned long atomics;    /* in the present call */
static unsigned long countdown;  /* to the stall; 0 for none */
static uint32_t other_size;      /* that the other caller asks for */
static uint64_t other_served;    /* during the stall */
static uint32_t *other_keepsake; /* a block that it holds on to while the victim goes on */
static bool other_keeps;

static uint32_t *take(uint32_t size)
{
    atomics = 0;
    return obtain(ref, &post, MALLOC, NULL, size, &random_state);
}

static void give(uint32_t *block)
{
    atomics = 0;
    check_and_free(ref, &post, block);
}

static size_t take_all(uint32_t **blocks, uint32_t size)
{
    size_t count = 0;
    while ((blocks[count] = take(size)))
        BENCH_CHECK(++count < MOST_BLOCKS);
    return count;
}

static void run_other_caller(void)
{
    static uint32_t *blocks[MOST_BLOCKS];
    size_t count = other_served = take_all(blocks, other_size);
    other_keepsake = other_keeps && count ? blocks[0] : NULL;
    for (size_t i = other_keepsake ? 1 : 0; i < count; i++)
        give(blocks[i]);
}

static void before_atomic(void)
{
    if (++atomics > PATIENCE) bench_fail("a call does not end by itself");
    if (countdown && --countdown == 0) run_other_caller();
}

/* Leaves the blocks that it keeps in the mailboxes, and gives one more. */
static uint32_t *prepare(start from, uint32_t size)
{
    static uint32_t *blocks[MOST_BLOCKS];
    post = (traffic_post){0};
    BENCH_OK(mc_heap_reset(heap));
    if (from == EMPTY) return NULL;
    size_t count = take_all(blocks, size), kept = 0;
    size_t first_slab = size > MC_HEAP_MAX_SMALL
                            ? 1
                            : rig_slab_bytes(heap, size) / mc_heap_usable_size(ref, blocks[0]);
    for (size_t i = 1; i < count; i++) {
        if (from == SCATTERED ? i % 3 == 0 : from == SLAB_FULL && i < first_slab)
            trade(ref, &post.mailboxes[kept++], blocks[i]);
        else
            give(blocks[i]);
    }
    return blocks[0];
}

/* Gives the block that the victim ends up with. */
static uint32_t *act(action what, uint32_t *block, uint32_t size)
{
    atomics = 0;
    if (what == GIVE) give(block);
    if (what == GROW) return obtain(ref, &post, REALLOC, block, 2 * size, &random_state);
    return what == TAKE ? take(size) : NULL;
}

/* Gives how many bytes the victim hid from the other caller, or -1 if it ended before the stall. */
static long stall_once(start from, action what, uint32_t size, unsigned long stall)
{
    uint32_t *block = prepare(from, size);
    if (what == TAKE) trade(ref, &post.mailboxes[TRAFFIC_MAILBOXES - 1], block);
    uint64_t promised = rig_available(heap, other_size);
    countdown = stall;
    other_keepsake = NULL;
    block = act(what, block, size);
    bool stalled = countdown == 0;
    countdown = 0;

    trade(ref, &post.mailboxes[TRAFFIC_MAILBOXES - 2], block);
    trade(ref, &post.mailboxes[TRAFFIC_MAILBOXES - 3], other_keepsake);
    ledger_audit(heap, &post);
    for (size_t i = 0; i < TRAFFIC_MAILBOXES; i++)
        give(block_named(ref, post.mailboxes[i]));
    rig_expect_empty(heap);
    if (!stalled) return -1;
    return promised > other_served ? (long)((promised - other_served) * other_size) : 0;
}

/* The bytes of the run that serves a request. */
static uint64_t run_bytes(uint32_t size)
{
    return size > MC_HEAP_MAX_SMALL ? size + MC_HEAP_PAGE : rig_slab_bytes(heap, size);
}

/* A victim may hide the run that it works on; realloc works on two. Cutting that out of the free
 * pages may cost the other caller a block at either side. */
static unsigned long stall_everywhere(start from, action what, uint32_t size)
{
    uint64_t bound = run_bytes(size) + (what == GROW ? run_bytes(2 * size) : 0) + 2 * other_size;
    for (unsigned long stall = 1;; stall++) {
        other_keeps = stall % 2 == from % 2;
        long hidden = stall_once(from, what, size, stall);
        if (hidden < 0) return stall - 1;
        if ((uint64_t)hidden > bound)
            bench_fail("action %d on %u bytes from start %d, stopped at atomic %lu, hid %ld bytes",
                       what, size, from, stall, hidden);
    }
}

static void try_all_stalls(void)
{
    static const uint32_t sizes[] = {1050, 12000, 40000};
    unsigned long stalls = 0;
    for (size_t victim = 0; victim < BENCH_COUNT(sizes); victim++) {
        for (size_t other = 0; other < BENCH_COUNT(sizes); other++) {
            other_size = sizes[other];
            for (start from = 0; from < START_COUNT; from++)
                for (action what = 0; what < ACTION_COUNT; what++)
                    stalls += stall_everywhere(from, what, sizes[victim]);
        }
    }
    printf("The other caller got through each of %lu stalls\n", stalls);
    BENCH_CHECK(stalls > 1000);
}

static void open_heap(size_t size)
{
    heap = rig_heap(size);
    ref = mc_heap_address(heap);
}

/* The port tells callers apart by their processors. Here a caller is on another at each look. */
static bool migrating;

int sched_getcpu(void)
{
    return migrating ? (int)draw(&random_state, 256) : 0;
}

static void migrate_inside_calls(void)
{
    migrating = true;
    for (int block = 0; block < 32768; block++)
        BENCH_CHECK(take(1024) != NULL);
    BENCH_OK(mc_heap_check(heap));
}

int main(void)
{
    BENCH_OK(mc_queue_create(bench_device(), &rig_queue));
    open_heap(700 * KIB);
    try_all_stalls();
    BENCH_OK(mc_heap_destroy(heap));
    open_heap(1024 * MIB);
    migrate_inside_calls();
    BENCH_OK(mc_heap_destroy(heap));
    BENCH_OK(mc_queue_destroy(rig_queue));
    return 0;
}
