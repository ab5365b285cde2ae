/* Calls while things end: fork under load, threads, queues and pools that come and go, thread-local
 * destructors, and exit with threads still running. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "stress.h"

enum { FORKS = 20, BLOCKS = 32 };

static mc_queue *queue;
static pthread_key_t key;
static atomic_bool stopping;

static void churn_a_little(mc_pool *pool, mc_queue *on)
{
    void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        size_t size = (size_t)8 << i % 20;
        BENCH_OK(pool ? mc_pool_alloc(pool, on, size, 0, &blocks[i])
                      : mc_alloc(on, size, &blocks[i]));
        *(size_t *)blocks[i] = i;
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        BENCH_CHECK(*(size_t *)blocks[i] == i);
        BENCH_OK(mc_free(on, blocks[i]));
    }
}

/* Runs in two rounds of destructors, and so at least once after the pools' own. */
static void at_thread_exit(void *block)
{
    churn_a_little(NULL, queue);
    if (block == &key) return;
    BENCH_OK(mc_free(queue, block));
    pthread_setspecific(key, &key);
}

static void *live_briefly(void *unused)
{
    void *block;
    BENCH_OK(mc_alloc(queue, 100, &block));
    pthread_setspecific(key, block);
    for (int i = 0; i < 10; i++) {
        mc_queue *own = new_queue();
        mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = i % 2}, UINT64_MAX);
        churn_a_little(pool, own);
        BENCH_OK(mc_queue_destroy(own));
        BENCH_OK(mc_pool_destroy(pool));
    }
    return unused;
}

static void *spawn(void *unused)
{
    do
        pthread_join(start_thread(live_briefly, NULL), NULL);
    while (!stopping);
    return unused;
}

static void *churn_until(void *stop)
{
    while (!stop || !*(atomic_bool *)stop)
        churn_a_little(NULL, queue);
    return NULL;
}

static void at_exit(void)
{
    churn_a_little(NULL, queue);
}

int main(void)
{
    BENCH_CHECK(atexit(at_exit) == 0);
    queue = new_queue();
    BENCH_CHECK(pthread_key_create(&key, at_thread_exit) == 0);
    mc_pool *pool;
    BENCH_OK(mc_pool_default(bench_device(), MC_MEMORY_DEVICE, &pool));

    pthread_t threads[] = {start_thread(churn_until, &stopping),
                           start_thread(churn_until, &stopping)};
    usleep(100000);
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            churn_a_little(NULL, queue);
            BENCH_OK(mc_pool_trim(pool, 0));
            BENCH_CHECK(figure(pool, MC_POOL_LIVE_BLOCKS) <= BLOCKS * BENCH_COUNT(threads));
            _exit(0);
        }
        expect_success(child);
    }
    pthread_t spawner = start_thread(spawn, NULL);
    for (int i = 0; i < 20; i++)
        pthread_join(start_thread(live_briefly, NULL), NULL);
    stopping = true;
    pthread_join(spawner, NULL);
    for (size_t i = 0; i < BENCH_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    BENCH_CHECK(figure(pool, MC_POOL_LIVE_BLOCKS) == 0);
    BENCH_OK(mc_pool_trim(pool, 0));
    BENCH_CHECK(figure(pool, MC_POOL_RESERVED_BYTES) == 0);

    pthread_detach(start_thread(churn_until, NULL));
    return 0;
}
