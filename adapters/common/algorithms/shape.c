#include "algorithms/shape.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_GROUP = 32, LARGEST_GROUP = 1024, MOST_ITEMS = 32, MOST_SERIAL_ITEMS = 1 << 20 };
enum { MAX_TILE_BYTES = 32768 };

static bool is_valid(kit_shape shape)
{
    if (shape.items == 0) return false;
    if (shape.group_size == 1) return shape.items <= MOST_SERIAL_ITEMS;
    return shape.group_size >= SMALLEST_GROUP && shape.group_size <= LARGEST_GROUP &&
           (shape.group_size & (shape.group_size - 1)) == 0 && shape.items <= MOST_ITEMS;
}

/* The last term that names the engine wins. */
static mc_status apply_terms(const char *terms, const char *engine, kit_shape *shape)
{
    while (*terms) {
        char name[32], group_size[8], items[8];
        int length = 0;
        sscanf(terms, " %31[a-z_*] = %7[0-9] x %7[0-9] %n", name, group_size, items, &length);
        kit_shape given = {0};
        if (length) given = (kit_shape){strtoul(group_size, NULL, 10), strtoul(items, NULL, 10)};
        if (!is_valid(given) || (terms[length] && terms[length] != ','))
            return kit_fail(
                MC_ERROR_INVALID_ARGUMENT,
                "MC_TILES has \"%s\" where it needs ENGINE=GROUPxITEMS, with a group of "
                "1 or a power of two from %d to %d, and up to %d items (%d for 1)",
                terms, SMALLEST_GROUP, LARGEST_GROUP, MOST_ITEMS, MOST_SERIAL_ITEMS);
        if (strcmp(name, engine) == 0 || strcmp(name, "*") == 0) *shape = given;
        terms += length + (terms[length] == ',');
    }
    return MC_OK;
}

/* Kernels keep padding, counters and a scan's totals beside their tile. */
static size_t max_tile_bytes(const mc_device_description *description)
{
    size_t share = description->local_bytes / 4 * 3;
    return share && share < MAX_TILE_BYTES ? share : MAX_TILE_BYTES;
}

mc_status kit_shape_for(const mc_device *device, const kit_engine *engine, size_t item_bytes,
                        kit_shape *shape)
{
    const mc_device_description *description = &device->description;
    const kit_shape serial = {1, engine->serial_items};
    *shape = description->type == MC_DEVICE_CPU ? serial : engine->gpu;
    const char *terms = getenv("MC_TILES");
    if (terms) KIT_TRY(apply_terms(terms, engine->name, shape));
    if (shape->group_size == 1) return MC_OK;

    size_t tile_bytes = max_tile_bytes(description);
    if (item_bytes > 4) shape->items = kit_divide_up(shape->items * 4, item_bytes);
    while (shape->items > 1 && kit_tile_items(*shape) * item_bytes > tile_bytes)
        shape->items--;
    while (shape->group_size > description->max_group_size ||
           kit_tile_items(*shape) * item_bytes > tile_bytes)
        shape->group_size /= 2;
    if (shape->group_size < SMALLEST_GROUP) *shape = serial;
    return MC_OK;
}
