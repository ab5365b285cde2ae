/* Moves items of any size and alignment. */
#ifndef CPU_SORT_MOVE_H
#define CPU_SORT_MOVE_H

#include "kernels.h"

/* Neither array is NULL, though values may have a size of 0. */
typedef struct {
    char *keys, *values;
    size_t key_size, value_size;
} sort_arrays;

static inline sort_arrays sort_arrays_at(sort_arrays arrays, size_t first)
{
    arrays.keys += first * arrays.key_size;
    arrays.values += first * arrays.value_size;
    return arrays;
}

static inline size_t sort_whole_lines(size_t size)
{
    return (size + SORT_LINE - 1) / SORT_LINE * SORT_LINE;
}

/* Arrays like the given ones, for `count` items. */
static inline sort_arrays sort_twins_in(char *memory, sort_arrays like, size_t count)
{
    like.keys = memory;
    like.values = memory + sort_whole_lines(count * like.key_size);
    return like;
}

static inline size_t sort_twin_bytes(sort_arrays like, size_t count)
{
    return sort_whole_lines(count * like.key_size) + sort_whole_lines(count * like.value_size);
}

void sort_copy(sort_arrays to, sort_arrays from, size_t count, size_t threads);

/* to[next[digits[i]]++] = from[i] */
void sort_scatter(const sort_arrays *to, const sort_arrays *from, const uint32_t *digits,
                  size_t count, size_t *next);

/* to[i] = from[the index in tag i] */
void sort_gather(const sort_arrays *to, const sort_arrays *from, const sort_tags *tags);

#endif
