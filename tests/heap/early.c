/* How early a malloc fails when many work-items fill a heap at once, on the simulated GPU. The
 * bound is one slab for each caller. Lanes that one slab can serve act as one caller. */
#include <doubles/control.h>
#include <stdio.h>
#include <sys/param.h>

#include "ledger.h"

enum { SWAPS = 8, MIXED_LEAST = 16, MIXED_DOUBLINGS = 9 };

static mc_heap *heap;
static size_t warps;
static uint64_t seeds;

/* The most refusals, when the warps ask for just as many blocks as the empty heap has. */
static uint64_t worst_refusals(uint32_t size, uint32_t swaps)
{
    uint64_t worst = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        BENCH_OK(mc_heap_reset(heap));
        mc_doubles_seed(seed);
        RIG_LAUNCH("demand", warps, 32, heap, size, rig_available(heap, size), swaps);
        BENCH_OK(mc_heap_check(heap));
        uint64_t refusals = rig_figure(heap, MC_HEAP_FAILED_MALLOCS);
        worst = MAX(worst, refusals);
    }
    return worst;
}

/* While it swaps, each lane is a caller of its own and is refused once at most, which no heap could
 * exceed. So that figure is only shown. */
static void try_fixed_size(uint32_t size)
{
    BENCH_OK(mc_heap_reset(heap));
    uint64_t blocks = rig_available(heap, size), per_slab = rig_slab_bytes(heap, size) / size;
    uint64_t bound = warps * roundup(32, per_slab), refused = worst_refusals(size, 0);
    printf("%5u B: %lu of %lu blocks refused, against a bound of %lu\n", size, refused, blocks,
           bound);
    BENCH_CHECK(refused <= bound);
    if (!bench_quick)
        printf("         %lu if each item then frees and mallocs %d times\n",
               worst_refusals(size, SWAPS), SWAPS);
}

/* The work-items stop at the first refusal, but finish the calls that they are in. */
static uint64_t mixed_live_bytes(size_t groups, size_t group_size)
{
    BENCH_OK(mc_heap_reset(heap));
    ledger_exhaust(heap, groups, group_size, MIXED_LEAST, MIXED_DOUBLINGS);
    BENCH_OK(mc_heap_check(heap));
    return rig_figure(heap, MC_HEAP_LIVE_BYTES);
}

static void try_mixed_sizes(void)
{
    uint64_t alone = mixed_live_bytes(1, 1), worst = alone;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        mc_doubles_seed(seed);
        uint64_t in_a_crowd = mixed_live_bytes(warps, 32);
        worst = MIN(worst, in_a_crowd);
    }
    double percent = 100 / (double)rig_figure(heap, MC_HEAP_CAPACITY);
    uint64_t each = (alone - worst) / (warps * 32);
    printf(
        "  mixed: %.1f%% full at the first refusal, %.1f%% for one caller; %lu bytes less each\n",
        (double)worst * percent, (double)alone * percent, each);
    BENCH_CHECK(each <= rig_slab_bytes(heap, MIXED_LEAST));
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Fills a heap from many warps at once, and counts refusals.", NULL);
    size_t heap_size = bench_quick ? 4 * MIB : 32 * MIB;
    warps = bench_quick ? 8 : 64;
    seeds = bench_quick ? 2 : 8;
    rig_start(traffic_kernels, NULL);
    heap = rig_heap(heap_size);
    printf("%zu MiB, %zu warps, the worst of %lu simulated schedules\n", heap_size / MIB, warps,
           seeds);
    try_fixed_size(256);
    try_fixed_size(1050);
    try_fixed_size(8192);
    try_mixed_sizes();
    BENCH_OK(mc_heap_destroy(heap));
    rig_stop();
    return 0;
}
