/* Vector paths. A source file whose name ends in _path.c is compiled once for each: for x86-64-v4
 * (AVX-512 F, BW, CD, DQ and VL), for x86-64-v3 (AVX2, BMI2 and F16C), and with no option at all,
 * which is the only path on Arm. It tells them apart by CPU_VECTOR_BYTES, and names what it exports
 * with CPU_ON_PATH. */
#ifndef CPU_PATHS_H
#define CPU_PATHS_H

#include "kit.h"

typedef enum { CPU_PORTABLE, CPU_AVX2, CPU_AVX512 } cpu_path;

extern const char *const cpu_path_names[];

/* The widest path that the processor and MC_CPU_VECTORS allow. */
extern cpu_path cpu_chosen_path;

/* Called once, before any algorithm. Fails if MC_CPU_VECTORS names no path. */
mc_status cpu_path_choose(void);

#if CPU_VECTOR_BYTES == 64
#define CPU_ON_PATH(name) name##_avx512
#elif CPU_VECTOR_BYTES == 32
#define CPU_ON_PATH(name) name##_avx2
#else
#define CPU_ON_PATH(name) name##_portable
#endif

/* Declares each path's object or function. `type` is one word. */
#define CPU_DECLARE_PATHS(type, name) extern type name##_portable, name##_avx2, name##_avx512

/* The address of the chosen path's. With a branch at each use, the static analyser takes far
 * longer. */
#if defined(__x86_64__)
#define CPU_CHOSEN(name) \
    ({ \
        static __typeof__(name##_portable) *const paths[] = {&name##_portable, &name##_avx2, \
                                                             &name##_avx512}; \
        paths[cpu_chosen_path]; \
    })
#else
#define CPU_CHOSEN(name) (&name##_portable)
#endif

#endif
