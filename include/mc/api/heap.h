/* The host's side of a heap, in which kernels call mc_heap_malloc and mc_heap_free (mc/kernel.h).
 * Calls that read or change a heap first wait for the queues of its device, and their figures are
 * exact. */
#ifndef MC_API_HEAP_H
#define MC_API_HEAP_H

#include "types.h"

/* The size of the smallest heap, in bytes. */
#define MC_HEAP_MIN_SIZE ((size_t)64 << 10)

/* The size of the largest heap, if the device's memory allows. */
#define MC_HEAP_MAX_SIZE ((size_t)1 << 42)

/* A heap of `size` bytes, metadata included, ready for every queue and stream of the device. Size 0
 * gives NULL; any other below MC_HEAP_MIN_SIZE is refused. */
MC_API mc_status mc_heap_create(mc_device *device, size_t size, mc_heap **heap);

/* How a program learns that its heap was full. */
typedef enum {
    MC_HEAP_RETURN_NULL, /* a failed malloc returns NULL and is counted */
    MC_HEAP_FAIL_WAIT    /* and the next mc_queue_wait gives MC_ERROR_OUT_OF_MEMORY, once */
} mc_heap_exhaustion;

/* How a heap is made. Zero is the default in every field but `size`. */
typedef struct {
    size_t size;      /* in bytes, metadata included */
    size_t max_size;  /* how far mc_heap_grow may take it; needs MC_CAN_MAP_PAGES */
    size_t alignment; /* of every block: a power of two up to 4096; at least 16 applies */
    void *memory;     /* `size` bytes that the device reaches and that outlive the heap */
    mc_heap_exhaustion on_exhaustion;
    uint32_t reserved[7]; /* must be zero */
} mc_heap_options;

/* As mc_heap_create, with these options, which are read during the call only. */
MC_API mc_status mc_heap_create_with(mc_device *device, const mc_heap_options *options,
                                     mc_heap **heap);

/* Waits for the device's queues, and destroys the heap. Live blocks end with it. */
MC_API mc_status mc_heap_destroy(mc_heap *heap);

/* The mc_heap_ref, for kernels and threads that users launch themselves. NULL for NULL. */
MC_API void *mc_heap_address(mc_heap *heap);

/* A heap's figures. */
typedef enum {
    MC_HEAP_LIVE_BLOCKS,
    MC_HEAP_LIVE_BYTES, /* the sum of their usable sizes */
    MC_HEAP_FAILED_MALLOCS,
    MC_HEAP_BAD_FREES, /* double, foreign and interior frees, all refused */
    MC_HEAP_SIZE,      /* metadata included */
    MC_HEAP_CAPACITY,  /* the largest block that the empty heap serves */
    MC_HEAP_FREE_BYTES /* in pages that no block uses, which serve any size */
} mc_heap_key;

/* Reads one figure. */
MC_API mc_status mc_heap_get(mc_heap *heap, mc_heap_key key, uint64_t *value);

/* How many mallocs of `block_size` bytes would now succeed, one after another. */
MC_API mc_status mc_heap_available(mc_heap *heap, size_t block_size, uint64_t *count);

/* What one size class holds. */
typedef struct {
    uint64_t block_size; /* usable bytes; 0 stands for all blocks that take whole pages */
    uint64_t live_blocks;
    uint64_t free_blocks;    /* in the pages that this class holds */
    uint64_t reserved_bytes; /* those pages */
} mc_heap_class_use;

/* Stores up to `capacity` of the size classes that hold memory, smallest first, and in `count` how
 * many there are. */
MC_API mc_status mc_heap_classes(mc_heap *heap, mc_heap_class_use *classes, size_t capacity,
                                 size_t *count);

/* Gets a live block's device address and usable size. Returns false to end the walk. */
typedef bool mc_heap_visitor(void *block, size_t size, void *data);

/* Visits the blocks that were live at the call, by rising address. The visitor may call the API. */
MC_API mc_status mc_heap_walk(mc_heap *heap, mc_heap_visitor *visit, void *data);

/* Verifies the metadata. MC_ERROR_DEVICE names the first thing that a stray write has damaged. */
MC_API mc_status mc_heap_check(mc_heap *heap);

/* Frees every block and zeroes the counts, touching only the metadata. */
MC_API mc_status mc_heap_reset(mc_heap *heap);

/* Raises the heap's size, up to its max_size. Blocks and the mc_heap_ref stay where they are. No
 * kernel may be launched on the heap until this returns. */
MC_API mc_status mc_heap_grow(mc_heap *heap, size_t size);

/* A copy in host memory of a heap's live blocks. It may outlive the heap. */
typedef struct mc_heap_snapshot mc_heap_snapshot;

/* Copies the blocks that are live now. Later changes to the heap do not reach the copy. */
MC_API mc_status mc_heap_snapshot_create(mc_heap *heap, mc_heap_snapshot **snapshot);

/* Frees the copy, and so ends the addresses that mc_heap_snapshot_translate gave. */
MC_API mc_status mc_heap_snapshot_destroy(mc_heap_snapshot *snapshot);

/* Where the byte at a device address lies in the copy. NULL gives NULL, so that a linked list ends
 * as it does on the device. An address that was in no live block is refused. */
MC_API mc_status mc_heap_snapshot_translate(mc_heap_snapshot *snapshot, const void *device_ptr,
                                            void **host_ptr);

#endif
