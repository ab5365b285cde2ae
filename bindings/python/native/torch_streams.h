/* The devices and streams that PyTorch has named in its hooks. PyTorch never destroys a stream, so
 * each gets a queue for good. Nothing here needs the GIL. */
#ifndef BINDING_TORCH_STREAMS_H
#define BINDING_TORCH_STREAMS_H

#include "binding.h"

typedef struct torch_device {
    const struct torch_device *next;
    int ordinal;
    mc_device *device;
    mc_pool *pool;
} torch_device;

/* Those that are in use, as a list. */
const torch_device *torch_devices(void);

mc_status torch_device_at(int ordinal, const torch_device **device);

/* MC_ERROR_INVALID_ARGUMENT if the stream is another device's. */
mc_status torch_queue(int ordinal, void *stream, mc_queue **queue);

#endif
