/* How an engine cuts its work: groups of `group_size` work-items with `items` items each. */
#ifndef KIT_ALGORITHMS_SHAPE_H
#define KIT_ALGORITHMS_SHAPE_H

#include "device.h"
#include "numbers.h"

typedef struct {
    uint32_t group_size; /* a power of two; 1 asks for the serial form of the kernels */
    uint32_t items;
} kit_shape;

typedef struct {
    const char *name;      /* in MC_TILES */
    kit_shape gpu;         /* for items of up to 4 bytes */
    uint32_t serial_items; /* of a CPU's groups of one, whatever its number of threads */
} kit_engine;

/* The engine's shape on a device. MC_TILES, such as "scan=128x12,reduce=256x16" or "*=64x4",
 * replaces the default on any kind of device. A parallel shape is then scaled down for wider items,
 * until a tile of them fits the device's local memory. */
mc_status kit_shape_for(const mc_device *device, const kit_engine *engine, size_t item_bytes,
                        kit_shape *shape);

static inline size_t kit_tile_items(kit_shape shape)
{
    return (size_t)shape.group_size * shape.items;
}

#endif
