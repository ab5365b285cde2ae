#include "torch_streams.h"

#include <pthread.h>
#include <stdatomic.h>

#define BUCKETS 61

typedef struct stream_entry {
    const struct stream_entry *next;
    int ordinal;
    void *stream;
    mc_queue *queue;
} stream_entry;

/* The lists only grow, under the lock. Storing a head releases its entry to readers, who take no
 * lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const torch_device *_Atomic devices;
static const stream_entry *_Atomic streams[BUCKETS];

#define LOCKED(call) \
    ({ \
        pthread_mutex_lock(&lock); \
        mc_status result_ = (call); \
        pthread_mutex_unlock(&lock); \
        result_; \
    })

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
    return (*device = find_device(ordinal)) ? MC_OK : LOCKED(add_device(ordinal, device));
}

static size_t bucket_of(void *stream)
{
    return (uintptr_t)stream % BUCKETS;
}

static mc_queue *find_queue(int ordinal, void *stream)
{
    for (const stream_entry *each = streams[bucket_of(stream)]; each; each = each->next)
        if (each->stream == stream && each->ordinal == ordinal) return each->queue;
    return NULL;
}

static mc_status add_queue(int ordinal, void *stream, mc_queue **queue)
{
    if ((*queue = find_queue(ordinal, stream))) return MC_OK;
    const torch_device *device;
    TRY(add_device(ordinal, &device));
    TRY(mc_queue_wrap(device->device, stream, queue));
    stream_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        mc_queue_destroy(*queue);
        return MC_ERROR_OUT_OF_MEMORY;
    }
    *entry = (stream_entry){streams[bucket_of(stream)], ordinal, stream, *queue};
    streams[bucket_of(stream)] = entry;
    return MC_OK;
}

mc_status torch_queue(int ordinal, void *stream, mc_queue **queue)
{
    return (*queue = find_queue(ordinal, stream)) ? MC_OK
                                                  : LOCKED(add_queue(ordinal, stream, queue));
}
