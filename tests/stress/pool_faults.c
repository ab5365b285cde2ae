/* The simulated driver refuses its nth call, for every n, while a pool is put through its paces.
 * A call that fails then works when it is made again, no data is harmed, and nothing is left. */
#include <cuda.h>

#include "doubles/control.h"
#include "stress.h"

#define LIMIT (32 * MIB)
#define AT_MOST_TWICE(call) ((call) == MC_OK ? (void)0 : BENCH_OK(call))

static const size_t sizes[] = {300, 70000, MIB + 1};

enum { BLOCKS = BENCH_COUNT(sizes) };

static void expect_first_byte(mc_queue *queue, const void *block, uint8_t expected)
{
    uint8_t value = 0;
    AT_MOST_TWICE(mc_copy(queue, &value, block, 1));
    BENCH_CHECK(value == expected);
}

static void exercise(mc_pool *pool, mc_queue *first, mc_queue *second)
{
    void *blocks[BLOCKS], *whole;
    for (size_t i = 0; i < BLOCKS; i++) {
        AT_MOST_TWICE(mc_pool_calloc(pool, first, sizes[i], 1, 0, &blocks[i]));
        expect_first_byte(first, blocks[i], 0);
        AT_MOST_TWICE(mc_fill(first, blocks[i], "\7", 1, 1));
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        AT_MOST_TWICE(mc_pool_realloc(pool, first, 2 * sizes[i], 0, &blocks[i]));
        AT_MOST_TWICE(mc_use_on(second, blocks[i]));
        AT_MOST_TWICE(mc_pool_trim(pool, 0));
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        expect_first_byte(first, blocks[i], 7);
        AT_MOST_TWICE(mc_fill(first, blocks[i], "\1", 1, 1));
        BENCH_OK(mc_free(first, blocks[i]));
    }
    AT_MOST_TWICE(mc_pool_alloc(pool, second, LIMIT, 0, &whole));
    AT_MOST_TWICE(mc_fill(second, whole, "", 1, 1));
    AT_MOST_TWICE(mc_queue_wait(second));
    AT_MOST_TWICE(mc_queue_wait(first));
    expect_first_byte(second, whole, 0);
    AT_MOST_TWICE(mc_pool_free(pool, whole));
    AT_MOST_TWICE(mc_pool_destroy(pool));
}

/* Gives whether the nth call was ever made. */
static bool run(bool plain_chunks, uint64_t nth)
{
    mc_queue *first = new_queue(), *second = new_queue();
    mc_pool *pool = new_pool((mc_pool_options){.plain_chunks = plain_chunks}, LIMIT);
    uint64_t calls = mc_doubles_calls(NULL);
    mc_doubles_fail(NULL, nth, CUDA_ERROR_OUT_OF_MEMORY);
    exercise(pool, first, second);
    mc_doubles_fail(NULL, 0, 0);
    calls = mc_doubles_calls(NULL) - calls;
    BENCH_OK(mc_queue_destroy(first));
    BENCH_OK(mc_queue_destroy(second));
    mc_doubles_objects left = mc_doubles_live();
    if (left.reservations || left.mappings || left.events)
        bench_fail("failing call %d left something behind", (int)nth);
    return calls >= nth;
}

int main(void)
{
    for (int plain_chunks = 0; plain_chunks < 2; plain_chunks++) {
        uint64_t nth = 1;
        while (run(plain_chunks, nth))
            nth++;
        BENCH_CHECK(nth > 50);
    }
    return 0;
}
