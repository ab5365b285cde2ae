/* The loops that keep some items and drop the others. Item i is marked by bit i % 64 of word i /
 * 64, and the rest of the last word is zero. `ahead` is how many bytes after each item to prefetch.
 */
#ifndef CPU_COMPACT_H
#define CPU_COMPACT_H

#include "operator.h"

#define CPU_GROUP 64 /* the items of one word */

typedef const struct {
    /* Marks the flags that are not 0. */
    void (*mark_flags)(const uint8_t *flags, size_t n, uint64_t *marks, size_t ahead);
    /* Marks the keys that differ from the next one. It reads `n` + 1 of them. */
    void (*mark_tails)(mc_type type, const void *keys, size_t n, uint64_t *marks, size_t ahead);
    /* Copies the marked items, writes nothing else, and gives their number. They may have any
     * alignment, and `out` may overlap `in` if it does not start later. */
    size_t (*compress)(size_t item_size, const void *in, const uint64_t *marks, size_t n, void *out,
                       size_t ahead);
    size_t (*count_marks)(const uint64_t *marks, size_t n);
    /* Writes the lengths of the runs that end at marks, for at most CPU_BLOCK items, and gives
     * their number. `*open` is the length of the run that goes on: before the items, and then
     * after. */
    size_t (*measure_runs)(const uint64_t *tails, size_t n, uint64_t *open, uint64_t *lengths);
    /* A copy that writes past the cache. Other threads see it only after finish_streaming. */
    void (*stream_out)(void *to, const void *from, size_t size);
    void (*finish_streaming)(void);
} cpu_compactor;
CPU_DECLARE_PATHS(cpu_compactor, cpu_compaction);

#endif
