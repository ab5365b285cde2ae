#include "torch_streams.h"

#include <pthread.h>

#include "torch_c10.h"

#define BUCKETS 61

#define PER_THREAD_STREAM ((void *)2)

/* The lists only grow, under the lock. Storing a head releases its entry to readers, who take no
 * lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const torch_device *_Atomic devices;
static torch_stream *_Atomic streams[BUCKETS];

const torch_device *torch_devices(void)
{
    return devices;
}

static const torch_device *find_device(int ordinal)
{
    const torch_device *each = devices;
    while (each && each->ordinal != ordinal)
        each = each->next;
    return each;
}

/* PyTorch's own way to enable peers does not cover mapped memory. Only devices that it uses become
 * peers, since each costs a context; hardware that cannot be is no error. */
static void introduce(mc_device *device)
{
    for (const torch_device *other = devices; other; other = other->next) {
        mc_device_enable_peer(device, other->device);
        mc_device_enable_peer(other->device, device);
    }
}

static mc_status add_device(int ordinal, const torch_device **device)
{
    if ((*device = find_device(ordinal))) return MC_OK;
    torch_device found = {.next = devices, .ordinal = ordinal};
    TRY(mc_device_find("cuda", ordinal, &found.device));
    TRY(mc_pool_default(found.device, MC_MEMORY_DEVICE, &found.pool));
    torch_device *entry = malloc(sizeof *entry);
    if (!entry) return MC_ERROR_OUT_OF_MEMORY;
    introduce(found.device);
    *entry = found;
    devices = *device = entry;
    return MC_OK;
}

mc_status torch_device_at(int ordinal, const torch_device **device)
{
    return (*device = find_device(ordinal)) ? MC_OK : LOCKED(&lock, add_device(ordinal, device));
}

static torch_stream *_Atomic *bucket_of(void *handle)
{
    return &streams[(uintptr_t)handle % BUCKETS];
}

static torch_stream *find_stream(int ordinal, void *handle)
{
    torch_stream *each = *bucket_of(handle);
    while (each && (each->handle != handle || each->device->ordinal != ordinal))
        each = each->next;
    return each;
}

static mc_status make_lasting(torch_stream *self)
{
    mc_queue *queue = self->lasting;
    if (!queue) TRY(mc_queue_wrap(self->device->device, self->handle, &queue));
    self->lasting = queue;
    return MC_OK;
}

static mc_status add_stream(int ordinal, void *handle, torch_stream **stream)
{
    if ((*stream = find_stream(ordinal, handle))) return MC_OK;
    torch_stream found = {.next = *bucket_of(handle), .handle = handle};
    TRY(add_device(ordinal, &found.device));
    if (!handle) TRY(make_lasting(&found));
    if (!(*stream = malloc(sizeof found))) {
        mc_queue_destroy(found.lasting);
        return MC_ERROR_OUT_OF_MEMORY;
    }
    **stream = found;
    *bucket_of(handle) = *stream;
    return MC_OK;
}

mc_status torch_stream_at(int ordinal, void *handle, torch_stream **stream)
{
    *stream = find_stream(ordinal, handle);
    return *stream ? MC_OK : LOCKED(&lock, add_stream(ordinal, handle, stream));
}

void *torch_for_any_thread(void *handle)
{
    return handle == PER_THREAD_STREAM ? NULL : handle;
}

mc_status torch_stream_meet(int ordinal, void *handle, torch_stream **stream)
{
    TRY(torch_stream_at(ordinal, handle, stream));
    if ((*stream)->lasting || !torch_owns_current(ordinal, handle)) return MC_OK;
    return LOCKED(&lock, make_lasting(*stream));
}

mc_status torch_stream_enter(torch_stream *self, mc_queue **queue)
{
    *queue = self->lasting;
    return *queue ? MC_OK : mc_queue_enter(self->device->device, self->handle, queue);
}

void torch_stream_leave(torch_stream *self, mc_queue *queue)
{
    if (queue != self->lasting) mc_queue_leave(queue);
}
