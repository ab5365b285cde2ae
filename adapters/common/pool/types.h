/* The records that pools are made of. All are in host memory, apart from the blocks.
 *
 *   depot    everything of one device, under one lock
 *   region   a chunk from the driver, or a range of addresses that pages are mapped into
 *   extent   a stretch of a region: free, a block, or a slab
 *   slab     an extent cut into slots of one size class
 *   lane     the free memory of a pool that one queue may use at once; the clean lane is everyone's
 *   cache    the free slots of one thread, for one pool and queue; used without the lock
 *   hold     what else a block must wait for: other queues, and graphs
 *
 * Fields are under the depot's lock unless they are constant or say otherwise. */
#ifndef KIT_POOL_TYPES_H
#define KIT_POOL_TYPES_H

#include <pthread.h>

#include "hash.h"
#include "memory/spans.h"
#include "numbers.h"
#include "queue.h"

#define MIB ((size_t)1 << 20)

/* Far above any device, and low enough that sums of sizes cannot wrap. */
#define LARGEST_REQUEST ((size_t)1 << 56)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define OUT_OF_LINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* For atomics that order nothing. */
#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

enum {
    GRAIN = 256, /* divides every address and size */
    SLAB_BYTES = 256 << 10,
    LARGEST_PACKED = 64 << 10, /* a larger slot has a slab to itself */
    LARGEST_SLOT = 1 << 20,
    CLASS_COUNT = 74,
    NO_CLASS = CLASS_COUNT,
    SLAB_SHARDS = 16, /* threads keep to their own slabs, or slots would share cache lines */
    SLAB_MAP_SIZE = 1 << 20,
    FIT_BINS = 13 * 64,
    KIND_COUNT = MC_MEMORY_SHARED + 1
};

/* Small blocks have regions of their own, so that they do not pin the gaps between large ones. */
typedef enum { ARENA_LARGE, ARENA_SMALL, ARENA_COUNT } pool_arena;

typedef struct pool_depot pool_depot;
typedef struct pool_region pool_region;
typedef struct pool_extent pool_extent;
typedef struct pool_slab pool_slab;
typedef struct pool_lane pool_lane;
typedef struct pool_cache pool_cache;

typedef enum { EXTENT_UNUSED, EXTENT_LIVE, EXTENT_HELD, EXTENT_MARKED, EXTENT_SLAB } extent_use;

typedef struct fit_link {
    struct fit_link *next, *previous;
} fit_link;

/* after->start == start + size, and no two neighbours are free in the same lane. */
struct pool_extent {
    union {
        hash_entry entry; /* in a table of the depot, while it is a live block or a slab */
        uintptr_t start;
    };
    size_t size;
    pool_extent *before, *after; /* by address, in a ring through the region's edge */
    pool_lane *lane;             /* set exactly while it is free */
    fit_link in_bin;
    pool_extent *next_waiting; /* among the deferred, the quarantined or the spare records */
    pool_region *region;
    union {
        uint64_t epoch;  /* free: work up to this epoch of the lane's queue may use it */
        pool_slab *slab; /* EXTENT_SLAB */
        size_t asked;    /* EXTENT_MARKED: the block's own bytes */
    };
    uint16_t bin;
    uint8_t arena;
    uint8_t use;      /* an extent_use; held and marked ones are live too */
    bool is_frontier; /* the edge of a range, which can move up */
};

struct pool_region {
    kit_span span; /* all of its addresses */
    mc_pool *pool;
    pool_extent edge;    /* never free; its start is where the last extent ends */
    uintptr_t solid_end; /* everything below has memory behind it */
    uint64_t *mapped;    /* a bit per page; NULL in a chunk */
    pool_lane *home;     /* in an anchored pool, the lane that has all of its free memory */
    pool_extent **hints; /* see lookup.c */
    LIST_ENTRY(pool_region) link;
};

typedef struct {
    uintptr_t address;
    /* Live: a stamp, which is odd (thread.h). Free: the next slot of the list that it is on. */
    _Atomic uintptr_t state;
} pool_slot;

/* Threads read the first group of fields, and the slots, without the lock. */
struct pool_slab {
    _Atomic(const void *) family; /* the caches that may take its slots; orders nothing */
    uint32_t size_class;
    mc_pool *pool;

    pool_extent *extent;
    pool_lane *lane; /* set exactly while it has free slots */
    uint64_t epoch;  /* as an extent's */
    pool_slot *free_slots;
    uint32_t free_count, slot_count, shard;
    LIST_ENTRY(pool_slab) link; /* in its lane, or among the retired */

    pool_slot slots[]; /* and one more with no address, for what is left over at the end */
};

/* Either an extent, or a slot and its slab. */
typedef struct {
    pool_extent *extent;
    pool_slab *slab;
    pool_slot *slot;
} pool_block;

typedef struct {
    uint64_t occupied[FIT_BINS / 64 + 1];
    fit_link bins[FIT_BINS];
} fit_index;

struct pool_lane {
    mc_pool *pool;
    mc_queue *queue;  /* NULL in the clean lane */
    uint64_t settled; /* nothing here is from this epoch or before, unless it is anchored */
    LIST_ENTRY(pool_lane) in_pool, in_queue;
    size_t slab_count;
    LIST_HEAD(, pool_slab) slabs[SLAB_SHARDS * CLASS_COUNT];
    fit_index extents[ARENA_COUNT];
};

/* Of a marked pool; see marks.h. */
typedef struct {
    int64_t live_bytes, peak_live_bytes; /* as asked for, which is what users are told */
} pool_marks;

/* See quarantine.h. */
typedef struct {
    deferred_blocks newer, older;
    uint64_t newer_bytes;
} pool_quarantine;

typedef struct extent_batch extent_batch;

struct mc_pool {
    const mc_table *table;
    pool_depot *depot;
    mc_memory_spec spec;
    mc_pool_source source;
    bool synchronous; /* as its device: all free memory is clean */
    bool ordered;     /* a queue can reuse what it freed at once, and so has a lane and caches */
    bool anchored;    /* a chunk serves one queue at a time */
    bool fixed;       /* it lives in the caller's memory */
    bool prepaid;     /* the large arena has memory that was meant for blocks of all sizes */
    bool roomy;       /* slabs and a second arena waste little of what it may hold */
    bool marked;      /* a memory checker is told of its blocks */
    size_t page;      /* 0 if it grows by chunks */

    uint64_t limit, threshold, largest_block;
    int64_t live_bytes, peak_live_bytes; /* without what caches have not settled yet */
    uint64_t lent_blocks;                /* live, or in a cache */
    uint64_t reserved_bytes, peak_reserved_bytes, arena_bytes[ARENA_COUNT], driver_calls;
    uint64_t waiting_bytes; /* freed, but in no lane until a queue has caught up */
    uint64_t graph_bytes;   /* freed, but still a graph's */
    uint64_t spared_bytes;  /* in chunks that were added so as not to split a huge idle one */
    uint64_t slab_bytes, slabs_denied;

    mc_out_of_memory_callback *on_out_of_memory;
    void *callback_data;
    pool_marks marks;
    pool_quarantine quarantine;

    pool_extent nobody[2]; /* stand in for neighbours that are not free; each alone in bin 0 */
    pool_extent *spare_extents;
    size_t spare_count;
    extent_batch *extent_batches;

    LIST_ENTRY(mc_pool) link;
    LIST_HEAD(, pool_region) regions;
    LIST_HEAD(, pool_cache) caches;
    pool_cache *latest_cache;     /* to be opened; may be NULL */
    LIST_HEAD(, pool_lane) lanes; /* of queues */
    pool_lane clean;
};

struct pool_depot {
    _Atomic uintptr_t slab_map[SLAB_MAP_SIZE];   /* see slab.h; first, for mc_free */
    _Atomic uintptr_t slabs_start, slabs_length; /* around all slabs; they order nothing */

    mc_pool defaults[KIND_COUNT]; /* one that is not in use has no table */
    mc_device *device;
    pool_depot *next;

    pthread_mutex_t mutex;
    _Atomic(struct pool_thread *) resident; /* changed under the mutex */
    _Atomic(const void *) locker; /* who has the mutex; only that thread can find itself here */
    const void *last_locker;
    unsigned streak; /* how often in a row that was */
    bool locked_for_fork;

    atomic_uint pools_with_threshold; /* a hint, which orders nothing */
    bool driver_refused;              /* the latest failure to grow was not a limit's doing */

    LIST_HEAD(, mc_pool) pools;
    TAILQ_HEAD(queue_list, mc_queue) queues; /* none on a synchronous device */
    unsigned queues_seated;
    LIST_HEAD(, pool_graph) graphs;
    LIST_HEAD(, callback_frame) callbacks;
    LIST_HEAD(, pool_slab) retired_slabs;
    size_t retired_count;
    kit_span_set regions;
    hash_table extents, slabs, holds, imports; /* many slabs would spread the live extents thin */
};

#endif
