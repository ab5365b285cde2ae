/* An adapter that tests copy to libmc_adapter_<name>.so.0 and steer through FAKE_<name>, a list of
 * these words:
 *     devices=gcx-   a GPU, a CPU, another kind, and an ordinal whose device cannot be used
 *     crash          aborts when it is opened
 *     no_table, no_start, version_2, tiny, short, long        what its table is like
 *     fail, slow, forks, calls_back, wrong_device             what its start does
 *     bad_setting    its start refuses a setting until FAKE_CORRECTED is set
 *     blocks         its start writes a byte to FAKE_SOCKET, then waits for one
 * FAKE_TEXT, if set, is its note and its devices' name. */
#include "fake_adapter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct mc_device {
    const mc_table *table;
    mc_device_type type;
    uint32_t ordinal;
    char name[128];
};

MC_API int fake_starts;
int fake_starts;

static const mc_loader_services *loader;
static mc_device devices[16];
static char name[64];
static const char *settings;

static bool has(const char *setting)
{
    return strstr(settings, setting) != NULL;
}

__attribute__((constructor)) static void read_settings(void)
{
    Dl_info self;
    char variable[sizeof "FAKE_" + sizeof name];
    dladdr(name, &self);
    sscanf(strrchr(self.dli_fname, '/'), "/libmc_adapter_%63[^.]", name);
    snprintf(variable, sizeof variable, "FAKE_%s", name);
    settings = getenv(variable);
    if (!settings) settings = "devices=c";
    if (has("crash")) abort();
}

static void call(void (*service)(const char *, va_list), const char *format, ...)
{
    va_list values;
    va_start(values, format);
    service(format, values);
    va_end(values);
}

static mc_status add_devices(const char *kinds)
{
    const char *text = getenv("FAKE_TEXT");
    if (text) call(loader->note, "%s", text);
    for (uint32_t i = 0; kinds[i] && kinds[i] != ' '; i++) {
        if (kinds[i] == '-') {
            call(loader->note, "device %u is unusable", i);
            continue;
        }
        mc_device *device = &devices[i];
        *device = (mc_device){.table = has("wrong_device") ? NULL : loader->table, .ordinal = i};
        device->type = kinds[i] == 'c' ? MC_DEVICE_CPU : MC_DEVICE_OTHER;
        if (kinds[i] == 'g') device->type = MC_DEVICE_GPU;
        snprintf(device->name, sizeof device->name, "%s:%u", name, i);
        if (text) snprintf(device->name, sizeof device->name, "%s", text);
        mc_status status = loader->add_device(device);
        if (status != MC_OK) return status;
    }
    return MC_OK;
}

static bool misbehave(void)
{
    mc_device *device;
    char byte = 0;
    if (has("forks")) {
        if (fork() == 0) _exit(0);
        wait(NULL);
    }
    if (has("calls_back") && mc_device_default(&device) != MC_OK)
        call(loader->note, "%s", mc_last_error());
    const char *socket_number = getenv("FAKE_SOCKET");
    if (!has("blocks") || !socket_number) return !has("fail");
    int socket = (int)strtol(socket_number, NULL, 10);
    return write(socket, &byte, 1) == 1 && read(socket, &byte, 1) == 1;
}

static mc_status start(const mc_loader_services *services)
{
    loader = services;
    fake_starts++;
    const char *kinds = strstr(settings, "devices=");
    mc_status status = add_devices(kinds ? kinds + strlen("devices=") : "");
    if (has("bad_setting") && !getenv("FAKE_CORRECTED")) {
        call(loader->cause, "FAKE_SPEED is no number");
        return MC_ERROR_INVALID_ARGUMENT;
    }
    bool survived = status != MC_OK || misbehave();
    if (has("slow")) usleep(50000);
    if (survived) return status;
    call(loader->cause, "the driver is on fire");
    return MC_ERROR_DEVICE;
}

static const char *device_name(const mc_device *device)
{
    return device->name;
}

static mc_status device_get(mc_device *device, mc_device_key key, uint64_t *value)
{
    const uint64_t values[] = {[MC_DEVICE_TYPE] = device->type,
                               [MC_DEVICE_ORDINAL] = device->ordinal,
                               [MC_DEVICE_TOTAL_BYTES] = FAKE_TOTAL_BYTES,
                               [MC_DEVICE_IS_CURRENT] = device->ordinal == FAKE_CURRENT_ORDINAL};
    *value = values[key];
    return MC_OK;
}

static mc_status device_supports(mc_device *device, mc_capability capability)
{
    (void)device;
    if (capability == MC_CAN_BUILD) return MC_OK;
    call(loader->cause, "it is a fake");
    call(loader->report, "mc_device_supports(capability=%d)", capability);
    return MC_ERROR_UNSUPPORTED;
}

/* Fails with the source as its compiler's log. */
static mc_status program_build(mc_device *device, const char *source, const char *options,
                               mc_program **program)
{
    (void)device;
    *program = NULL;
    call(loader->cause, "%s", source);
    call(loader->cause, "the compiler said: %s", loader->last_cause());
    call(loader->report, "mc_program_build(options=%s)", options);
    return MC_ERROR_BUILD;
}

/* Has more arguments than fit in registers. Succeeds if those after the queue are 2 to 7. */
static mc_status fill_2d(mc_queue *queue, void *to, size_t pitch, const void *pattern,
                         size_t pattern_size, size_t width, size_t height)
{
    bool intact = queue && (uintptr_t)to == 2 && pitch == 3 && (uintptr_t)pattern == 4 &&
                  pattern_size == 5 && width == 6 && height == 7;
    return intact ? MC_OK : MC_ERROR_DEVICE;
}

const mc_table *mc_adapter_table(void)
{
    static struct {
        mc_table table;
        void *future_slots[8];
    } offer;
    offer.table = (mc_table){.size = sizeof(mc_table),
                             .version = has("version_2") ? 2 : MC_TABLE_VERSION,
                             .name = name,
                             .start = has("no_start") ? NULL : start,
                             .device_name = device_name,
                             .device_get = device_get,
                             .device_supports = device_supports,
                             .program_build = program_build,
                             .fill_2d = fill_2d};
    memset(offer.future_slots, 0xFF, sizeof offer.future_slots);
    if (has("long")) offer.table.size = sizeof offer;
    if (has("short")) offer.table.size = offsetof(mc_table, device_supports) + 3;
    if (has("tiny")) offer.table.size = offsetof(mc_table, device_name);
    return has("no_table") ? NULL : &offer.table;
}
