/* Several threads run chained algorithms at once, on their own queues and with too few cores. */
#include <pthread.h>
#include <stdlib.h>

#include "bench.h"

enum { CALLERS = 3, ROUNDS = 4, ITEMS = 200003, RUN = 5 };

static void run_round(mc_queue *queue, uint32_t *items, uint32_t *keys, uint32_t *totals)
{
    uint64_t count, bins[2];
    mc_op sum = mc_sum(MC_U32);
    for (uint32_t i = 0; i < ITEMS; i++) {
        items[i] = 1;
        keys[i] = i / RUN;
    }
    BENCH_OK(
        mc_reduce_by_key(queue, mc_equal(MC_U32), sum, keys, items, ITEMS, NULL, totals, &count));
    BENCH_CHECK(count == ITEMS / RUN + 1 && totals[count - 1] == ITEMS % RUN);
    BENCH_OK(mc_exclusive_scan(queue, sum, items, ITEMS, items));
    BENCH_OK(mc_histogram_even(queue, MC_U32, items, ITEMS, &(uint32_t){3}, &(uint32_t){ITEMS}, 2,
                               bins));
    BENCH_CHECK(bins[0] == ITEMS / 2 - 1 && bins[1] == bins[0]);
    uint32_t *parted = totals + ITEMS / 4;
    BENCH_OK(mc_partition_flagged(queue, sizeof *items, items, (uint8_t *)keys, ITEMS * 3 / 4,
                                  parted, &count));
    BENCH_CHECK(parted[0] == 4 * RUN && parted[count] == 0);
    BENCH_OK(mc_unique_by_key(queue, mc_equal(MC_U32), keys, items, sizeof *items, ITEMS, keys,
                              items, &count));
    for (uint32_t run = 0; run < ITEMS / RUN; run++)
        BENCH_CHECK(keys[run] == run && items[run] == run * RUN && totals[run] == RUN);
}

static void *call(void *device)
{
    mc_queue *queue;
    uint32_t *arrays = bench_array(3 * ITEMS, sizeof *arrays);
    BENCH_OK(mc_queue_create(device, &queue));
    for (int round = 0; round < ROUNDS; round++)
        run_round(queue, arrays, arrays + ITEMS, arrays + 2 * ITEMS);
    BENCH_OK(mc_queue_destroy(queue));
    free(arrays);
    return NULL;
}

int main(void)
{
    setenv("MC_CPU_THREADS", "5", 1);
    mc_device *device = bench_device();
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        BENCH_CHECK(pthread_create(&callers[i], NULL, call, device) == 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
}
