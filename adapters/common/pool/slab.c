#include "slab.h"

#include <stdlib.h>

#include "extent.h"
#include "thread.h"

enum { MOST_RETIRED = 64 };

uint8_t slab_class_by_grains[LARGEST_SLOT / GRAIN];
uint32_t slab_class_size[CLASS_COUNT];

/* Eight steps to each doubling, each widened to the largest size that gives as many slots. */
void slab_plan_classes(void)
{
    unsigned size_class = 0;
    for (unsigned grains = 1; grains <= LARGEST_SLOT / GRAIN; size_class++) {
        unsigned step = grains <= 16 ? 1 : 1U << (31 - __builtin_clz(grains - 1) - 3);
        unsigned slot_count = SLAB_BYTES / GRAIN / round_up(grains, step);
        unsigned widest = SLAB_BYTES / GRAIN / slot_count;
        slab_class_size[size_class] = widest * GRAIN;
        for (; grains <= widest; grains++)
            slab_class_by_grains[grains - 1] = size_class;
    }
}

static uint32_t slot_count(unsigned size_class)
{
    return SLAB_BYTES / slab_class_size[size_class];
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

pool_slab *slab_create(pool_extent *extent, unsigned size_class, pool_lane *lane)
{
    uint32_t size = slab_class_size[size_class], count = slot_count(size_class);
    pool_slab *slab = malloc(sizeof *slab + (count + 1) * sizeof(pool_slot));
    if (!slab) return NULL;
    _Atomic(pool_slab *) *chain = slab_chain(lane->pool->depot, extent->start);
    *slab = (pool_slab){.family = family_of(extent->region),
                        .reciprocal = UINT32_MAX / size + 1,
                        .size_class = size_class,
                        .next_in_map = LOAD(*chain),
                        .pool = lane->pool,
                        .start = extent->start,
                        .extent = extent,
                        .free_slots = slab->slots,
                        .free_count = count,
                        .shard = this_thread->shard};
    for (uint32_t i = 0; i <= count; i++) {
        slab->slots[i].address = i < count ? extent->start + (size_t)i * size : 0;
        atomic_init(&slab->slots[i].state, i + 1 < count ? (uintptr_t)&slab->slots[i + 1] : 0);
    }
    extent->use = EXTENT_SLAB;
    extent->slab = slab;
    enlist(slab, lane);
    atomic_store_explicit(chain, slab, memory_order_release);
    return slab;
}

pool_slot *slab_take(pool_slab *slab, uint32_t *count)
{
    *count = smaller(*count, slab->free_count);
    pool_slot *first = slab->free_slots, *last = first;
    for (uint32_t i = 1; i < *count; i++)
        last = slot_next(last);
    slab->free_slots = slot_next(last);
    slot_prepend(last, NULL);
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
    _Atomic(pool_slab *) *link = slab_chain(depot, slab->start);
    while (LOAD(*link) != slab)
        link = &LOAD(*link)->next_in_map;
    atomic_store(link, LOAD(slab->next_in_map));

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
    if (++slab->free_count == slot_count(slab->size_class)) retire(slab);
}
