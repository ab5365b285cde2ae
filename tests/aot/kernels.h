#include <mc/kernel.h>

MC_KERNEL void store(MC_GLOBAL double *out, int8_t small, float real, bool flag)
{
    *out = OFFSET + small + real + flag;
}

#ifdef __CUDACC__
MC_KERNEL void elsewhere(void) {}
#endif
