/* The public calls that take no handle, and so start discovery. */
#include "discovery.h"
#include "error.h"
#include "rank.h"
#include "search.h"
#include "table.h"

static void explain_adapter(const adapter *self)
{
    const char *reason = *self->reason ? self->reason : "it has no devices";
    if (self->device_count)
        set_cause("%s\n  %s: MC_ADAPTERS selects none of its devices (it has %zu)", last_cause(),
                  self->name, self->device_count);
    else if (self->state == MC_ADAPTER_REFUSED)
        set_cause("%s\n  %s: %s was refused: %s", last_cause(), self->name, self->path, reason);
    else
        set_cause("%s\n  %s: %s", last_cause(), self->name, reason);
}

static mc_status explain_no_device(const inventory *found)
{
    const selection *asked = &found->selection;
    set_cause("there is no device%s%s", *asked->text ? " for MC_ADAPTERS=" : "", asked->text);
    add_names_to_cause(found->adapters);
    if (!found->adapters)
        set_cause("%s\n  adapters belong in MC_ADAPTER_PATH, or in mc-runtime/ beside the loader",
                  last_cause());
    for (size_t i = 0; i < asked->rule_count; i++) {
        const rule *each = &asked->rules[i];
        if (!each->excludes && is_own_adapter(each->adapter) &&
            !rule_finds_adapter(each, found->adapters))
            set_cause("%s\n  %.*s: it is not installed", last_cause(), SPELL(each->adapter));
    }
    for (const adapter *each = found->adapters; each; each = each->next)
        explain_adapter(each);
    return MC_ERROR_NO_DEVICE;
}

static mc_status get_default(mc_device **device)
{
    if (!device) return fail(MC_ERROR_INVALID_ARGUMENT, "device is NULL");
    *device = NULL;
    const inventory *found;
    TRY(discover(&found));
    if (!found->device_count) return explain_no_device(found);
    *device = found->devices[0];
    return MC_OK;
}

mc_status mc_device_default(mc_device **device)
{
    mc_status status = get_default(device);
    if (status != MC_OK) report("mc_device_default");
    return status;
}

static uint64_t type_of(mc_device *device)
{
    uint64_t type = MC_DEVICE_OTHER;
    if (table_describes_devices(table_of(device)))
        table_of(device)->device_get(device, MC_DEVICE_TYPE, &type);
    return type;
}

static bool are_alike(mc_device *first, mc_device *second)
{
    return table_of(first) == table_of(second) && type_of(first) == type_of(second);
}

static mc_status get_for_rank(int rank, mc_device **device)
{
    TRY(get_default(device));
    *device = NULL;
    if (rank == MC_LOCAL_RANK) TRY(rank_read_local(&rank));
    if (rank < 0) return fail(MC_ERROR_INVALID_ARGUMENT, "a rank is MC_LOCAL_RANK or not negative");

    const inventory *found;
    TRY(discover(&found));
    mc_device *best = found->devices[0];
    size_t alike = 1;
    for (size_t i = 1; i < found->device_count; i++)
        alike += are_alike(best, found->devices[i]);
    size_t chosen = 0;
    for (size_t ahead = (size_t)rank % alike; ahead;)
        ahead -= are_alike(best, found->devices[++chosen]);
    *device = found->devices[chosen];
    return MC_OK;
}

mc_status mc_device_for_rank(int local_rank, mc_device **device)
{
    mc_status status = get_for_rank(local_rank, device);
    if (status != MC_OK) report("mc_device_for_rank(local_rank=%d)", local_rank);
    return status;
}

static mc_status begin_list(const void *array, size_t capacity, size_t *count,
                            const inventory **found)
{
    if (!count) return fail(MC_ERROR_INVALID_ARGUMENT, "count is NULL");
    *count = 0;
    if (!array && capacity) return fail(MC_ERROR_INVALID_ARGUMENT, "the array is NULL");
    return discover(found);
}

mc_status mc_device_list(mc_device **devices, size_t capacity, size_t *count)
{
    const inventory *found;
    mc_status status = begin_list(devices, capacity, count, &found);
    if (status != MC_OK) {
        report("mc_device_list(capacity=%zu)", capacity);
        return status;
    }
    for (size_t i = 0; i < found->device_count && i < capacity; i++)
        devices[i] = found->devices[i];
    *count = found->device_count;
    return MC_OK;
}

mc_status mc_adapter_list(mc_adapter_info *adapters, size_t capacity, size_t *count)
{
    const inventory *found;
    mc_status status = begin_list(adapters, capacity, count, &found);
    if (status != MC_OK) {
        report("mc_adapter_list(capacity=%zu)", capacity);
        return status;
    }
    for (const adapter *each = found->adapters; each; each = each->next, ++*count)
        if (*count < capacity)
            adapters[*count] = (mc_adapter_info){each->name, each->path, each->reason, each->state,
                                                 each->device_count};
    return MC_OK;
}

static bool is_at(mc_device *device, int ordinal)
{
    const mc_table *table = table_of(device);
    bool current = ordinal == MC_CURRENT_DEVICE;
    mc_device_key key = current ? MC_DEVICE_IS_CURRENT : MC_DEVICE_ORDINAL;
    uint64_t value;
    return table_describes_devices(table) && table->device_get(device, key, &value) == MC_OK &&
           value == (current ? 1 : (uint64_t)ordinal);
}

static mc_status find(const char *name, int ordinal, mc_device **device)
{
    if (!device) return fail(MC_ERROR_INVALID_ARGUMENT, "device is NULL");
    *device = NULL;
    if (!name) return fail(MC_ERROR_INVALID_ARGUMENT, "adapter is NULL");
    if (ordinal < MC_CURRENT_DEVICE)
        return fail(MC_ERROR_INVALID_ARGUMENT, "an ordinal is MC_CURRENT_DEVICE or not negative");

    const inventory *found;
    TRY(discover(&found));
    size_t candidates = 0;
    for (size_t i = 0; i < found->device_count; i++) {
        if (!same_name(table_of(found->devices[i])->name, name)) continue;
        candidates++;
        if (is_at(found->devices[i], ordinal)) {
            *device = found->devices[i];
            return MC_OK;
        }
    }

    if (candidates)
        return fail(MC_ERROR_NO_DEVICE, "none of the adapter's selected devices (it has %zu) %s",
                    candidates, ordinal < 0 ? "is current on this thread" : "has that ordinal");
    set_cause("that adapter has no selected device");
    add_names_to_cause(found->adapters);
    for (const adapter *each = found->adapters; each; each = each->next)
        if (same_name(each->name, name)) explain_adapter(each);
    return MC_ERROR_NO_DEVICE;
}

mc_status mc_device_find(const char *adapter_name, int ordinal, mc_device **device)
{
    mc_status status = find(adapter_name, ordinal, device);
    if (status != MC_OK)
        report("mc_device_find(adapter=%s, ordinal=%d)", adapter_name ? adapter_name : "NULL",
               ordinal);
    return status;
}
