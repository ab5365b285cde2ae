/* The public calls that an adapter answers. Each compiles to one comparison and a jump through the
 * handle's table: keep them free of anything that needs a stack frame. */
#include "layers/entries.h"
#include "layers/layers.h"
#include "table.h"

static inline bool goes_straight(const void *handle)
{
    uintptr_t gate = atomic_load_explicit(&layers_gate, memory_order_relaxed);
    return __builtin_expect((uintptr_t)handle > gate, 1);
}

#define DEFINE_TRAMPOLINE(name, handle, if_null, parameters, arguments) \
    IF_PUBLIC_##if_null(MC_API mc_status mc_##name parameters { \
        if (goes_straight(handle)) return table_of(handle)->name arguments; \
        return enter_##name arguments; \
    })
MC_SLOTS(DEFINE_TRAMPOLINE, SKIP)

void *mc_heap_address(mc_heap *heap)
{
    if (!goes_straight(heap)) heap = enter_with_heap("mc_heap_address", heap);
    return heap ? table_of(heap)->heap_address(heap) : NULL;
}

const char *mc_device_name(const mc_device *device)
{
    if (!goes_straight(device)) device = enter_with_device("mc_device_name", device);
    return device ? table_of(device)->device_name(device) : "";
}

const char *mc_device_adapter(const mc_device *device)
{
    if (!goes_straight(device)) device = enter_with_device("mc_device_adapter", device);
    return device ? table_of(device)->name : "";
}
