#ifndef AOT_OPERATORS_H
#define AOT_OPERATORS_H

#include <mc/rehearse.h>

static inline mc_op product(void)
{
    static const uint32_t one = 1;
    return mc_custom_op(mc_scalar(MC_U32), "return a * b;", &one);
}

#endif
