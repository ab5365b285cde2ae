/* Slabs: extents cut into the slots of one size class. Up to LARGEST_PACKED, slots share a slab of
 * SLAB_BYTES that is aligned to its size. Above, a slab is just its one slot. */
#ifndef KIT_POOL_SLAB_H
#define KIT_POOL_SLAB_H

#include "types.h"

/* Constant after slab_plan_classes. */
extern uint8_t slab_class_by_grains[LARGEST_SLOT / GRAIN];
extern uint32_t slab_class_size[CLASS_COUNT];
extern uint32_t slab_class_reciprocal[CLASS_COUNT]; /* 2^32 / size, rounded up; 0 if not packed */

void slab_plan_classes(void);

/* Turns an unused extent into a slab, free in `lane`. NULL if the host is out of memory. */
pool_slab *slab_create(pool_extent *extent, unsigned size_class, pool_lane *lane);

/* Takes up to `*count` slots, at least one, as a list before `rest`, and says how many. */
pool_slot *slab_take(pool_slab *slab, uint32_t *count, pool_slot *rest);

/* Gives back a slot that `lane` may use. A slab with no slot out becomes a free extent. */
void slab_put(pool_slab *slab, pool_slot *slot, pool_lane *lane);

/* Moves a slab that has free slots to another lane. */
void slab_move(pool_slab *slab, pool_lane *lane);

/* Moves such a slab to this thread's shard. */
void slab_claim(pool_slab *slab);

/* Frees the records of slabs that have ended. */
void slab_free_retired(pool_depot *depot);

/* 1 <= size <= LARGEST_SLOT */
static inline unsigned slab_class_of(size_t size)
{
    return slab_class_by_grains[(size - 1) / GRAIN];
}

static inline pool_slab *slab_first(const pool_lane *lane, unsigned shard, unsigned size_class)
{
    return LIST_FIRST(&lane->slabs[shard * CLASS_COUNT + size_class]);
}

static inline bool slab_is_packed(unsigned size_class)
{
    return slab_class_size[size_class] <= LARGEST_PACKED;
}

static inline bool slab_class_is_aligned(unsigned size_class, size_t alignment)
{
    return alignment == GRAIN ||
           (slab_is_packed(size_class) && !(slab_class_size[size_class] & (alignment - 1)));
}

/* The class whose slots suit a request of at most LARGEST_SLOT, or NO_CLASS. Packed slots are
 * aligned to the powers of two that divide their size. */
static inline unsigned slab_class_for(size_t size, size_t alignment)
{
    if (alignment > LARGEST_PACKED) return NO_CLASS;
    unsigned size_class = slab_class_of(kit_round_up(size, alignment));
    return slab_class_is_aligned(size_class, alignment) ? size_class : NO_CLASS;
}

/* The map is only a guess, for frees that take no lock: far addresses share an entry, and the slab
 * that was looked up last has it. Its step is such that no two slabs start within one.
 *
 * An entry has the size class in its low byte. Among many blocks every load misses the processor's
 * cache, and this way the slot's need not wait for that of the slab's record. The rest is the
 * record's address, whose four lowest and four highest bits are zero. */
enum { SLAB_MAP_SHIFT = 4 };

static inline _Atomic uintptr_t *slab_map_entry(pool_depot *depot, uintptr_t address)
{
    return &depot->slab_map[address / LARGEST_PACKED % SLAB_MAP_SIZE];
}

/* Spares the frees of large blocks a look at a cold part of the map. A guess too. */
static inline bool slabs_surround(pool_depot *depot, uintptr_t address)
{
    return address - LOAD(depot->slabs_start) < LOAD(depot->slabs_length);
}

/* In bounds for any address; the slot's own address tells whether it is the right one. */
static inline pool_slot *slab_slot(pool_slab *slab, size_t size_class, uintptr_t address)
{
    uint64_t offset = address % SLAB_BYTES & -(uintptr_t)GRAIN;
    return &slab->slots[offset * slab_class_reciprocal[size_class] >> 32];
}

/* Valid while the thread stays busy, or keeps the lock. */
typedef struct {
    pool_slab *slab;
    pool_slot *slot;
    size_t size_class;
} slot_guess;

/* For a thread that is busy, or holds the lock. The load makes the slab's record visible. */
static inline bool slab_guess(pool_depot *depot, uintptr_t address, slot_guess *guess)
{
    if (UNLIKELY(!slabs_surround(depot, address))) return false;
    uintptr_t entry = atomic_load(slab_map_entry(depot, address));
    guess->size_class = (uint8_t)entry;
    guess->slab = (pool_slab *)((entry - guess->size_class) >> SLAB_MAP_SHIFT);
    if (UNLIKELY(!guess->slab)) return false;
    guess->slot = slab_slot(guess->slab, guess->size_class, address);
    return true;
}

/* Under the lock: the slab with a slot that starts at `address`. For other addresses, perhaps the
 * slab around it, or NULL. */
pool_slab *slab_at(pool_depot *depot, uintptr_t address);

static inline pool_slot *slot_next(const pool_slot *slot)
{
    return (pool_slot *)LOAD(slot->state);
}

static inline pool_slot *slot_prepend(pool_slot *slot, pool_slot *list)
{
    STORE(slot->state, (uintptr_t)list);
    return slot;
}

static inline bool is_stamp(uintptr_t state)
{
    return state & 1;
}

static inline const void *family_of(const pool_region *region)
{
    return region->home ? (const void *)region->home : region->pool;
}

#endif
