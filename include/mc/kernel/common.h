/* What follows from a port's primitives in the same way on every back end. */
#ifndef MC_KERNEL_COMMON_H
#define MC_KERNEL_COMMON_H

MC_FUNCTION size_t mc_global_id(void)
{
#ifdef mc_port_global_id
    return mc_port_global_id();
#else
    return mc_group_id() * mc_group_size() + mc_local_id();
#endif
}

MC_FUNCTION size_t mc_global_size(void)
{
    return mc_group_count() * mc_group_size();
}

MC_HOT_FUNCTION uint32_t mc_min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

MC_HOT_FUNCTION uint32_t mc_max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* A word with its lowest `count` bits set, for 1 to 32. */
MC_HOT_FUNCTION uint32_t mc_low_bits(uint32_t count)
{
    return ~0u >> (32 - count) % 32;
}

/* The lowest `count` of the set bits, for 1 or more. */
MC_HOT_FUNCTION uint32_t mc_lowest_set_bits(uint32_t bits, uint32_t count)
{
    if (mc_popcount(bits) <= count) return bits;
    uint32_t rest = bits;
    MC_PORT_KEEP_LOOP
    while (count--)
        rest &= rest - 1;
    return bits ^ rest;
}

/* The place of the set bit that has `skips` others below it. */
MC_HOT_FUNCTION uint32_t mc_nth_bit(uint32_t bits, uint32_t skips)
{
    MC_PORT_KEEP_LOOP
    while (skips--)
        bits &= bits - 1;
    return mc_lowest_bit(bits);
}

#if MC_WARP_SIZE == 1
#define mc_port_lane() 0u
#define mc_port_lane_anew() 0u
#define mc_port_active_lanes() 1u
#define mc_port_match(lanes, value) ((void)(lanes), (void)(value), 1u)
#define mc_port_ballot(lanes, condition) ((uint32_t)(condition))
#define mc_port_shuffle(lanes, value, lane) ((void)(lanes), (void)(lane), (value))
#define mc_port_or(lanes, value) (value)
#define mc_port_sync(lanes) ((void)0)
#endif

/* How many of `lanes` come before this one. */
MC_HOT_FUNCTION uint32_t mc_lane_rank(uint32_t lanes)
{
    return mc_popcount(lanes & ((1u << mc_port_lane()) - 1));
}

/* The `value` of the first of `lanes`. */
MC_HOT_FUNCTION uint32_t mc_lanes_first(uint32_t lanes, uint32_t value)
{
    return mc_port_shuffle(lanes, value, mc_lowest_bit(lanes));
}

/* For heap blocks: 16-byte aligned, and `size` may be rounded up to that. */
#ifndef mc_port_copy
typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} mc_port_chunk;

MC_FUNCTION void mc_port_copy(MC_GLOBAL void *to, MC_GLOBAL const void *from, size_t size)
{
    for (size_t i = 0; i * 16 < size; i++)
        ((MC_GLOBAL mc_port_chunk *)to)[i] = ((MC_GLOBAL const mc_port_chunk *)from)[i];
    mc_port_order(); /* for the compiler: the caller reads them as another type */
}

MC_FUNCTION void mc_port_zero(MC_GLOBAL void *to, size_t size)
{
    mc_port_chunk zero = {0, 0};
    for (size_t i = 0; i * 16 < size; i++)
        ((MC_GLOBAL mc_port_chunk *)to)[i] = zero;
    mc_port_order();
}
#endif

/* Two 32-bit halves, since some devices have no wider atomics. All are little-endian. */
MC_FUNCTION void mc_atomic_add_u64(MC_GLOBAL uint64_t *sum, uint64_t value)
{
    MC_GLOBAL uint32_t *halves = (MC_GLOBAL uint32_t *)sum;
    uint32_t low = (uint32_t)value;
    uint32_t carry = mc_atomic_add(halves, low) > ~low;
    uint32_t high = (uint32_t)(value >> 32) + carry;
    if (high) mc_atomic_add(halves + 1, high);
}

#endif
