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

/* clang-format off */
#define REQUIRED_SLOTS(X) \
    X(discover) X(context_supports) X(raw_alloc) X(raw_free) X(stream_create) X(stream_destroy) \
    X(stream_sync) X(stream_copy) X(stream_fill) X(marker_create) X(marker_destroy) \
    X(marker_record) X(marker_await) X(marker_sync) X(marker_query) X(marker_elapsed)
/* clang-format on */
#define REQUIRE_SLOT(slot) \
    if (kit_backend.slot == missing_##slot) \
        return kit_fail(MC_ERROR_UNSUPPORTED, "its table lacks the required slot " #slot);

mc_status kit_require_slots(void)
{
    REQUIRED_SLOTS(REQUIRE_SLOT)
    return MC_OK;
}
