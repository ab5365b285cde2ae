/* The kernels' conversions of MC_F16 and MC_BF16, for host code. */
#ifndef KIT_ALGORITHMS_HOST_HALF_H
#define KIT_ALGORITHMS_HOST_HALF_H

#include <mc/kernel/port_cpu.h>

#include "algorithms/kernels/half.h"

#endif
