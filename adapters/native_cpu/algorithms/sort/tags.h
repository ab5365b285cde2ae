/* Sorts tags. No two are equal, so any method gives a stable order of their items. */
#ifndef CPU_SORT_TAGS_H
#define CPU_SORT_TAGS_H

#include "kernels.h"

/* Tags of 4 bytes sort fastest, but only few items leave enough of their bits to the keys. Those of
 * 8 bytes need a path with quicksort, and serve while the items fit in a cache. */
#define SORT_MAX_NARROW_TAGS ((size_t)1 << 13)
#define SORT_MAX_WIDE_TAGS ((size_t)1 << 15)

/* How long a digit should be. */
uint32_t sort_tag_digit_bits(uint32_t tag_size, uint32_t index_bits);

/* The indices ascend at first. On a path without quicksort, `spare` is as long as the tags. */
void sort_order_tags(const sort_tags *tags, uint32_t digit_bits, uint32_t *spare);

#endif
