/* The system's C compiler: CC, else cc. */
#ifndef CPU_COMPILER_H
#define CPU_COMPILER_H

#include "kit.h"

/* MC_OK, or MC_ERROR_UNSUPPORTED with the cause. Runs the compiler until it has once succeeded. */
mc_status cpu_compiler_find(void);

#endif
