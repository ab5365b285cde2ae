/* Loops over keys of a handful of values. */
#ifndef CPU_SORT_KINDS_H
#define CPU_SORT_KINDS_H

#include "vector.h"

#define KINDS_AT_ONCE 8
#define COUNTED_AT_ONCE ((size_t)LANES * 256) /* stays in the first cache */

SORT_INLINE size_t sum_of_lanes(vector counts)
{
    word sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += counts[lane];
    return (size_t)sum;
}

/* For whole vectors of keys, and up to KINDS_AT_ONCE kinds. Gives how many keys it has counted. */
SORT_INLINE size_t count_some_kinds(const word *keys, size_t count, const word *kinds,
                                    size_t kind_count, size_t *counts)
{
    vector wanted[KINDS_AT_ONCE], found[KINDS_AT_ONCE] = {{0}};
    for (size_t kind = 0; kind < KINDS_AT_ONCE; kind++)
        wanted[kind] = broadcast(kinds[kind]);
    for (size_t i = 0; i < count; i += LANES) {
        __builtin_prefetch(keys + i + count);
        UNROLLED
        for (size_t kind = 0; kind < KINDS_AT_ONCE; kind++)
            found[kind] = count_equal(found[kind], load(keys + i), wanted[kind]);
    }
    size_t total = 0;
    for (size_t kind = 0; kind < kit_smaller(kind_count, KINDS_AT_ONCE); kind++) {
        counts[kind] += sum_of_lanes(found[kind]);
        total += sum_of_lanes(found[kind]);
    }
    return total;
}

static bool count_kinds(const void *all_keys, size_t count, const void *all_kinds,
                        size_t kind_count, size_t *counts)
{
    const word *keys = all_keys;
    word kinds[SORT_MAX_KINDS];
    memcpy(kinds, all_kinds, sizeof kinds);
    for (size_t length; count; keys += length, count -= length) {
        length = count < LANES ? count : kit_smaller(count / LANES * LANES, COUNTED_AT_ONCE);
        size_t known = 0;
        for (size_t kind = 0; length >= LANES && kind < kind_count; kind += KINDS_AT_ONCE)
            known += count_some_kinds(keys, length, kinds + kind, kind_count - kind, counts + kind);
        for (size_t kind = 0; length < LANES && kind < kind_count; kind++) {
            for (size_t i = 0; i < length; i++) {
                counts[kind] += keys[i] == kinds[kind];
                known += keys[i] == kinds[kind];
            }
        }
        if (known < length) return false;
    }
    return true;
}

static void fill(void *keys, size_t count, const void *key)
{
    word value;
    memcpy(&value, key, sizeof value);
    for (size_t i = 0; i < count; i++)
        ((word *)keys)[i] = value;
}

#endif
