/* The kit's two views of the table: the slots it calls, and those it provides. */
#ifndef KIT_TABLE_H
#define KIT_TABLE_H

#include "kit.h"

/* The completed table. No slot is NULL. */
extern mc_table kit_backend;

/* Set by `start`. New handles begin with kit_loader->table. */
extern const mc_loader_services *kit_loader;

/* kit_<name> implements mc_<name>. The loader has checked the dispatching handle, nothing else. */
#define KIT_DECLARE_CALL(name, handle, if_null, parameters, arguments) \
    mc_status kit_##name parameters;
#define KIT_SKIP(...)
MC_SLOTS(KIT_DECLARE_CALL, KIT_SKIP)

/* Fails if the adapter left out a slot that mc/backend.h does not mark as optional. */
mc_status kit_require_slots(void);

mc_status kit_start(const mc_loader_services *loader);
const char *kit_device_name(const mc_device *device);
void *kit_heap_address(mc_heap *heap);

/* Whether a handle belongs to this adapter. Nothing else of another adapter's may be read. */
static inline bool kit_owns(const void *handle)
{
    return *(const mc_table *const *)handle == kit_loader->table;
}

#endif
