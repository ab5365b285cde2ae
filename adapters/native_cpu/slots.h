/* Declares cpu_<slot> for each back-end slot. mc/backend.h has their contracts. */
#ifndef CPU_SLOTS_H
#define CPU_SLOTS_H

#include "kit.h"

#define CPU_SKIP(...)
#define CPU_DECLARE(slot, parameters) mc_status cpu_##slot parameters;
MC_SLOTS(CPU_SKIP, CPU_DECLARE)

/* There is one device, so its state is in the files that use it. */
#define CPU_UNUSED __attribute__((unused))

#endif
