/* The heap benchmark's kernels, built at run time once for each allocator. Thread i works on
 * slots[i * stride]. A `size` of 0 stands for mixed sizes, which follow from the slot alone. */
#include <mc/kernel.h>

#if defined(WITH_MC_HEAP)

#define allocate(size) mc_heap_malloc(heap, size)
#define release(block) mc_heap_free(heap, block)

#elif defined(WITH_CUDA_MALLOC)

#define allocate(size) malloc(size)
#define release(block) free(block)

#else

/* The floor: not an allocator, only one atomicAdd per warp on one counter. */
MC_FUNCTION uint64_t take_ticket(uint32_t *counter, uint32_t amount)
{
    uint32_t lanes = __activemask();
    uint32_t leader = mc_lowest_bit(lanes);
    uint32_t first = 0;
    if (threadIdx.x % 32 == leader) first = atomicAdd(counter, amount);
    return 1 + (uint64_t)__shfl_sync(lanes, first, (int)leader) + threadIdx.x % 32;
}

#define allocate(size) take_ticket(counter, 32)
#define release(block) take_ticket(counter, (uint32_t)(uint64_t)(block))

#endif

MC_FUNCTION uint32_t scramble(uint64_t number)
{
    uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

/* Mixed sizes are spread evenly over the nine doublings from 16 bytes to 8 KiB. */
MC_FUNCTION uint32_t size_of(size_t slot, uint32_t size)
{
    if (size) return size;
    uint32_t bits = scramble(slot);
    uint32_t least = 16u << bits % 9;
    return least + (bits >> 8 & (least - 1));
}

MC_KERNEL void fill(mc_heap_ref heap, uint32_t *counter, uint64_t *slots, uint32_t count,
                    uint32_t stride, uint32_t size)
{
    if (mc_global_id() >= count) return;
    size_t slot = mc_global_id() * stride;
    slots[slot] = (uint64_t)allocate(size_of(slot, size));
}

MC_KERNEL void drain(mc_heap_ref heap, uint32_t *counter, uint64_t *slots, uint32_t count,
                     uint32_t stride, uint32_t size)
{
    if (mc_global_id() >= count) return;
    release((void *)slots[mc_global_id() * stride]);
}

MC_KERNEL void replace(mc_heap_ref heap, uint32_t *counter, uint64_t *slots, uint32_t count,
                       uint32_t stride, uint32_t size)
{
    if (mc_global_id() >= count) return;
    size_t slot = mc_global_id() * stride;
    release((void *)slots[slot]);
    slots[slot] = (uint64_t)allocate(size_of(slot, size));
}

/* Replaces a random half, so that neighbouring threads no longer hold neighbouring blocks. */
MC_KERNEL void stir(mc_heap_ref heap, uint32_t *counter, uint64_t *slots, uint32_t count,
                    uint32_t seed, uint32_t size)
{
    size_t slot = mc_global_id();
    if (slot >= count || scramble((uint64_t)seed << 32 | slot) % 2) return;
    release((void *)slots[slot]);
    slots[slot] = (uint64_t)allocate(size_of(slot, size));
}

/* Each block gets its slot's number at both ends. */
MC_KERNEL void stamp(const uint64_t *slots, uint32_t count, uint32_t size)
{
    size_t slot = mc_global_id();
    uint32_t *block = slot < count ? (uint32_t *)slots[slot] : NULL;
    if (block) block[0] = block[size_of(slot, size) / 4 - 1] = (uint32_t)slot;
}

/* Counts the requests that were refused, and the blocks that have lost a stamp. */
MC_KERNEL void audit(const uint64_t *slots, uint32_t count, uint32_t size, uint32_t *faults)
{
    size_t slot = mc_global_id();
    if (slot >= count) return;
    const uint32_t *block = (const uint32_t *)slots[slot];
    if (!block)
        mc_atomic_add(&faults[0], 1);
    else if (block[0] != slot || block[size_of(slot, size) / 4 - 1] != slot)
        mc_atomic_add(&faults[1], 1);
}

/* Keeps the GPU busy while the host queues what is timed, so that the host's time does not count.
 */
MC_KERNEL void linger(uint32_t *counter, uint32_t steps)
{
    uint32_t value = 0;
    for (uint32_t step = 0; step < steps; step++)
        value = mc_atomic_add(counter, value & 1);
}
