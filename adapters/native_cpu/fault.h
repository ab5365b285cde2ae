/* Kernels that fault. The first one loses the device for good, as on a GPU: nobody knows what it
 * has overwritten, and the work-items that it leaves behind are in no state to go on. */
#ifndef CPU_FAULT_H
#define CPU_FAULT_H

#include <stdatomic.h>

#include "kit.h"
#include "program/interface.h"

/* Why the device is lost, or NULL. Setting it releases the text. */
extern const char *_Atomic cpu_fault_cause;

static inline bool cpu_device_is_lost(void)
{
    return atomic_load_explicit(&cpu_fault_cause, memory_order_acquire) != NULL;
}

static inline mc_status cpu_require_working(void)
{
    return cpu_device_is_lost() ? kit_fail(MC_ERROR_DEVICE, "%s", cpu_fault_cause) : MC_OK;
}

/* Readies the calling thread for cpu_fault_run. */
mc_status cpu_fault_prepare(void);

/* Runs whole groups of a kernel. False if the device is lost, perhaps by these. */
bool cpu_fault_run(mc_cpu_entry *entry, mc_cpu_call *call, size_t first_group, size_t end_group);

#endif
