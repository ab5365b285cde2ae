#include <mc/kernel.h>

MC_KERNEL void count(MC_GLOBAL uint8_t *counts)
{
    mc_barrier();
    counts[mc_global_id()]++;
}
