/* A chained hash table over records that start with a hash_entry. Adding never fails: a table that
 * cannot grow only gets slower. */
#ifndef KIT_POOL_HASH_H
#define KIT_POOL_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HASH_FIRST_BITS = 6, HASH_BUCKETS_PER_ENTRY = 8 };

typedef struct hash_entry {
    uintptr_t key;
    struct hash_entry *next;
} hash_entry;

typedef struct {
    hash_entry **buckets;
    unsigned shift; /* 64 less the bits of a bucket's number */
    size_t count, crowded_count;
    hash_entry *first_buckets[1 << HASH_FIRST_BITS];
} hash_table;

void hash_start(hash_table *table);
void hash_end(hash_table *table);
void hash_grow(hash_table *table);

/* Offers every entry to `discard`, which may free those for which it returns true. */
void hash_sweep(hash_table *table, bool (*discard)(hash_entry *entry));

static inline hash_entry **hash_bucket(const hash_table *table, uintptr_t key)
{
    return &table->buckets[key * UINT64_C(0x9E3779B97F4A7C15) >> table->shift];
}

/* The link to the entry with `key`, which holds NULL if there is none. */
static inline hash_entry **hash_link(const hash_table *table, uintptr_t key)
{
    hash_entry **link = hash_bucket(table, key);
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static inline void *hash_find(const hash_table *table, uintptr_t key)
{
    return *hash_link(table, key);
}

/* Tables stay sparse, since each collision costs a mispredicted branch. */
static inline bool hash_is_crowded(const hash_table *table)
{
    return table->count >= table->crowded_count;
}

static inline void hash_add(hash_table *table, hash_entry *entry)
{
    if (hash_is_crowded(table)) hash_grow(table);
    hash_entry **bucket = hash_bucket(table, entry->key);
    entry->next = *bucket;
    *bucket = entry;
    table->count++;
}

static inline void hash_unlink(hash_table *table, const hash_entry *entry, hash_entry **link)
{
    *link = entry->next;
    table->count--;
}

static inline void hash_remove(hash_table *table, const hash_entry *entry)
{
    hash_entry **link = hash_bucket(table, entry->key);
    while (*link != entry)
        link = &(*link)->next;
    hash_unlink(table, entry, link);
}

#endif
