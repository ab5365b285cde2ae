/* cJSON's calls accept a NULL parent and then fail, so each function here needs one check only. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cjson/cJSON.h>

#include "facts.h"
#include "unicode.h"

/* cJSON escapes what it must, but passes on bytes that are no UTF-8. */
static bool add_text(cJSON *object, const char *name, const char *bytes)
{
    char *text = malloc(strlen(bytes) * strlen(REPLACEMENT_CHARACTER) + 1);
    if (!text) return false;
    char *end = text;
    while (*bytes) {
        uint32_t code;
        int length = read_character(bytes, &code);
        end = length ? mempcpy(end, bytes, (size_t)length) : stpcpy(end, REPLACEMENT_CHARACTER);
        bytes += length ? length : 1;
    }
    *end = '\0';
    bool added = cJSON_AddStringToObject(object, name, text);
    free(text);
    return added;
}

static bool add_text_or_null(cJSON *object, const char *name, const char *bytes)
{
    return bytes ? add_text(object, name, bytes) : cJSON_AddNullToObject(object, name) != NULL;
}

/* As digits, because cJSON's numbers are doubles. */
static bool add_integer(cJSON *object, const char *name, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return cJSON_AddRawToObject(object, name, digits);
}

static bool add_property(cJSON *object, const char *name, mc_device *device, mc_device_key key)
{
    uint64_t value;
    if (mc_device_get(device, key, &value) == MC_OK) return add_integer(object, name, value);
    return cJSON_AddNullToObject(object, name);
}

static cJSON *append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    return cJSON_AddItemToArray(array, object) ? object : NULL;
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
    char *text = describe(root, self) ? cJSON_Print(root) : NULL;
    bool printed = text != NULL;
    if (printed) puts(text);
    cJSON_free(text);
    cJSON_Delete(root);
    return printed;
}
