/* Where a public call goes when a layer is on, when its handle is NULL, or before any handle
 * exists. */
#ifndef LOADER_LAYERS_ENTRIES_H
#define LOADER_LAYERS_ENTRIES_H

#include "table.h"

#pragma GCC visibility push(hidden)

#define DECLARE_ENTRY(name, first, if_null, parameters, arguments) \
    IF_PUBLIC_##if_null(mc_status enter_##name parameters;)
MC_SLOTS(DECLARE_ENTRY, SKIP)

/* For the calls that have no status. They give the adapter's handle, or NULL. */
mc_heap *enter_with_heap(const char *name, mc_heap *heap);
const mc_device *enter_with_device(const char *name, const mc_device *device);

#pragma GCC visibility pop

#endif
