#include <inttypes.h>
#include <stdio.h>

#include "common/text.h"
#include "facts.h"

static void print_adapter(const mc_adapter_info *adapter)
{
    fputs("  ", stdout);
    print_foreign(stdout, adapter->name);
    printf(": %s", state_name(adapter->state));
    if (adapter->state == MC_ADAPTER_LOADED)
        printf(", %zu device%s", adapter->device_count, adapter->device_count == 1 ? "" : "s");
    print_line(stdout, "\n    ", adapter->path);
    if (*adapter->reason) print_line(stdout, "    ", adapter->reason);
}

static void print_properties(mc_device *device)
{
    for (const property *each = properties; each->name; each++) {
        uint64_t value;
        if (mc_device_get(device, each->key, &value) != MC_OK || !value) continue;
        printf("    %-20s", each->label);
        if (each->is_size)
            puts(short_size(value).text);
        else
            printf("%" PRIu64 "\n", value);
    }
    char uuid[UUID_TEXT_BYTES];
    if (uuid_text(device, uuid)) printf("    %-20s%s\n", "uuid", uuid);
}

static void print_capabilities(mc_device *device)
{
    puts("    capabilities");
    for (const capability *each = capabilities; each->name; each++) {
        const char *reason = why_not(device, each->key);
        printf("      %-18s", each->name);
        print_line(stdout, reason ? "no: " : "yes", reason ? reason : "");
    }
}

/* Begins with the term that selects the device in MC_ADAPTERS. */
static void print_title(const char *before, mc_device *device)
{
    uint64_t ordinal;
    fputs(before, stdout);
    print_foreign(stdout, mc_device_adapter(device));
    if (mc_device_get(device, MC_DEVICE_ORDINAL, &ordinal) == MC_OK) printf(":%" PRIu64, ordinal);
    print_line(stdout, "  ", mc_device_name(device));
}

void print_text(const facts *self)
{
    printf("mc-runtime %s\n", mc_version());
    if (self->adapter_count) puts("\nAdapters");
    for (size_t i = 0; i < self->adapter_count; i++)
        print_adapter(&self->adapters[i]);

    if (self->device_count) puts("\nDevices, in order of preference");
    for (size_t i = 0; i < self->device_count; i++) {
        print_title("  ", self->devices[i]);
        printf("    %-20s%s\n", "type", type_name(self->devices[i]));
        print_properties(self->devices[i]);
        print_capabilities(self->devices[i]);
    }

    if (self->device_count) print_title("\nDefault device: ", self->devices[0]);
    fflush(stdout);
    if (self->error) print_line(stderr, "mc-info: ", self->error);
}
