#ifndef KIT_MEMORY_PEERS_H
#define KIT_MEMORY_PEERS_H

#include "device.h"

/* Waits for all queued work that may use the device's memory: its own, and that of the devices
 * which have it as their peer. */
mc_status kit_wait_for_memory_users(mc_device *device);

#endif
