/* The CUDA adapter's table: every back-end slot, and the kit for the rest. */
#include "kit.h"
#include "slots.h"

#define FILL_SLOT(name, parameters) .name = cuda_##name,

const mc_table *mc_adapter_table(void)
{
    static const mc_table adapter = {.name = "cuda", MC_SLOTS(CUDA_SKIP_CALL, FILL_SLOT)};
    return kit_complete(&adapter);
}
