/* Runs the groups of a kernel that has barriers. */
#ifndef CPU_GROUP_H
#define CPU_GROUP_H

#include "interface.h"
#include "kit.h"

/* Gives the calling thread's own copy of `model`, with working barriers, valid until its next call.
 * `optional` is as for cpu_stacks_create. */
mc_status cpu_group_prepare(const mc_cpu_call *model, mc_cpu_entry *entry, bool optional,
                            mc_cpu_call **call);

#endif
