/* The C text around a unit's source that makes it a library which the adapter can launch. */
#ifndef CPU_GLUE_H
#define CPU_GLUE_H

#include "program/buffer.h"

#define CPU_ENTRY_PREFIX "mc_cpu_kernel_"

/* Images outlive the adapter that made them, so any change to interface.h needs a new number. */
#define CPU_SUMMARY_SYMBOL "mc_cpu_program_2"

void cpu_glue_write(const mc_unit *unit, kit_buffer *text);

#endif
