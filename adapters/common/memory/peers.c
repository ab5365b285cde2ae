#include "memory/peers.h"

#include <stdlib.h>

#include "lock.h"

typedef struct peering {
    mc_device *user;
    mc_device *owner;
    const struct peering *next;
} peering;

/* A store, under kit_lock, publishes a new head. Entries never change or leave. */
static _Atomic(const peering *) peerings;

static mc_status enable_peer(mc_device *device, mc_device *peer)
{
    KIT_REQUIRE(peer);
    if (peer == device) return MC_OK;
    if (!kit_owns(peer))
        return kit_fail(MC_ERROR_UNSUPPORTED, "the devices belong to different adapters");
    for (const peering *known = peerings; known; known = known->next)
        if (known->user == device && known->owner == peer) return MC_OK;

    peering *added = malloc(sizeof *added);
    if (!added) return kit_fail_host_memory();
    mc_status status = kit_backend.context_enable_peer(device->context, peer->context);
    if (status != MC_OK) {
        free(added);
        return status;
    }
    kit_lock();
    *added = (peering){device, peer, peerings};
    peerings = added;
    kit_unlock();
    return MC_OK;
}

mc_status kit_device_enable_peer(mc_device *device, mc_device *peer)
{
    return kit_finish(enable_peer(device, peer), "mc_device_enable_peer");
}

mc_status kit_wait_for_memory_users(mc_device *device)
{
    for (const peering *known = peerings; known; known = known->next)
        if (known->owner == device) KIT_TRY(kit_device_drain(known->user));
    return kit_device_drain(device);
}
