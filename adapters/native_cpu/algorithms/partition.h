#ifndef CPU_PARTITION_H
#define CPU_PARTITION_H

#include "algorithms/select.h"

/* Does a job that has no values, by flags as kit_select_flags lays them out. In place, it takes a
 * copy of the items. */
mc_status cpu_partition(kit_work *work, const kit_select_job *job, const uint8_t *flags);

#endif
