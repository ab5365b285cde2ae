#ifndef KIT_INTEROP_H
#define KIT_INTEROP_H

#include "table.h"

/* The calls that serve a handle of any adapter. */
static inline const mc_table *kit_table_of(const void *handle)
{
    return *(const mc_table *const *)handle;
}

#endif
