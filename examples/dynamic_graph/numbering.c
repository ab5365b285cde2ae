#include "numbering.h"

#include <sys/mman.h>

#include "check.h"
#include "graph.h"

enum { FIRST_CAPACITY = 1024, LOOK_AHEAD = 16, HUGE_PAGE = 2 << 20 };

typedef struct numbered_id {
    uint64_t id;
    uint32_t number;
    bool used;
} numbered_id;

static size_t first_slot(const numbering *known, uint64_t id)
{
    uint64_t hash = (id ^ (id >> 32)) * 0x9E3779B97F4A7C15U;
    return ((hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U >> 32) * known->capacity >> 32;
}

/* The entry that holds the id, or the unused one where it belongs. */
static numbered_id *find(const numbering *known, uint64_t id)
{
    size_t slot = first_slot(known, id);
    while (known->entries[slot].used && known->entries[slot].id != id)
        slot = (slot + 1) & (known->capacity - 1);
    return &known->entries[slot];
}

/* Scattered accesses are much faster on huge pages, where the system grants them. */
static numbered_id *allocate_table(size_t size)
{
    char *table = allocate_zeroed(size, 1);
    size_t lead = -(uintptr_t)table % HUGE_PAGE;
    if (size > lead) (void)madvise(table + lead, size - lead, MADV_HUGEPAGE);
    return (numbered_id *)table;
}

static void grow(numbering *known)
{
    numbering old = *known;
    if (old.count == MAX_VERTICES)
        errx(EXIT_FAILURE, "a graph must have fewer than %u vertices", MAX_VERTICES);
    known->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    known->entries = allocate_table(known->capacity * sizeof(numbered_id));
    for (size_t slot = 0; slot < old.capacity; slot++)
        if (old.entries[slot].used) *find(known, old.entries[slot].id) = old.entries[slot];
    free(old.entries);
}

void number_ids(numbering *known, const uint64_t *ids, size_t count, uint32_t *numbers)
{
    for (size_t i = 0; i < count; i++) {
        if (known->count == known->capacity / 2) grow(known);
        /* In a large graph nearly every look-up misses the cache. */
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&known->entries[first_slot(known, ids[i + LOOK_AHEAD])]);
        numbered_id *entry = find(known, ids[i]);
        if (!entry->used) *entry = (numbered_id){ids[i], known->count++, true};
        numbers[i] = entry->number;
    }
}
