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

#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && !defined(cl_khr_fp64)
#define MC_PORT_HAS_DOUBLE 0
#else
#define MC_PORT_HAS_DOUBLE 1
#endif

#if MC_WARP_SIZE == 1
#define mc_port_shuffle_up(lanes, value, distance) ((void)(distance), (value))
#endif

#endif
