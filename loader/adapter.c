#include "adapter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"
#include "log.h"
#include "table.h"

static adapter *starting; /* whose `start` is running */

static mc_status add_device(mc_device *device)
{
    if (!starting) return fail(MC_ERROR_INVALID_ARGUMENT, "devices are added during start only");
    if (!device || table_of(device) != &starting->table)
        return fail(MC_ERROR_UNSUPPORTED, "a device does not begin with the loader's table");

    size_t index = starting->device_count;
    found_device *devices = reallocarray(starting->devices, index + 1, sizeof *devices);
    if (!devices) return fail_host_memory();
    devices[index] = (found_device){device, MC_DEVICE_OTHER, index};
    starting->devices = devices;
    starting->device_count++;
    return MC_OK;
}

static void add_reason_from(adapter *self, const char *format, va_list values)
{
    size_t length = strlen(self->reason);
    if (length && length + 1 < sizeof self->reason) self->reason[length++] = '\n';
    vsnprintf(self->reason + length, sizeof self->reason - length, format, values);
}

PRINTF(2) static void add_reason(adapter *self, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_reason_from(self, format, values);
    va_end(values);
}

static void note(const char *format, va_list values)
{
    if (starting) add_reason_from(starting, format, values);
}

static mc_status read_table(adapter *self, const adapter *all)
{
    for (const adapter *other = all; other; other = other->next)
        if (other != self && other->library == self->library)
            return fail(MC_ERROR_UNSUPPORTED, "it is the same library as %s", other->path);

    const mc_table *(*get_table)(void) = dlsym(self->library, "mc_adapter_table");
    if (!get_table) return fail(MC_ERROR_UNSUPPORTED, "it does not export mc_adapter_table");
    return table_normalise(get_table(), &self->table);
}

static mc_status start(adapter *self)
{
    self->services = (mc_loader_services){
        .size = sizeof self->services,
        .table = &self->table,
        .cause = set_cause_from,
        .last_cause = last_cause,
        .report = report_from,
        .log = log_line_from,
        .add_device = add_device,
        .note = note,
    };
    self->device_count = 0;
    *self->reason = '\0';
    set_cause("it gave no cause");
    starting = self;
    mc_status status = self->table.start(&self->services);
    starting = NULL;
    return status == MC_OK ? MC_OK : fail(status, "it failed to start: %s", last_cause());
}

static void describe_devices(adapter *self)
{
    if (!table_describes_devices(&self->table)) return;
    for (size_t i = 0; i < self->device_count; i++) {
        found_device *device = &self->devices[i];
        self->table.device_get(device->handle, MC_DEVICE_TYPE, &device->type);
        self->table.device_get(device->handle, MC_DEVICE_ORDINAL, &device->ordinal);
    }
}

static void settle(adapter *self, mc_adapter_state state)
{
    static const char *const states[] = {"loaded", "deselected", "refused"};
    self->state = state;
    atomic_store_explicit(&self->settled, true, memory_order_release);
    log_line(state == MC_ADAPTER_REFUSED ? MC_LOG_ERROR : MC_LOG_INFO, "%s is %s%s%s", self->path,
             states[state], *self->reason ? ": " : "", self->reason);
}

void adapter_dismiss(adapter *self, mc_adapter_state state, const char *reason)
{
    self->device_count = 0;
    add_reason(self, "%s", reason);
    settle(self, state);
}

mc_status adapter_load(adapter *self, const adapter *all)
{
    log_line(MC_LOG_DEBUG, "opening %s", self->path);
    mc_status status = library_open(self->path, &self->library);

    /* A library stays open even when refused: its constructors have run. */
    if (status == MC_OK) status = read_table(self, all);
    if (status == MC_OK) status = start(self);
    if (status == MC_ERROR_OUT_OF_MEMORY || status == MC_ERROR_INVALID_ARGUMENT)
        return fail(status, "%s: %s", self->name, last_cause());
    if (status == MC_OK) {
        describe_devices(self);
        settle(self, MC_ADAPTER_LOADED);
    } else {
        adapter_dismiss(self, MC_ADAPTER_REFUSED, last_cause());
    }
    return MC_OK;
}
