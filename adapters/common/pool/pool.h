/* What the rest of the kit needs of pools. types.h has the map of this folder. */
#ifndef KIT_POOL_H
#define KIT_POOL_H

#include "queue.h"

/* Call the first before the adapter discovers its devices, and the second after: fork must take the
 * pools' locks before the adapter's. */
mc_status kit_pools_start(void);
mc_status kit_pools_guard_fork(void);

/* Under kit_lock. Gives a new device its pools; false if the host is out of memory. */
bool kit_pools_add_device(mc_device *device);

/* Fails in a pool's source, which must not add or remove a queue. */
mc_status kit_pools_refuse_source(mc_device *device);

void kit_pools_add_queue(mc_queue *queue);

/* Everything that was freed on the queue becomes everyone's, so its work must have ended. */
void kit_pools_remove_queue(mc_queue *queue);

/* Waits for the queue, and then applies the pools' release thresholds. */
mc_status kit_pools_wait(mc_queue *queue);

#endif
