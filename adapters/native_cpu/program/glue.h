/* The C text around a unit's source that makes it a library which the adapter can launch. */
#ifndef CPU_GLUE_H
#define CPU_GLUE_H

#include <stdio.h>

#include "kit.h"

#define CPU_ENTRY_PREFIX "mc_cpu_kernel_"

/* Images outlive the adapter that made them, so any change to interface.h needs a new number. */
#define CPU_SUMMARY_SYMBOL "mc_cpu_program_2"

/* Errors are left in the file's indicator. */
void cpu_glue_write(const mc_unit *unit, FILE *file);

#endif
