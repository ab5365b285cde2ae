/* Devices as other code knows them. */
#include <string.h>

#include "device.h"

static mc_status get_uuid(mc_device *device, uint8_t *uuid)
{
    static const uint8_t none[sizeof device->description.uuid];
    KIT_REQUIRE(uuid);
    if (memcmp(device->description.uuid, none, sizeof none) == 0)
        return kit_fail(MC_ERROR_UNSUPPORTED, "the driver reports no UUID");
    memcpy(uuid, device->description.uuid, sizeof none);
    return MC_OK;
}

mc_status kit_device_uuid(mc_device *device, uint8_t uuid[16])
{
    return kit_finish(get_uuid(device, uuid), "mc_device_uuid");
}

static mc_status wrap(mc_device *device, void *native_context, mc_device **wrapped)
{
    KIT_REQUIRE(wrapped);
    *wrapped = NULL;
    KIT_REQUIRE(native_context);
    mc_context *context;
    KIT_TRY(kit_backend.context_wrap(device->context, native_context, &context));
    return kit_device_over(context, &device->description, wrapped);
}

mc_status kit_device_wrap(mc_device *device, void *native_context, mc_device **wrapped)
{
    return kit_finish(wrap(device, native_context, wrapped), "mc_device_wrap(%p)", native_context);
}

mc_status kit_device_native(mc_device *device, void **native_context, void **native_device)
{
    void *context = NULL;
    void *hardware = NULL;
    mc_status status = kit_backend.context_native(device->context, &context, &hardware);
    if (native_context) *native_context = context;
    if (native_device) *native_device = hardware;
    return kit_finish(status, "mc_device_native");
}
