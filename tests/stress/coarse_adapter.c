/* Linked around an adapter, makes its devices like OpenCL GPUs: coarse-grained, with no graphs. */
#include "pool/pool.h"

bool __real_kit_pools_add_device(mc_device *device);

static __typeof__(kit_backend.context_supports) really_supports;

static mc_status supports(mc_context *context, mc_capability capability)
{
    return capability == MC_CAN_CAPTURE ? MC_ERROR_UNSUPPORTED
                                        : really_supports(context, capability);
}

bool __wrap_kit_pools_add_device(mc_device *device)
{
    if (!really_supports) really_supports = kit_backend.context_supports;
    kit_backend.context_supports = supports;
    device->description.coarse_grained = true;
    return __real_kit_pools_add_device(device);
}
