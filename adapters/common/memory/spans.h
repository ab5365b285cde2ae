/* The raw allocations and address reservations that users hold, found by any address inside them in
 * logarithmic time. Every call here is made under kit_lock. */
#ifndef KIT_MEMORY_SPANS_H
#define KIT_MEMORY_SPANS_H

#include "device.h"

typedef struct {
    mc_device *device;
    char *base;
    size_t size;
} kit_span;

/* Starts as {NULL}. The spans of one device do not overlap, and stay the caller's. */
typedef struct {
    void *root;
} kit_span_set;

mc_status kit_span_add(kit_span_set *set, kit_span *span);
void kit_span_remove(kit_span_set *set, const kit_span *span);

/* The span that holds `address`, or NULL. */
kit_span *kit_span_find(const kit_span_set *set, mc_device *device, void *address);

#endif
