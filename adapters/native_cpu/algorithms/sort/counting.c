/* Keys of one or two bytes are counted by value and written anew, which reads and writes them once.
 */
#include <string.h>

#include "algorithms/bins.h"
#include "job.h"

#define BYTE_STRIDE \
    (256 + 16) /* between the copies of a table; the spare line spreads them over the cache */
#define FILLED_AT_ONCE 16

typedef struct {
    const sort_ranking *ranking;
    char *keys;
    size_t count, parts;
    uint32_t *tables; /* for each part; the first then gets the totals */
    size_t counters;  /* in each */
} census;

static void count_part(void *data, size_t part)
{
    const census *all = data;
    uint32_t *table = memset(all->tables + part * all->counters, 0, all->counters * sizeof *table);
    size_t first = sort_part_start(all->count, all->parts, part);
    size_t end = sort_part_start(all->count, all->parts, part + 1);
    if (all->ranking->key_size == 1) {
        CPU_CHOSEN(cpu_binning)
            ->count_bytes((uint8_t *)all->keys + first, end - first, table, BYTE_STRIDE);
        return;
    }
    for (const uint16_t *keys = (const uint16_t *)all->keys; first < end; first++)
        table[keys[first]]++;
}

static void add_up(const census *all)
{
    size_t values = all->ranking->mask + 1, stride = values == 256 ? BYTE_STRIDE : values;
    uint32_t *totals = all->tables;
    for (size_t at = stride; at < all->parts * all->counters; at += stride)
        for (size_t value = 0; value < values; value++)
            totals[value] += totals[at + value];
}

static size_t key_of_rank(const sort_ranking *ranking, size_t rank)
{
    size_t ordinal = (rank ^ ranking->flip) & ranking->mask, sign = ranking->mask / 2 + 1;
    if (!ranking->infinity) return ordinal;
    return ordinal >= sign ? ordinal - sign : ranking->mask - ordinal;
}

/* Runs are short, so this writes on past `stop`, as far as `end` allows. */
static void fill_halves(uint16_t *keys, size_t first, size_t stop, size_t end, uint16_t key)
{
    for (; first < stop && first + FILLED_AT_ONCE <= end; first += FILLED_AT_ONCE)
        for (size_t i = 0; i < FILLED_AT_ONCE; i++)
            keys[first + i] = key;
    for (; first < stop; first++)
        keys[first] = key;
}

static void write_part(void *data, size_t part)
{
    const census *all = data;
    const sort_ranking ranking = *all->ranking;
    size_t first = sort_part_start(all->count, all->parts, part);
    size_t end = sort_part_start(all->count, all->parts, part + 1);
    for (size_t rank = 0, reached = 0; first < end; rank++) {
        size_t key = key_of_rank(&ranking, rank);
        size_t stop = kit_smaller(reached += all->tables[key], end);
        if (stop <= first) continue;
        if (ranking.key_size == 1)
            memset(all->keys + first, (int)key, stop - first);
        else
            fill_halves((uint16_t *)all->keys, first, stop, end, (uint16_t)key);
        first = stop;
    }
}

bool sort_by_counting(const sort_job *job, char *scratch)
{
    size_t size = job->ranking.key_size, count = job->offsets[1] - job->offsets[0];
    size_t counters = size == 1 ? CPU_TABLE_COPIES * BYTE_STRIDE : UINT16_MAX + 1;
    size_t parts =
        kit_smaller(sort_threads_for(count), count * size / (counters * sizeof(uint32_t)));
    if (size > 2 || job->segments > 1 || parts == 0 || count > UINT32_MAX ||
        !sort_stability_is_moot(job))
        return false;
    census all = {
        &job->ranking, job->arrays.keys + job->offsets[0] * size, count, parts, (uint32_t *)scratch,
        counters};
    cpu_each_piece(parts, count_part, &all);
    add_up(&all);
    cpu_each_piece(parts, write_part, &all);
    return true;
}
