#include "move.h"

#include <string.h>

#include "job.h"

/* Common sizes get a loop of their own, in which each memcpy is one move. */
#define FOR_VALUE_SIZE(size, function, ...) \
    ((size) == 0    ? function(0, __VA_ARGS__) \
     : (size) == 4  ? function(4, __VA_ARGS__) \
     : (size) == 8  ? function(8, __VA_ARGS__) \
     : (size) == 1  ? function(1, __VA_ARGS__) \
     : (size) == 2  ? function(2, __VA_ARGS__) \
     : (size) == 16 ? function(16, __VA_ARGS__) \
                    : function(size, __VA_ARGS__))
#define FOR_SIZES(arrays, function, ...) \
    ((arrays)->key_size == 4   ? FOR_VALUE_SIZE((arrays)->value_size, function, 4, __VA_ARGS__) \
     : (arrays)->key_size == 8 ? FOR_VALUE_SIZE((arrays)->value_size, function, 8, __VA_ARGS__) \
     : (arrays)->key_size == 2 ? FOR_VALUE_SIZE((arrays)->value_size, function, 2, __VA_ARGS__) \
                               : FOR_VALUE_SIZE((arrays)->value_size, function, 1, __VA_ARGS__))

/* There are more buckets than the processor follows by itself, so each asks for its next line. */
SORT_INLINE void append(char *to, const char *from, size_t size)
{
    if (size == 0) return;
    memcpy(to, from, size);
    __builtin_prefetch(to + SORT_LINE, 1);
}

SORT_INLINE void scatter(size_t value_size, size_t key_size, sort_arrays to, sort_arrays from,
                         const uint32_t *digits, size_t count, size_t *next)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        size_t place = next[digits[i]]++;
        append(to.keys + place * key_size, from.keys + i * key_size, key_size);
        append(to.values + place * value_size, from.values + i * value_size, value_size);
    }
}

/* An index is within a tag's first four bytes. */
SORT_INLINE void gather(size_t value_size, size_t key_size, sort_arrays to, sort_arrays from,
                        sort_tags tags)
{
    uint32_t index_mask = (1U << tags.index_bits) - 1;
    for (size_t i = 0; i < tags.count; i++) {
        uint32_t tag;
        memcpy(&tag, (const char *)tags.words + i * tags.size, sizeof tag);
        size_t index = tag & index_mask;
        memcpy(to.keys + i * key_size, from.keys + index * key_size, key_size);
        memcpy(to.values + i * value_size, from.values + index * value_size, value_size);
    }
}

void sort_scatter(const sort_arrays *to, const sort_arrays *from, const uint32_t *digits,
                  size_t count, size_t *next)
{
    FOR_SIZES(to, scatter, *to, *from, digits, count, next);
}

void sort_gather(const sort_arrays *to, const sort_arrays *from, const sort_tags *tags)
{
    FOR_SIZES(to, gather, *to, *from, *tags);
}

typedef struct {
    sort_arrays to, from;
    size_t count, parts;
} copy;

static void copy_part(void *data, size_t part)
{
    const copy *all = data;
    size_t first = sort_part_start(all->count, all->parts, part);
    size_t count = sort_part_start(all->count, all->parts, part + 1) - first;
    sort_copy(sort_arrays_at(all->to, first), sort_arrays_at(all->from, first), count, 1);
}

void sort_copy(sort_arrays to, sort_arrays from, size_t count, size_t threads)
{
    if (threads > 1) {
        cpu_each_piece(threads, copy_part, &(copy){to, from, count, threads});
        return;
    }
    memcpy(to.keys, from.keys, count * to.key_size);
    memcpy(to.values, from.values, count * to.value_size);
}
