/* What a native CPU worker's cache costs in memory: the blocks that it hides from others, and the
 * gaps that it leaves. */
#include <sys/param.h>

#include "held_kernels.h"
#include "rig.h"

extern const char held_kernels[];

enum { MOST_IDLE = 200 };

static mc_heap_ref ref;
static uint32_t block_size;
static uint64_t allowance; /* in bytes */
static uint64_t looks;

/* A plain caller, while `idle` blocks are free and the heap is otherwise full. */
static void take_all(uint64_t idle)
{
    void *blocks[MOST_IDLE + 1];
    uint64_t served = 0;
    while ((blocks[served] = mc_heap_malloc(ref, block_size)))
        BENCH_CHECK(++served <= idle);
    if ((idle - served) * block_size > allowance)
        bench_fail("a worker hid %lu of %lu free blocks of %u bytes", idle - served, idle,
                   block_size);
    while (served)
        mc_heap_free(ref, blocks[--served]);
    looks++;
}

/* Fills the heap, and gives how many of its first blocks are in `first`. */
static uint32_t fill(uint64_t *first)
{
    uint32_t count = 0;
    for (void *block; (block = mc_heap_malloc(ref, block_size));)
        if (count < MOST_IDLE) first[count++] = (uint64_t)block;
    return count;
}

static void try_size(mc_heap *heap, uint64_t share, uint64_t *blocks)
{
    BENCH_OK(mc_heap_reset(heap));
    /* A slab that is emptied and made anew may hold fewer blocks, so one stays. */
    uint32_t idle = MIN(fill(blocks), rig_slab_bytes(heap, block_size) / block_size) - 1;
    looks = 0;
    allowance = share;
    RIG_LAUNCH("free_each", 1, 1, heap, blocks, idle, (uint64_t)take_all);
    RIG_LAUNCH("use_briefly", 1, 1, heap, 16, idle, (uint64_t)take_all); /* each is borrowed */
    allowance = 2 * share;                                               /* a batch, and frees */
    RIG_LAUNCH("use_briefly", 1, 1, heap, block_size, idle, (uint64_t)take_all);
    BENCH_OK(mc_queue_wait(rig_queue));
    BENCH_CHECK(looks == 5 * idle);
    BENCH_CHECK(rig_available(heap, block_size) == idle);
}

/* Called from here, the same code takes the first fit for every block. */
static void try_scratch_blocks(void)
{
    mc_heap *heap = rig_heap(256 * MIB);
    keep_some(mc_heap_address(heap));
    uint64_t first_fit = rig_figure(heap, MC_HEAP_LIVE_BYTES);
    BENCH_OK(mc_heap_reset(heap));
    RIG_LAUNCH("keep_some", 1, 1, heap);
    BENCH_OK(mc_heap_check(heap));
    BENCH_CHECK(rig_figure(heap, MC_HEAP_LIVE_BYTES) >= first_fit / 100 * 99);
    BENCH_OK(mc_heap_destroy(heap));
}

int main(void)
{
    static const size_t heap_sizes[] = {700 * KIB, 3 * MIB, 32 * MIB};
    static const uint32_t sizes[] = {80, 256, 1056, 8448};
    rig_start(held_kernels, NULL);
    uint64_t workers, *blocks = rig_memory(MOST_IDLE * sizeof *blocks);
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_COMPUTE_UNITS, &workers));
    for (size_t h = 0; h < BENCH_COUNT(heap_sizes); h++) {
        mc_heap *heap = rig_heap(heap_sizes[h]);
        ref = mc_heap_address(heap);
        for (size_t s = 0; s < BENCH_COUNT(sizes); s++) {
            block_size = sizes[s];
            try_size(heap, heap_sizes[h] / 1024 / workers, blocks);
        }
        BENCH_OK(mc_heap_destroy(heap));
    }
    try_scratch_blocks();
    rig_free(blocks);
    rig_stop();
    return 0;
}
