#include "facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Free bytes are left out: asking for them would create a context on every GPU. */
const property properties[] = {
    {MC_DEVICE_COMPUTE_UNITS, "compute_units", "compute units", false},
    {MC_DEVICE_WARP_SIZE, "warp_size", "warp size", false},
    {MC_DEVICE_MAX_GROUP_SIZE, "max_group_size", "largest group", false},
    {MC_DEVICE_TOTAL_BYTES, "total_bytes", "memory", true},
    {MC_DEVICE_MAX_ALLOCATION_BYTES, "max_allocation_bytes", "largest allocation", true},
    {MC_DEVICE_PAGE_BYTES, "page_bytes", "mapped page", true},
    {0},
};

const capability capabilities[] = {
    {MC_CAN_BUILD, "build"},
    {MC_CAN_HOST_MEMORY, "host_memory"},
    {MC_CAN_SHARED_MEMORY, "shared_memory"},
    {MC_CAN_REPORT_FREE_BYTES, "report_free_bytes"},
    {MC_CAN_MAP_PAGES, "map_pages"},
    {MC_CAN_SHARE, "share"},
    {MC_CAN_WRAP, "wrap"},
    {MC_CAN_CAPTURE, "capture"},
    {MC_CAN_ADVISE, "advise"},
    {MC_CAN_PLACE, "place"},
    {0},
};

/* No device means no later call that could fail, so mc_last_error() stays valid. */
static const char *list(facts *self)
{
    size_t adapter_count, device_count;
    if (mc_adapter_list(NULL, 0, &adapter_count) != MC_OK ||
        mc_device_list(NULL, 0, &device_count) != MC_OK)
        return mc_last_error();

    self->adapters = calloc(adapter_count + 1, sizeof(mc_adapter_info));
    self->devices = calloc(device_count + 1, sizeof(mc_device *));
    if (!self->adapters || !self->devices) return "the host is out of memory";

    mc_device *device;
    if (mc_adapter_list(self->adapters, adapter_count, &self->adapter_count) != MC_OK ||
        mc_device_list(self->devices, device_count, &self->device_count) != MC_OK ||
        mc_device_default(&device) != MC_OK)
        return mc_last_error();
    return NULL;
}

void facts_gather(facts *self)
{
    *self = (facts){0};
    self->error = list(self);
}

void facts_release(facts *self)
{
    free(self->adapters);
    free(self->devices);
}

const char *state_name(mc_adapter_state state)
{
    if (state == MC_ADAPTER_LOADED) return "loaded";
    return state == MC_ADAPTER_DESELECTED ? "deselected" : "refused";
}

const char *type_name(mc_device *device)
{
    uint64_t type = MC_DEVICE_OTHER;
    mc_device_get(device, MC_DEVICE_TYPE, &type);
    if (type == MC_DEVICE_CPU) return "cpu";
    return type == MC_DEVICE_GPU ? "gpu" : "other";
}

const char *why_not(mc_device *device, mc_capability key)
{
    if (mc_device_supports(device, key) == MC_OK) return NULL;
    const char *end_of_call = strstr(mc_last_error(), ": ");
    return end_of_call ? end_of_call + 2 : mc_last_error();
}

bool uuid_text(mc_device *device, char text[UUID_TEXT_BYTES])
{
    uint8_t uuid[16];
    if (mc_device_uuid(device, uuid) != MC_OK) return false;
    for (size_t i = 0; i < sizeof uuid; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid[i]);
    return true;
}
