#include "slab.h"

#include <stdlib.h>

#include "extent.h"
#include "thread.h"

enum { MOST_RETIRED = 256 };

uint8_t slab_class_by_grains[LARGEST_SLOT / GRAIN];
uint32_t slab_class_size[CLASS_COUNT], slab_class_reciprocal[CLASS_COUNT];

static uint32_t slot_count(size_t slot_size)
{
    return slot_size <= LARGEST_PACKED ? SLAB_BYTES / slot_size : 1;
}

/* Eight steps to each doubling, each widened to the largest size that gives as many slots. */
void slab_plan_classes(void)
{
    unsigned size_class = 0;
    for (unsigned grains = 1; grains <= LARGEST_SLOT / GRAIN; size_class++) {
        unsigned step = grains <= 16 ? 1 : 1U << (31 - __builtin_clz(grains - 1) - 3);
        uint32_t size = kit_round_up(grains, step) * GRAIN;
        if (size <= LARGEST_PACKED) size = SLAB_BYTES / slot_count(size) / GRAIN * GRAIN;
        slab_class_size[size_class] = size;
        slab_class_reciprocal[size_class] = size <= LARGEST_PACKED ? UINT32_MAX / size + 1 : 0;
        for (; grains <= size / GRAIN; grains++)
            slab_class_by_grains[grains - 1] = size_class;
    }
}

static void enlist(pool_slab *slab, pool_lane *lane)
{
    slab->lane = lane;
    slab->epoch = lane_stamp(lane);
    lane->slab_count++;
    LIST_INSERT_HEAD(&lane->slabs[slab->shard * CLASS_COUNT + slab->size_class], slab, link);
}

static void delist(pool_slab *slab)
{
    LIST_REMOVE(slab, link);
    slab->lane->slab_count--;
    slab->lane = NULL;
}

void slab_move(pool_slab *slab, pool_lane *lane)
{
    delist(slab);
    enlist(slab, lane);
}

void slab_claim(pool_slab *slab)
{
    pool_lane *lane = slab->lane;
    delist(slab);
    slab->shard = this_thread->shard;
    enlist(slab, lane);
}

static bool covers(const pool_extent *extent, uintptr_t address)
{
    return extent && extent->use == EXTENT_SLAB && address - extent->start < extent->size;
}

static uintptr_t map_value(const pool_slab *slab)
{
    _Static_assert(_Alignof(max_align_t) << SLAB_MAP_SHIFT > UINT8_MAX, "the low byte is free");
    return ((uintptr_t)slab << SLAB_MAP_SHIFT) + slab->size_class;
}

pool_slab *slab_at(pool_depot *depot, uintptr_t address)
{
    slot_guess guess;
    if (slab_guess(depot, address, &guess) &&
        ((address && guess.slot->address == address) || covers(guess.slab->extent, address)))
        return guess.slab;
    const pool_extent *extent = hash_find(&depot->slabs, address);
    if (!extent) extent = hash_find(&depot->slabs, address & -(uintptr_t)SLAB_BYTES);
    if (!covers(extent, address)) return NULL;
    pool_slab *slab = extent->slab;
    if (slab_slot(slab, slab->size_class, address)->address == address)
        atomic_store(slab_map_entry(depot, address), map_value(slab));
    return slab;
}

/* The entries that its slots start in. */
static unsigned map_entry_count(const pool_slab *slab)
{
    return slab_is_packed(slab->size_class) ? SLAB_BYTES / LARGEST_PACKED : 1;
}

static _Atomic uintptr_t *map_entry(const pool_slab *slab, size_t index)
{
    return slab_map_entry(slab->pool->depot, slab->extent->start + index * LARGEST_PACKED);
}

static void surround(pool_depot *depot, const pool_extent *extent)
{
    if (slabs_surround(depot, extent->start) && slabs_surround(depot, extent_end(extent) - 1))
        return;
    uintptr_t length = LOAD(depot->slabs_length),
              start = length ? LOAD(depot->slabs_start) : extent->start;
    uintptr_t end = kit_larger(start + length, extent_end(extent));
    start = kit_smaller(start, extent->start);
    STORE(depot->slabs_length, end - start);
    STORE(depot->slabs_start, start);
}

pool_slab *slab_create(pool_extent *extent, unsigned size_class, pool_lane *lane)
{
    uint32_t size = slab_class_size[size_class], count = slot_count(size);
    pool_slab *slab = malloc(sizeof *slab + (count + 1) * sizeof(pool_slot));
    if (!slab) return NULL;
    *slab = (pool_slab){.family = family_of(extent->region),
                        .size_class = size_class,
                        .pool = lane->pool,
                        .extent = extent,
                        .free_slots = slab->slots,
                        .free_count = count,
                        .slot_count = count,
                        .shard = this_thread->shard};
    for (uint32_t i = 0; i <= count; i++) {
        slab->slots[i].address = i < count ? extent->start + (size_t)i * size : 0;
        atomic_init(&slab->slots[i].state, i + 1 < count ? (uintptr_t)&slab->slots[i + 1] : 0);
    }
    lane->pool->slab_bytes += extent->size;
    surround(lane->pool->depot, extent);
    extent->use = EXTENT_SLAB;
    extent->slab = slab;
    hash_add(&lane->pool->depot->slabs, &extent->entry);
    enlist(slab, lane);
    for (unsigned i = 0; i < map_entry_count(slab); i++)
        atomic_store_explicit(map_entry(slab, i), map_value(slab), memory_order_release);
    return slab;
}

pool_slot *slab_take(pool_slab *slab, uint32_t *count, pool_slot *rest)
{
    *count = kit_smaller(*count, slab->free_count);
    pool_slot *first = slab->free_slots, *last = first;
    for (uint32_t i = 1; i < *count; i++)
        last = slot_next(last);
    slab->free_slots = slot_next(last);
    slot_prepend(last, rest);
    slab->free_count -= *count;
    if (!slab->free_count) delist(slab);
    return first;
}

void slab_free_retired(pool_depot *depot)
{
    if (!depot->retired_count) return;
    threads_quiesce();
    for (pool_slab *slab = LIST_FIRST(&depot->retired_slabs), *next; slab; slab = next) {
        next = LIST_NEXT(slab, link);
        free(slab);
    }
    LIST_INIT(&depot->retired_slabs);
    depot->retired_count = 0;
}

/* A busy thread may still be reading the record, so it lingers. All its slots are free there. */
static void retire(pool_slab *slab)
{
    pool_depot *depot = slab->pool->depot;
    for (unsigned i = 0; i < map_entry_count(slab); i++)
        if (LOAD(*map_entry(slab, i)) == map_value(slab)) atomic_store(map_entry(slab, i), 0);
    slab->pool->slab_bytes -= slab->extent->size;
    hash_remove(&depot->slabs, &slab->extent->entry);
    if (!depot->slabs.count) STORE(depot->slabs_length, 0);
    extent_release(slab->extent, slab->lane);
    delist(slab);
    LIST_INSERT_HEAD(&depot->retired_slabs, slab, link);
    if (++depot->retired_count == MOST_RETIRED) slab_free_retired(depot);
}

void slab_put(pool_slab *slab, pool_slot *slot, pool_lane *lane)
{
    pool_lane *home = slab->extent->region->home;
    if (!slab->lane)
        enlist(slab, home ? home : lane);
    else if (lane->queue)
        slab_move(slab, lane);
    slab->free_slots = slot_prepend(slot, slab->free_slots);
    if (++slab->free_count == slab->slot_count) retire(slab);
}
