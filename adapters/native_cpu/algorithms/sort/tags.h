/* A tag is an item's leading bits above its index, in 32 bits. No two are equal, so any sort of the
 * tags gives a stable order of the items. */
#ifndef CPU_SORT_TAGS_H
#define CPU_SORT_TAGS_H

#include "kernels.h"

#define SORT_MAX_TAGS ((size_t)1 << 13)

/* How many of a key's bits are worth a place beside an index. */
uint32_t sort_tag_key_bits(uint32_t index_bits);

/* The indices ascend at first. `spare` is as long as `tags`. */
void sort_tags(uint32_t *tags, size_t count, uint32_t index_bits, uint32_t key_bits,
               uint32_t *spare);

#endif
