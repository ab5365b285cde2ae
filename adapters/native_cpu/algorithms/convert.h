/* Conversions of arrays between the items' types and the lanes'. */
#ifndef CPU_CONVERT_H
#define CPU_CONVERT_H

#include "paths.h"

/* The arrays do not overlap, and are aligned for their items. */
typedef void cpu_converter(const void *in, size_t n, void *out);

/* By source and target. An integer target of 4 or 8 bytes is listed as unsigned, and so are both
 * sides of a narrowing between integers. [MC_I8][MC_U16] goes on to widen its result to 4 bytes. */
typedef cpu_converter *const cpu_converter_table[MC_F64 + 1][MC_F64 + 1];
CPU_DECLARE_PATHS(cpu_converter_table, cpu_converters);

#endif
