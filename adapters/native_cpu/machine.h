/* What the machine has, and how much of it the process's control groups allow. */
#ifndef CPU_MACHINE_H
#define CPU_MACHINE_H

#include <stddef.h>
#include <stdint.h>

void cpu_machine_name(char *name, size_t capacity);
uint64_t cpu_machine_installed_bytes(void);
uint64_t cpu_machine_total_bytes(void); /* of those, what the process may use */

/* Counts file caches, which the kernel gives up on demand. */
uint64_t cpu_machine_free_bytes(void);

/* How many CPUs' worth of time the process may use, rounded up; UINT64_MAX without a quota. */
uint64_t cpu_machine_quota(void);

#endif
