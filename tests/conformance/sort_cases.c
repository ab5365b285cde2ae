#include <stdlib.h>

#include "sort_model.h"

static bool is_younger(const void *a, const void *b)
{
    return ((const person *)a)->age % 1000 < ((const person *)b)->age % 1000;
}

sort_case people(size_t value_size)
{
    static const char type[] =
        "typedef struct { uint16_t age, name; uint32_t home, town; } person;";
    static const char body[] = "if (a.home == 404404404) return (a.town ^ b.town >> 3) % 2;"
                               "return a.age % 1000 < b.age % 1000;";
    return (sort_case){mc_custom_order(mc_custom_element("person", sizeof(person), type), body),
                       value_size, .before = is_younger};
}

sort_case floats_with_values(void)
{
    return (sort_case){mc_descending(MC_F32), .value_size = 8};
}

bool is_cpu_device(void)
{
    uint64_t type;
    OK(mc_device_get(device, MC_DEVICE_TYPE, &type));
    return type == MC_DEVICE_CPU;
}

void sort_with_tiles(const char *tiles)
{
    setenv("MC_TILES", tiles, 1);
}

void sort_with_small_tiles(void)
{
    sort_with_tiles(is_cpu_device() ? SERIAL_TILES : GROUP_TILES);
}
