/* A pool's source runs under the device's lock, and may do what it must not. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pool_helpers.h"

SUITE(pool_sources);

/* A lone thread takes the lock in another way after 1,024 turns. */
enum { TURNS_PAST_THE_CHANGE = 1100 };

static void (*mischief)(void);
static mc_pool *pool;
static void *bystander;

static void *acquire(void *data, size_t size)
{
    (void)data;
    void *memory;
    mischief();
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, size, &memory));
    return memory;
}

static void release(void *data, void *ptr, size_t size)
{
    (void)data, (void)size;
    mischief();
    OK(mc_memory_free(device, ptr));
}

static void open_pool(void (*action)(void))
{
    mischief = action;
    pool = new_pool((mc_pool_options){.source = {acquire, release, NULL}});
}

#define REFUSED(call) FAILS(call, MC_ERROR_INVALID_ARGUMENT, "source cannot")

static void trim_the_pool(void)
{
    REFUSED(mc_pool_trim(pool, 0));
}

static void *give_nothing(void *data, size_t size)
{
    (void)data, (void)size;
    trim_the_pool();
    return NULL;
}

static void *take_one_turn(void *unused)
{
    figure(pool, MC_POOL_RESERVED_BYTES);
    return unused;
}

/* A request that fails takes several turns, so each of them gets to be the first in a row. */
Test(pool_sources, calls_from_a_source_are_refused_on_every_turn_at_the_lock)
{
    pool = new_pool((mc_pool_options){.source = {give_nothing, release, NULL}});
    for (int head_start = 0; head_start < 4; head_start++) {
        run_in_thread(take_one_turn, NULL);
        for (int turn = 0; turn < head_start; turn++)
            take_one_turn(NULL);
        void *block;
        for (int turn = 0; turn < TURNS_PAST_THE_CHANGE; turn++)
            FAILS(mc_pool_alloc(pool, queue, 3 * MIB, 0, &block), MC_ERROR_OUT_OF_MEMORY, "source");
    }
    OK(mc_pool_destroy(pool));
}

static void use_the_caches(void)
{
    void *block;
    REFUSED(mc_alloc(queue, 256, &block));
    if (bystander) REFUSED(mc_free(queue, bystander));
}

/* A slot freed into the bin that the request is about to fill would be lost. */
Test(pool_sources, so_are_calls_that_a_cache_could_serve)
{
    void *blocks[64], *cached;
    open_pool(use_the_caches);
    for (size_t i = 0; i < COUNT(blocks); i++) {
        OK(mc_alloc(queue, 256, &cached));
        OK(mc_free(queue, cached));
        bystander = blocks[i] = take(pool, queue, 64 * KIB);
    }
    bystander = NULL;
    free_all(queue, blocks, COUNT(blocks));
    OK(mc_pool_destroy(pool));
}

static void make_and_end_queues(void)
{
    mc_queue *created;
    REFUSED(mc_queue_create(device, &created));
    REFUSED(mc_queue_destroy(queue));
    mc_ipc_handle handle = {{0}};
    void *opened;
    REFUSED(mc_ipc_open(device, &handle, &opened, NULL));
}

Test(pool_sources, so_are_the_other_calls_that_take_the_lock)
{
    open_pool(make_and_end_queues);
    OK(mc_free(queue, take(pool, queue, 3 * MIB)));
    OK(mc_pool_destroy(pool));
}

static pid_t child = -1;

static void fork_once(void)
{
    if (child < 0) child = fork();
}

static pthread_t rival;

static void fork_before_a_rival(void)
{
    if (child >= 0) return;
    cr_assert_eq(pthread_create(&rival, NULL, take_one_turn, NULL), 0);
    usleep(50000); /* for it to reach the lock */
    child = fork();
}

/* The child goes on with the request that called the source. */
static void fork_in_a_source(void (*action)(void), int turns)
{
    enum { PATIENCE_SECONDS = 60 };
    open_pool(action);
    for (int turn = 0; turn < turns; turn++)
        take_one_turn(NULL);
    child = -1;
    void *block = take(pool, queue, 3 * MIB);
    if (child == 0) alarm(PATIENCE_SECONDS);
    if (child != 0 && action == fork_before_a_rival) pthread_join(rival, NULL);
    OK(mc_free(queue, block));
    OK(mc_pool_destroy(pool));
    if (child == 0) _exit(0);
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
}

Test(pool_sources, a_source_may_fork_however_the_lock_was_taken_and_whoever_wants_it)
{
    if (!adapter_is("native_cpu")) cr_skip_test("only the native CPU works in a forked child");
    for (int turns = 0; turns <= TURNS_PAST_THE_CHANGE; turns += TURNS_PAST_THE_CHANGE) {
        fork_in_a_source(fork_once, turns);
        fork_in_a_source(fork_before_a_rival, turns);
    }
}
