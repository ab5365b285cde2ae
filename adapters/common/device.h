#ifndef KIT_DEVICE_H
#define KIT_DEVICE_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "table.h"

struct mc_device {
    const mc_table *table;
    mc_context *context;
    mc_device_description description;
    struct pool_depot *depot; /* its pools */

    atomic_size_t partial_waits; /* those that a capture hindered; raised under kit_lock */

    /* Under kit_lock. */
    mc_device *next; /* in the adapter */
    LIST_HEAD(, mc_queue) queues;
    LIST_HEAD(, mc_queue) lent_queues; /* those of mc_queue_enter, last used first */
    mc_stream *service_stream;
};

/* The device over a context, made on first request. */
mc_status kit_device_over(mc_context *context, const mc_device_description *description,
                          mc_device **device);

/* The description with no upper bound in place of a fact. The first call may read files. */
const mc_device_description *kit_device_exact(const mc_device *device);

/* A stream for the kit's own copies and fills, shared by all threads. Users never see it. */
mc_status kit_service_stream(mc_device *device, mc_stream **stream);

/* Waits for the work queued so far on every queue of the device. During a capture, that leaves out
 * the graph's work, and what the user has put on a hindered queue's native handle. */
mc_status kit_device_wait(mc_device *device);

/* The same before memory is given back, so a lost device is no failure. */
mc_status kit_device_drain(mc_device *device);

/* Drains only the queues whose work keeps freed blocks from the pools, as far as captures allow. */
mc_status kit_device_drain_frees(mc_device *device);

/* Makes the device's pools return their idle memory to the driver. Call it with no lock held, and
 * try once more, before reporting that the driver is out of memory. */
void kit_device_reclaim(mc_device *device);

#endif
