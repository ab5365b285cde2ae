/* The schedules find the faults that they are there to find. */
#include <stdbool.h>
#include <string.h>

#include "support.h"

SUITE(races);

enum { SCHEDULES = 100, THREADS = 64 };

/* Each thread claims a bit of words[0..1] and counts itself as that slot's owner. */
#define BITMAP_ALLOCATOR(claim) \
    KERNEL((unsigned *words) { \
        for (unsigned at = 0; at < 2;) { \
            unsigned seen = ((volatile unsigned *)words)[at], bit = ~seen & (seen + 1); \
            if (!bit) at++; \
            if (!bit || !(claim)) continue; \
            atomicAdd(words + 2 + 32 * at + __ffs(bit) - 1, 1); \
            return; \
        } \
    })

static int schedules_with_a_shared_slot(const char *source)
{
    CUfunction kernel = compile(source);
    uint32_t *words = pinned_words(2 + THREADS);
    int caught = 0;
    for (int seed = 0; seed < SCHEDULES; seed++) {
        mc_doubles_seed(seed);
        memset(words, 0, (2 + THREADS) * sizeof *words);
        OK(run(kernel, THREADS, 1, words));
        bool shared = false;
        for (int slot = 0; slot < THREADS; slot++)
            shared |= words[2 + slot] != 1;
        caught += shared;
    }
    return caught;
}

Test(races, a_bitmap_allocator_that_trusts_its_load_is_caught)
{
    cr_assert_geq(schedules_with_a_shared_slot(BITMAP_ALLOCATOR(atomicOr(words + at, bit) | 1)),
                  90);
    cr_assert_eq(schedules_with_a_shared_slot(BITMAP_ALLOCATOR(~atomicOr(words + at, bit) & bit)),
                 0);
}

/* On how many schedules the kernel sets words[0]. */
static int schedules_that_flag(const char *source, unsigned blocks, unsigned threads)
{
    CUfunction kernel = compile(source);
    uint32_t *words = pinned_words(2);
    int flagged = 0;
    for (int launch = 0; launch < SCHEDULES; launch++) {
        words[0] = words[1] = 0;
        OK(run(kernel, blocks, threads, words));
        flagged += words[0] != 0;
    }
    return flagged;
}

Test(races, a_warp_can_stall_for_long_between_two_atomics)
{
    const char *source = KERNEL((unsigned *words) {
        for (unsigned turn = 0, last = atomicAdd(words + 1, 1); turn < 1000; turn++) {
            unsigned now = atomicAdd(words + 1, 1);
            if (now - last > 500) words[0] = 1;
            last = now;
        }
    });
    cr_assert_geq(schedules_that_flag(source, 2, 1), 10);
}

Test(races, a_plain_increment_can_be_lost)
{
    const char *source = KERNEL((unsigned *words) {
        words[1]++;
        __syncthreads();
        if (words[1] != 64) words[0] = 1;
    });
    cr_assert_geq(schedules_that_flag(source, 1, 64), 10);
}

Test(races, a_missing_barrier_reads_poison)
{
    const char *source = KERNEL((unsigned *words) {
        __shared__ unsigned values[64];
        values[threadIdx.x] = 1;
        __syncwarp();
        if (values[63 - threadIdx.x] == 0xa5a5a5a5) words[0] = 1;
    });
    cr_assert_geq(schedules_that_flag(source, 1, 64), 10);
}

Test(races, a_seed_repeats_its_schedule)
{
    CUfunction kernel = compile(KERNEL(
        (unsigned *order) { order[1 + atomicAdd(order, 1)] = blockIdx.x * 64 + threadIdx.x; }));
    uint32_t *orders[3];
    for (int round = 0; round < 3; round++) {
        mc_doubles_seed(round == 1 ? 8 : 7);
        orders[round] = pinned_words(257);
        OK(run(kernel, 4, 64, orders[round]));
    }
    cr_assert_arr_eq(orders[0], orders[2], 257 * sizeof(uint32_t));
    cr_assert_arr_neq(orders[0], orders[1], 257 * sizeof(uint32_t));
}
