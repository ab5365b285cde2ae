#include "device.h"

#include <pthread.h>
#include <stdlib.h>

#include "lock.h"
#include "numbers.h"
#include "pool/pool.h"

static mc_device *devices; /* under kit_lock */

static mc_device *create(mc_context *context, const mc_device_description *description)
{
    mc_device *device = calloc(1, sizeof *device);
    if (!device) return NULL;
    device->table = kit_loader->table;
    device->context = context;
    device->description = *description;
    if (!kit_pools_add_device(device)) {
        free(device);
        return NULL;
    }
    device->next = devices;
    return devices = device;
}

mc_status kit_device_over(mc_context *context, const mc_device_description *description,
                          mc_device **device)
{
    kit_lock();
    mc_device *found = devices;
    while (found && found->context != context)
        found = found->next;
    if (!found) found = create(context, description);
    kit_unlock();
    *device = found;
    return found ? MC_OK : kit_fail_host_memory();
}

/* The kit divides by these, or would refuse every request. */
#define REQUIRE_FACT(fact) \
    if (description->fact == 0) \
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "a device's description has no " #fact)

static mc_status add_device(mc_context *context, const mc_device_description *description)
{
    REQUIRE_FACT(compute_units);
    REQUIRE_FACT(max_allocation_bytes);
    mc_device *device;
    KIT_TRY(kit_device_over(context, description, &device));
    return kit_loader->add_device(device);
}

static void note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    kit_loader->note(format, values);
    va_end(values);
}

/* The threads that were waiting on queues do not exist in a forked child. */
static void forget_waiters(void)
{
    for (mc_device *device = devices; device; device = device->next)
        for (mc_queue *queue = LIST_FIRST(&device->queues); queue; queue = LIST_NEXT(queue, link))
            queue->waiters = 0;
}

/* The devices' handles lead to the first loader's table, and so does kit_set_cause. */
static mc_status refuse_second_loader(const mc_loader_services *loader, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    loader->cause(format, values);
    va_end(values);
    return MC_ERROR_UNSUPPORTED;
}

/* After a failure it may be called again, so each step but the last can be repeated. */
mc_status kit_start(const mc_loader_services *loader)
{
    static const mc_discovery discovery = {add_device, note};
    if (kit_loader && kit_loader != loader)
        return refuse_second_loader(loader,
                                    "another copy of the loader in this process has started it");
    kit_loader = loader;
    KIT_TRY(kit_require_slots());
    if (pthread_atfork(NULL, NULL, forget_waiters) != 0) return kit_fail_host_memory();
    KIT_TRY(kit_pools_start());
    KIT_TRY(kit_backend.discover(&discovery));
    return kit_pools_guard_fork();
}

const mc_device_description *kit_device_exact(const mc_device *device)
{
    return device->description.refine ? device->description.refine() : &device->description;
}

const char *kit_device_name(const mc_device *device)
{
    return kit_device_exact(device)->name;
}

static uint64_t is_current(mc_device *device)
{
    bool current = false;
    return kit_backend.context_is_current(device->context, &current) == MC_OK && current;
}

static mc_status get(mc_device *device, mc_device_key key, uint64_t *value)
{
    KIT_REQUIRE(value);
    /* The loader asks for these two at start-up. */
    bool always_exact = key == MC_DEVICE_TYPE || key == MC_DEVICE_ORDINAL;
    const mc_device_description *description =
        always_exact ? &device->description : kit_device_exact(device);
    const uint64_t fixed[] = {
        [MC_DEVICE_TYPE] = description->type,
        [MC_DEVICE_ORDINAL] = description->ordinal,
        [MC_DEVICE_COMPUTE_UNITS] = description->compute_units,
        [MC_DEVICE_WARP_SIZE] = description->warp_size,
        [MC_DEVICE_MAX_GROUP_SIZE] = description->max_group_size,
        [MC_DEVICE_MAX_ALLOCATION_BYTES] = description->max_allocation_bytes,
        [MC_DEVICE_PAGE_BYTES] = description->page_bytes,
        [MC_DEVICE_TOTAL_BYTES] = description->total_bytes,
    };
    if (key == MC_DEVICE_FREE_BYTES) return kit_backend.context_free_bytes(device->context, value);
    if (key == MC_DEVICE_IS_CURRENT)
        *value = is_current(device);
    else if (key == MC_DEVICE_IS_HOST)
        *value = description->host_memory;
    else if ((size_t)key < KIT_COUNT(fixed))
        *value = fixed[key];
    else
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such key");
    return MC_OK;
}

mc_status kit_device_get(mc_device *device, mc_device_key key, uint64_t *value)
{
    return kit_finish(get(device, key, value), "mc_device_get(key=%d)", key);
}

mc_status kit_device_supports(mc_device *device, mc_capability capability)
{
    mc_status status = (unsigned)capability <= MC_CAN_PLACE
                           ? kit_backend.context_supports(device->context, capability)
                           : kit_fail(MC_ERROR_UNSUPPORTED, "the adapter knows no such capability");
    return kit_finish(status, "mc_device_supports(capability=%d)", capability);
}

mc_status kit_service_stream(mc_device *device, mc_stream **stream)
{
    kit_lock();
    *stream = device->service_stream;
    kit_unlock();
    if (*stream) return MC_OK;

    mc_stream *created;
    KIT_TRY(kit_backend.stream_create(device->context, &created));
    kit_lock();
    if (!device->service_stream) device->service_stream = created;
    *stream = device->service_stream;
    kit_unlock();
    if (*stream != created) kit_backend.stream_destroy(created);
    return MC_OK;
}

typedef enum { TO_READ, TO_RELEASE, TO_RECLAIM } wait_purpose;

/* A capture, of this queue's stream or of one that it synchronises with, leaves only a part of its
 * work that can be waited for. That part would free none of the pools' blocks. */
static mc_status wait_for_one(mc_queue *queue, wait_purpose purpose, bool *in_part)
{
    *in_part = kit_queue_capture_id(queue);
    if (!*in_part) {
        mc_status status = purpose == TO_READ ? timeline_wait(queue) : timeline_drain(queue);
        *in_part = status == MC_ERROR_INVALID_ARGUMENT && queue->capturable;
        if (!*in_part) return status;
    }
    if (purpose == TO_RECLAIM) return MC_OK;
    mc_status status = KIT_INSIST(kit_backend.stream_sync_uncaptured(queue->stream));
    return purpose == TO_RELEASE && status == MC_ERROR_DEVICE ? MC_OK : status;
}

static mc_status wait_for_each(mc_device *device, wait_purpose purpose)
{
    mc_status status = MC_OK;
    kit_lock();
    for (mc_queue *queue = LIST_FIRST(&device->queues); queue; queue = LIST_NEXT(queue, link)) {
        if (purpose == TO_RECLAIM && !timeline_is_behind(queue)) continue;
        queue->waiters++;
        kit_unlock();
        bool in_part;
        mc_status waited = wait_for_one(queue, purpose, &in_part);
        if (waited != MC_OK) status = waited;
        kit_lock();
        if (in_part) queue->last_partial_wait = ++device->partial_waits;
        if (--queue->waiters == 0) kit_wake();
    }
    kit_unlock();
    return status;
}

mc_status kit_device_wait(mc_device *device)
{
    mc_status status = wait_for_each(device, TO_READ);
    if (status != MC_OK) kit_device_drain(device); /* the caller may free regardless */
    return status;
}

mc_status kit_device_drain(mc_device *device)
{
    return wait_for_each(device, TO_RELEASE);
}

mc_status kit_device_drain_frees(mc_device *device)
{
    return wait_for_each(device, TO_RECLAIM);
}
