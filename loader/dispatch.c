/* The public calls that an adapter answers. Each compiles to a test for NULL and a jump through the
 * handle's table: keep them free of anything that needs a stack frame. */
#include "error.h"
#include "table.h"

__attribute__((cold, noinline)) static mc_status refuse_null(const char *call, const char *handle)
{
    set_cause("%s is NULL", handle);
    report("%s", call);
    return MC_ERROR_INVALID_ARGUMENT;
}

#define ACCEPTS_MC_REFUSE false
#define ACCEPTS_MC_ACCEPT true
#define ACCEPTS_MC_CLEAR(result) false

#define DEFINE_TRAMPOLINE(name, handle, if_null, parameters, arguments) \
    MC_API mc_status mc_##name parameters \
    { \
        if (__builtin_expect((handle) != NULL, 1)) return table_of(handle)->name arguments; \
        CLEAR_##if_null return ACCEPTS_##if_null ? MC_OK : refuse_null("mc_" #name, #handle); \
    }
#define SKIP(...)
MC_SLOTS(DEFINE_TRAMPOLINE, SKIP)

void *mc_heap_address(mc_heap *heap)
{
    return heap ? table_of(heap)->heap_address(heap) : NULL;
}

const char *mc_device_name(const mc_device *device)
{
    return device ? table_of(device)->device_name(device) : "";
}

const char *mc_device_adapter(const mc_device *device)
{
    return device ? table_of(device)->name : "";
}
