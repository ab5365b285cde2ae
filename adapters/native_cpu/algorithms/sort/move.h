/* Moves items of any size and alignment. */
#ifndef CPU_SORT_MOVE_H
#define CPU_SORT_MOVE_H

#include <stddef.h>
#include <stdint.h>

/* to[places[i]] = from[i] */
void sort_scatter(char *to, const char *from, size_t size, const size_t *places, size_t count);

/* to[i] = from[tags[i] & index_mask] */
void sort_gather(char *to, const char *from, size_t size, const uint32_t *tags, uint32_t index_mask,
                 size_t count);

#endif
