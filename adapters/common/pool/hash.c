#include "hash.h"

#include <stdlib.h>

void hash_start(hash_table *table)
{
    *table = (hash_table){.buckets = table->first_buckets,
                          .shift = 64 - HASH_FIRST_BITS,
                          .crowded_count = (1 << HASH_FIRST_BITS) / HASH_BUCKETS_PER_ENTRY};
}

static size_t bucket_count(const hash_table *table)
{
    return table->crowded_count * HASH_BUCKETS_PER_ENTRY;
}

static void free_buckets(hash_table *table, hash_entry **buckets)
{
    if (buckets != table->first_buckets) free(buckets);
}

void hash_end(hash_table *table)
{
    free_buckets(table, table->buckets);
}

void hash_grow(hash_table *table)
{
    size_t old_count = bucket_count(table);
    hash_entry **old = table->buckets, **grown = calloc(2 * old_count, sizeof(hash_entry *));
    if (!grown) return;
    table->buckets = grown;
    table->shift--;
    table->crowded_count *= 2;
    for (size_t i = 0; i < old_count; i++)
        while (old[i]) {
            hash_entry *entry = old[i], **bucket = hash_bucket(table, entry->key);
            old[i] = entry->next;
            entry->next = *bucket;
            *bucket = entry;
        }
    free_buckets(table, old);
}

void hash_sweep(hash_table *table, bool (*discard)(hash_entry *entry))
{
    for (size_t i = 0; i < bucket_count(table); i++)
        for (hash_entry **link = &table->buckets[i]; *link;) {
            hash_entry *next = (*link)->next;
            if (discard(*link)) {
                *link = next;
                table->count--;
            } else {
                link = &(*link)->next;
            }
        }
}
