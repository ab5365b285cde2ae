/* Linked around an adapter, makes its devices coarse-grained. */
#include "pool/pool.h"

bool __real_kit_pools_add_device(mc_device *device);

bool __wrap_kit_pools_add_device(mc_device *device)
{
    device->description.coarse_grained = true;
    return __real_kit_pools_add_device(device);
}
