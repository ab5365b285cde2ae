/* Raw memory and address ranges, straight from mmap. The three kinds of memory are the same. */
#ifndef CPU_MEMORY_H
#define CPU_MEMORY_H

#include "kit.h"

#define CPU_HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Linux grants far more than it has, and kills the process that touches it. So the adapter hands
 * out no more than this in all, as a GPU's driver would. */
uint64_t cpu_memory_capacity(void);

/* Turns errno into a status and a cause: "cannot <action>: <reason>". */
mc_status cpu_fail_errno(const char *action);

#endif
