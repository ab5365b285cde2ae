/* The loops that keep some items and drop the others. Items may have any alignment. */
#ifndef CPU_COMPACT_H
#define CPU_COMPACT_H

#include "paths.h"

typedef const struct {
    /* Flags each of `n` keys that differs from the one before it, which is read too. */
    void (*mark_heads)(mc_type type, const void *keys, size_t n, uint8_t *heads);
    /* Copies the items whose flag is not 0, writes nothing else, and gives their number. `out` may
     * overlap `in` if it does not start later. */
    size_t (*compress)(size_t item_size, const void *in, const uint8_t *flags, size_t n, void *out);
    /* A copy that writes past the cache. */
    void (*stream_out)(void *to, const void *from, size_t size);
} cpu_compactor;
CPU_DECLARE_PATHS(cpu_compactor, cpu_compaction);

#endif
