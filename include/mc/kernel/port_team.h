/* What the warp and block primitives need beyond the ports. */
#ifndef MC_KERNEL_PORT_TEAM_H
#define MC_KERNEL_PORT_TEAM_H

/* On a GPU, items stay in registers only if every call is inlined and every loop unrolled. */
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define MC_PRIMITIVE MC_HOT_FUNCTION
#define MC_UNROLL
#define mc_port_local_add(p, value) ((void)atomic_add(p, (uint32_t)(value)))
#elif defined(__CUDACC__)
#define MC_PRIMITIVE MC_HOT_FUNCTION __attribute__((unused))
#define MC_UNROLL _Pragma("unroll")
#define mc_port_local_add(p, value) ((void)atomicAdd(p, (uint32_t)(value)))
#define mc_port_shuffle_up(lanes, value, distance) __shfl_up_sync(lanes, value, distance)
#else
#define MC_PRIMITIVE MC_FUNCTION
#define MC_UNROLL
/* A group's items take turns on one thread. */
#define mc_port_local_add(p, value) ((void)(*(p) += (value)))
#endif

/* A group that its teams do not fill would give wrong results. The native CPU can say so. */
MC_PRIMITIVE void mc_port_require_team(uint32_t width)
{
    (void)width;
#ifdef MC_CPU_PROGRAM
    if (width > 32 ? mc_group_size() == width : mc_group_size() % width == 0) return;
    *(volatile uint32_t *)&mc_cpu_caller->mc_unfit_width = width;
    __builtin_trap();
#endif
}

#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && !defined(cl_khr_fp64)
#define MC_PORT_HAS_DOUBLE 0
#else
#define MC_PORT_HAS_DOUBLE 1
#endif

/* Those of `lanes` whose value agrees with this lane's in the one bit of `mask`. From the C form,
 * NVIDIA's compilers test the bit twice, which makes a radix rank half as long again. */
MC_PRIMITIVE uint32_t mc_port_match_bit(uint32_t lanes, uint32_t value, uint32_t mask)
{
#if defined(__CUDA_ARCH__) && defined(__CUDACC_VER_MAJOR__)
    uint32_t votes;
    asm volatile("{ .reg .pred set; .reg .b32 bit;"
                 "  and.b32 bit, %2, %3;"
                 "  setp.ne.b32 set, bit, 0;"
                 "  vote.sync.ballot.b32 %0, set, %1;"
                 "  @!set not.b32 %0, %0; }"
                 : "=r"(votes)
                 : "r"(lanes), "r"(value), "r"(mask));
    return votes & lanes;
#else
    uint32_t votes = mc_port_ballot(lanes, (value & mask) != 0);
    return (value & mask ? votes : ~votes) & lanes;
#endif
}

#if MC_WARP_SIZE == 1
#define mc_port_shuffle_up(lanes, value, distance) ((void)(distance), (value))
#endif

#endif
