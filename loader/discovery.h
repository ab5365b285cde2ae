/* The process's one discovery of adapters and devices. */
#ifndef LOADER_DISCOVERY_H
#define LOADER_DISCOVERY_H

#include "selection.h"

typedef struct {
    selection selection;
    adapter *adapters;
    mc_device **devices; /* the selected ones, in order of preference */
    size_t device_count;
} inventory;

/* The result never changes. After a failure, the next call takes up where this one stopped. */
mc_status discover(const inventory **result);

#endif
