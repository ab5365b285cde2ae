/* The devices and streams that PyTorch has named in its hooks. Nothing here needs the GIL.
 *
 * PyTorch never destroys a stream of its own, so each gets a queue for good. Any other may be gone
 * by the time its tensors are dropped, and is visited only when PyTorch's allocator would use it.
 */
#ifndef BINDING_TORCH_STREAMS_H
#define BINDING_TORCH_STREAMS_H

#include "binding.h"

#define LOCKED(lock, call) \
    ({ \
        pthread_mutex_lock(lock); \
        __auto_type result_ = (call); \
        pthread_mutex_unlock(lock); \
        result_; \
    })

typedef struct torch_device {
    const struct torch_device *next;
    int ordinal;
    mc_device *device;
    mc_pool *pool;
} torch_device;

/* A handle on a device. It lives as long as the process. */
typedef struct torch_stream {
    struct torch_stream *next;
    const torch_device *device;
    void *handle;
    mc_queue *_Atomic lasting; /* set once, which releases the queue; NULL if it may be destroyed */
    struct parking *_Atomic parking; /* torch_parking.c's */
} torch_stream;

/* Those that are in use, as a list. */
const torch_device *torch_devices(void);

mc_status torch_device_at(int ordinal, const torch_device **device);

/* Does not touch the stream. */
mc_status torch_stream_at(int ordinal, void *handle, torch_stream **stream);

/* The same for a stream that is alive, and learns whether it lasts. PyTorch tells that only of the
 * current stream, and must not be asked from a destructor. */
mc_status torch_stream_meet(int ordinal, void *handle, torch_stream **stream);

/* The per-thread stream's one handle stands for many. The legacy stream follows them all. */
void *torch_for_any_thread(void *handle);

/* For a stream that is alive. MC_ERROR_INVALID_ARGUMENT if it is another device's. */
mc_status torch_stream_enter(torch_stream *self, mc_queue **queue);
void torch_stream_leave(torch_stream *self, mc_queue *queue);

#endif
