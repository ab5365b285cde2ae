/* One spelling of each operator, for the program and for its rehearsal. */
#ifndef OPERATORS_H
#define OPERATORS_H

#include <mc/mc.h>

static inline mc_order longest_first(void)
{
    return mc_custom_order(mc_scalar(MC_U32), "return a > b;");
}

#endif
