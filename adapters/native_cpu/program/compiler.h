/* The system's C compiler: CC, else cc. */
#ifndef CPU_COMPILER_H
#define CPU_COMPILER_H

#include "kit.h"

/* MC_OK, or MC_ERROR_UNSUPPORTED with the cause. Runs the compiler until it has once succeeded. */
mc_status cpu_compiler_find(void);

/* The slot `compile`, for the processors that a flag names; with NULL, for this one. */
mc_status cpu_compile_with(const char *target_flag, const mc_unit *unit, mc_binary *binary);

#endif
