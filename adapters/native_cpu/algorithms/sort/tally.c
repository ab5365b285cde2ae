/* Keys of a handful of values are counted and written anew, which reads and writes them once. */
#include <stdatomic.h>
#include <string.h>

#include "job.h"
#include "workers.h"

#define SAMPLES 256
#define PART_KEYS ((size_t)1 << 13)

typedef struct {
    const sort_job *job;
    sort_span span;
    size_t kinds;
    uint64_t keys[SORT_MAX_KINDS]; /* as an array of keys, in their order */
    /* These order nothing. Once all is counted, each count becomes the end of its kind. */
    atomic_size_t counts[SORT_MAX_KINDS];
    atomic_bool has_strangers;
} tally;

static bool sample_kinds(tally *all, size_t key_size)
{
    char *kinds = (char *)all->keys;
    size_t stride = all->span.count / SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++) {
        /* Uneven steps do not fall in with a period of the keys. */
        const char *key = all->span.keys + (i * stride + i * i / 2 % stride) * key_size;
        size_t kind = 0;
        while (kind < all->kinds && memcmp(kinds + kind * key_size, key, key_size) != 0)
            kind++;
        if (kind == SORT_MAX_KINDS) return false;
        if (kind == all->kinds) memcpy(kinds + all->kinds++ * key_size, key, key_size);
    }
    return true;
}

static void count_parts(void *data, cpu_share *share)
{
    tally *all = data;
    size_t counts[SORT_MAX_KINDS] = {0}, key_size = all->job->ranking.key_size;
    for (size_t part, end; cpu_share_claim(share, &part, &end);) {
        size_t first = part * PART_KEYS,
               count = kit_smaller(end * PART_KEYS, all->span.count) - first;
        if (atomic_load_explicit(&all->has_strangers, memory_order_relaxed)) continue;
        if (!all->job->kernels->count_kinds(all->span.keys + first * key_size, count, all->keys,
                                            all->kinds, counts))
            atomic_store_explicit(&all->has_strangers, true, memory_order_relaxed);
    }
    for (size_t kind = 0; kind < all->kinds; kind++)
        atomic_fetch_add_explicit(&all->counts[kind], counts[kind], memory_order_relaxed);
}

static void write_part(void *data, size_t part)
{
    tally *all = data;
    size_t key_size = all->job->ranking.key_size, first = part * PART_KEYS;
    size_t end = kit_smaller(first + PART_KEYS, all->span.count);
    for (size_t kind = 0; first < end; kind++) {
        size_t stop = kit_smaller(all->counts[kind], end);
        if (stop <= first) continue;
        all->job->kernels->fill(all->span.keys + first * key_size, stop - first,
                                (char *)all->keys + kind * key_size);
        first = stop;
    }
}

bool sort_by_tally(const sort_job *job, sort_span span)
{
    tally all = {job, span, .kinds = 0};
    if (span.count < SORT_ITEMS_PER_THREAD * 2 || !sample_kinds(&all, job->ranking.key_size))
        return false;
    sort_span kinds = span;
    kinds.keys = (char *)all.keys;
    kinds.count = all.kinds;
    job->kernels->quicksort(&kinds);

    size_t parts = (span.count - 1) / PART_KEYS + 1;
    cpu_workers_run(parts, SIZE_MAX, count_parts, &all);
    if (all.has_strangers) return false;
    for (size_t kind = 1; kind < all.kinds; kind++)
        all.counts[kind] += all.counts[kind - 1];
    cpu_each_piece(parts, write_part, &all);
    return true;
}
