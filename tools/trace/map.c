#include "map.h"

#include <stdlib.h>

/* Pointers differ in their middle bits, which the product carries to its top. */
static map_entry *probe(const number_map *map, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 29) * 0x9E3779B97F4A7C15U;
    size_t at = mixed >> (64 - __builtin_ctzll(map->capacity));
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(number_map *map)
{
    number_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = calloc(larger.capacity, sizeof(map_entry));
    if (!larger.entries) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used) *probe(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint32_t *map_place(number_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map)) return NULL;
    map_entry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (map_entry){key, MAP_ABSENT, true};
        map->count++;
    }
    return &entry->index;
}
