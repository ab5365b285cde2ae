#include <string.h>

#include "algorithms.h"

/* The copies reverse their order. Two are long enough to be shared among threads themselves. */
ON_EVERY_PATH(batches_mix_empty_short_and_long_copies)
{
    static mc_batched_copy copies[3000];
    size_t total = 0;
    for (size_t i = 0; i < COUNT(copies); i++)
        total += copies[i].size = i % 1400 == 700 ? MIB + i : i % 5 * (next_random() % 50);
    char *from = guarded(total), *to = guarded(total);
    for (size_t i = 0; i < total; i++)
        from[i] = (char)(1 + i % 251);
    for (size_t i = 0, at = 0; i < COUNT(copies); at += copies[i++].size) {
        copies[i].from = copies[i].size ? from + at : NULL;
        copies[i].to = copies[i].size ? to + total - at - copies[i].size : NULL;
    }
    OK(mc_copy_batch(queue, copies, COUNT(copies)));
    for (const mc_batched_copy *copy = copies; copy < copies + COUNT(copies); copy++)
        cr_assert(copy->size == 0 || memcmp(copy->to, copy->from, copy->size) == 0);
}
