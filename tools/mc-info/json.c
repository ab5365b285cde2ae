#include "common/json.h"
#include "facts.h"

static bool add_property(cJSON *object, const char *name, mc_device *device, mc_device_key key)
{
    uint64_t value;
    if (mc_device_get(device, key, &value) == MC_OK) return add_integer(object, name, value);
    return cJSON_AddNullToObject(object, name);
}

static bool describe_adapter(cJSON *object, const mc_adapter_info *adapter)
{
    return add_text(object, "name", adapter->name) && add_text(object, "path", adapter->path) &&
           add_text(object, "state", state_name(adapter->state)) &&
           add_text(object, "reason", adapter->reason) &&
           add_integer(object, "device_count", adapter->device_count);
}

static bool describe_capabilities(cJSON *object, mc_device *device)
{
    cJSON *flags = cJSON_AddObjectToObject(object, "capabilities");
    cJSON *reasons = cJSON_AddObjectToObject(object, "unsupported");
    bool whole = flags && reasons;
    for (const capability *each = capabilities; whole && each->name; each++) {
        const char *reason = why_not(device, each->key);
        whole = cJSON_AddBoolToObject(flags, each->name, !reason) &&
                (!reason || add_text(reasons, each->name, reason));
    }
    return whole;
}

static bool describe_device(cJSON *object, mc_device *device)
{
    char uuid[UUID_TEXT_BYTES];
    bool whole = add_text(object, "name", mc_device_name(device)) &&
                 add_text(object, "adapter", mc_device_adapter(device)) &&
                 add_property(object, "ordinal", device, MC_DEVICE_ORDINAL) &&
                 add_text(object, "type", type_name(device)) &&
                 add_text_or_null(object, "uuid", uuid_text(device, uuid) ? uuid : NULL);
    for (const property *each = properties; whole && each->name; each++)
        whole = add_property(object, each->name, device, each->key);
    return whole && describe_capabilities(object, device);
}

static bool describe(cJSON *root, const facts *self)
{
    if (!add_text(root, "version", mc_version()) || !add_text_or_null(root, "error", self->error))
        return false;
    cJSON *adapters = cJSON_AddArrayToObject(root, "adapters");
    cJSON *devices = cJSON_AddArrayToObject(root, "devices");
    bool whole = adapters && devices;
    for (size_t i = 0; whole && i < self->adapter_count; i++)
        whole = describe_adapter(append_object(adapters), &self->adapters[i]);
    for (size_t i = 0; whole && i < self->device_count; i++)
        whole = describe_device(append_object(devices), self->devices[i]);
    return whole && (self->device_count ? add_integer(root, "default_device", 0)
                                        : cJSON_AddNullToObject(root, "default_device") != NULL);
}

bool print_json(const facts *self)
{
    cJSON *root = cJSON_CreateObject();
    return print_and_delete(root, describe(root, self));
}
