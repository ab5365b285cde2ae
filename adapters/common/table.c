#include "table.h"

mc_table kit_backend;
const mc_loader_services *kit_loader;

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DEFINE_MISSING(slot, parameters) \
    static mc_status missing_##slot parameters \
    { \
        return kit_fail(MC_ERROR_UNSUPPORTED, "the %s adapter has no " #slot, kit_backend.name); \
    }
MC_SLOTS(KIT_SKIP, DEFINE_MISSING)

#define FILL(slot, fallback) kit_backend.slot = adapter->slot ? adapter->slot : (fallback);
#define FILL_CALL(slot, ...) FILL(slot, kit_##slot)
#define FILL_BACKEND(slot, ...) FILL(slot, missing_##slot)

const mc_table *kit_complete(const mc_table *adapter)
{
    kit_backend.size = sizeof kit_backend;
    kit_backend.version = MC_TABLE_VERSION;
    kit_backend.name = adapter->name;
    FILL(start, kit_start)
    FILL(device_name, kit_device_name)
    FILL(heap_address, kit_heap_address)
    MC_SLOTS(FILL_CALL, FILL_BACKEND)
    return &kit_backend;
}
