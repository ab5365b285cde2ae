/* What follows from a port's primitives in the same way on every back end. */
#ifndef MC_KERNEL_COMMON_H
#define MC_KERNEL_COMMON_H

MC_FUNCTION size_t mc_global_id(void)
{
    return mc_group_id() * mc_group_size() + mc_local_id();
}

MC_FUNCTION size_t mc_global_size(void)
{
    return mc_group_count() * mc_group_size();
}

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
