#include "move.h"

#include <string.h>

#include "kernels.h"

#define CACHE_LINE 64

/* Common sizes get a loop of their own, in which memcpy is one move. */
#define FOR_SIZE(size, function, ...) \
    ((size) == 4    ? function(4, __VA_ARGS__) \
     : (size) == 8  ? function(8, __VA_ARGS__) \
     : (size) == 1  ? function(1, __VA_ARGS__) \
     : (size) == 2  ? function(2, __VA_ARGS__) \
     : (size) == 12 ? function(12, __VA_ARGS__) \
     : (size) == 16 ? function(16, __VA_ARGS__) \
                    : function(size, __VA_ARGS__))

/* There are more buckets than the processor follows by itself, so each asks for its next line. */
SORT_INLINE void scatter(size_t size, char *to, const char *from, const size_t *places,
                         size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        char *place = to + places[i] * size;
        memcpy(place, from + i * size, size);
        __builtin_prefetch(place + CACHE_LINE, 1);
    }
}

SORT_INLINE void gather(size_t size, char *to, const char *from, const uint32_t *tags,
                        uint32_t index_mask, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (tags[i] & index_mask) * size, size);
}

void sort_scatter(char *to, const char *from, size_t size, const size_t *places, size_t count)
{
    FOR_SIZE(size, scatter, to, from, places, count);
}

void sort_gather(char *to, const char *from, size_t size, const uint32_t *tags, uint32_t index_mask,
                 size_t count)
{
    FOR_SIZE(size, gather, to, from, tags, index_mask, count);
}
