/* The few instructions that differ between x86-64 and Arm, apart from the fibres' switch. */
#ifndef CPU_PROCESSOR_H
#define CPU_PROCESSOR_H

#include <stdint.h>

#if defined(__x86_64__)

#define CPU_DEFAULT_FLOAT_MODE 0x1f80

static inline void cpu_relax(void)
{
    __builtin_ia32_pause();
}

/* Rounding, traps and the handling of subnormals, without the flags of past exceptions. */
static inline uint64_t cpu_float_mode(void)
{
    return __builtin_ia32_stmxcsr() & ~0x3fU;
}

static inline void cpu_set_float_mode(uint64_t mode)
{
    __builtin_ia32_ldmxcsr((unsigned)mode | (__builtin_ia32_stmxcsr() & 0x3fU));
}

#elif defined(__aarch64__)

#define CPU_DEFAULT_FLOAT_MODE 0

static inline void cpu_relax(void)
{
    __asm__ volatile("isb");
}

static inline uint64_t cpu_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void cpu_set_float_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else
#error "The native CPU adapter needs x86-64 or 64-bit Arm"
#endif

#endif
