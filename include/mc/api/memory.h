/* Memory straight from the driver, for those who manage it themselves. Pools are much faster. */
#ifndef MC_API_MEMORY_H
#define MC_API_MEMORY_H

#include "types.h"

/* One driver allocation, 256-byte aligned. Before it fails, the device's pools give up their idle
 * memory. */
MC_API mc_status mc_memory_alloc(mc_device *device, mc_memory_kind kind, size_t size, void **ptr);

/* Refuses anything but a live result of mc_memory_alloc on this device. */
MC_API mc_status mc_memory_free(mc_device *device, void *ptr);

/* Reserves device addresses with no memory behind them. These four calls need MC_CAN_MAP_PAGES,
 * and take sizes and addresses that are multiples of MC_DEVICE_PAGE_BYTES. */
MC_API mc_status mc_address_reserve(mc_device *device, size_t size, void **base);

/* Puts device memory behind reserved pages, none of which is mapped yet. */
MC_API mc_status mc_address_map(mc_device *device, void *address, size_t size);

/* Returns the memory behind mapped pages, whichever calls mapped them. */
MC_API mc_status mc_address_unmap(mc_device *device, void *address, size_t size);

/* Ends a reservation. Refused while any of its pages is mapped. */
MC_API mc_status mc_address_release(mc_device *device, void *base);

/* Lets kernels on `device` use the device memory of `peer`, present and future.
 * MC_ERROR_UNSUPPORTED where the hardware cannot; mc_copy_between works regardless. */
MC_API mc_status mc_device_enable_peer(mc_device *device, mc_device *peer);

#endif
