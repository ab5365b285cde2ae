#include "table.h"

#include "error.h"

__attribute__((noinline)) static mc_status lacks(const void *handle, const char *call, void *result)
{
    if (result) store_pointer(result, NULL);
    set_cause("the %s adapter does not have this call", table_of(handle)->name);
    report("%s", call);
    return MC_ERROR_UNSUPPORTED;
}

__attribute__((noinline)) static mc_status lacks_backend(const char *slot)
{
    return fail(MC_ERROR_UNSUPPORTED, "the adapter has no %s", slot);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DEFINE_MISSING_CALL(name, handle, if_null, parameters, arguments) \
    static mc_status missing_##name parameters \
    { \
        return lacks(handle, "mc_" #name, RESULT_##if_null); \
    }
#define DEFINE_MISSING_BACKEND(name, parameters) \
    static mc_status missing_##name parameters \
    { \
        return lacks_backend(#name); \
    }
MC_SLOTS(DEFINE_MISSING_CALL, DEFINE_MISSING_BACKEND)

static void *missing_heap_address(mc_heap *heap)
{
    lacks(heap, "mc_heap_address", NULL);
    return NULL;
}

#define FILL(name, ...) \
    if (!table->name) table->name = missing_##name;

mc_status table_normalise(const mc_table *offered, mc_table *table)
{
    if (!offered) return fail(MC_ERROR_UNSUPPORTED, "mc_adapter_table gave no table");
    if (offered->version != MC_TABLE_VERSION)
        return fail(MC_ERROR_UNSUPPORTED, "its table has version %u, and the loader needs %d",
                    offered->version, MC_TABLE_VERSION);

    size_t size = offered->size < sizeof *table ? offered->size : sizeof *table;
    *table = (mc_table){0};
    memcpy(table, offered, size - size % sizeof(void *));
    if (!table->name || !table->start || !table->device_name)
        return fail(MC_ERROR_UNSUPPORTED, "its table of %u bytes lacks name, start or device_name",
                    offered->size);

    table->size = sizeof *table;
    FILL(heap_address, )
    MC_SLOTS(FILL, FILL)
    return MC_OK;
}

bool table_describes_devices(const mc_table *table)
{
    return table->device_get != missing_device_get;
}
