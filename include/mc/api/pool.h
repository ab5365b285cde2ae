/* Pools: queue-ordered allocation, called from the host.
 *
 * A block is allocated on a queue and freed on a queue of the same device, from any thread.
 * - A device block is for work queued after its allocation. To use or free it on another queue,
 *   first make that queue follow, with an event or a wait. Once freed, it can be reused on the
 *   freeing queue at once, and on another only after the work queued before the free.
 * - A host or shared block is handed out only when that work has finished, so the host may write it
 *   at once.
 * - While the queue's stream is captured into a graph, blocks allocated or freed on it stay the
 *   graph's: nothing outside it gets their memory until the graph is released.
 *
 * Before a pool reports MC_ERROR_OUT_OF_MEMORY, it takes back what other threads, other queues and
 * the device's other pools have cached, waiting for their work if it must. */
#ifndef MC_API_POOL_H
#define MC_API_POOL_H

#include "types.h"

/* Blocks */

/* A 256-byte aligned block from the default device pool. */
MC_API mc_status mc_alloc(mc_queue *queue, size_t size, void **ptr);

/* Frees a block of any pool of the queue's device. Refuses anything but the start of a live block,
 * and never fails for lack of memory. */
MC_API mc_status mc_free(mc_queue *queue, void *ptr);

/* `alignment` is a power of two, or 0 for 256. `queue` is of the pool's device; with NULL, the
 * block is ready on every queue and stream when the call returns. Both hold for the next two calls
 * too. */
MC_API mc_status mc_pool_alloc(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                               void **ptr);

/* A block of `count` items that is zero for later work on `queue`. A host or shared block, and one
 * with no queue, is zero on return. */
MC_API mc_status mc_pool_calloc(mc_pool *pool, mc_queue *queue, size_t count, size_t item_size,
                                size_t alignment, void **ptr);

/* Resizes the block `*ptr` of this pool, in place if it can, and keeps its leading contents. NULL
 * allocates, and size 0 frees. On failure `*ptr` and its block are as before. A host or shared
 * block, and one with no queue, has its contents on return. */
MC_API mc_status mc_pool_realloc(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                                 void **ptr);

/* `height` rows of `width` bytes. Rows are `*pitch` bytes apart, and each is 256-byte aligned. */
MC_API mc_status mc_pool_alloc_pitched(mc_pool *pool, mc_queue *queue, size_t width, size_t height,
                                       size_t *pitch, void **ptr);

/* Frees a block of this pool with no queue: first waits for the work queued so far on all of the
 * device's queues. Wait yourself for streams that no queue wraps. */
MC_API mc_status mc_pool_free(mc_pool *pool, void *ptr);

/* Says that the live block containing `ptr` is also in use on `queue`. After its free, it is not
 * reused before the work queued there by then has finished. */
MC_API mc_status mc_use_on(mc_queue *queue, const void *ptr);

/* What mc_block_query tells of a block. */
typedef struct {
    mc_pool *pool;
    mc_device *device;
    mc_memory_kind kind;
    void *base;
    size_t size; /* usable: at least what was asked for */
} mc_block_info;

/* Describes the live block that contains `ptr`, in any pool of the device.
 * MC_ERROR_INVALID_ARGUMENT if there is none. */
MC_API mc_status mc_block_query(mc_device *device, const void *ptr, mc_block_info *info);

/* The usable size of the live block that starts at `ptr`; 0 for NULL. */
MC_API mc_status mc_usable_size(mc_device *device, const void *ptr, size_t *size);

/* Pools */

/* The device's own pool of that kind: borrowed, and alive as long as the process. Host and shared
 * pools need MC_CAN_HOST_MEMORY and MC_CAN_SHARED_MEMORY. */
MC_API mc_status mc_pool_default(mc_device *device, mc_memory_kind kind, mc_pool **pool);

/* A private pool with the default options. It holds no memory until it is used. */
MC_API mc_status mc_pool_create(mc_device *device, mc_memory_kind kind, mc_pool **pool);

/* Where a pool gets its memory, if not from the driver. The functions may be called on any thread
 * that uses the device's pools, one at a time. They may call mc_memory_alloc and mc_memory_free,
 * but nothing on this page, and they must not create or destroy queues. */
typedef struct {
    /* Gives `size` bytes of the pool's kind, 256-byte aligned, or NULL. */
    void *(*acquire)(void *data, size_t size);
    /* Takes back one result of `acquire`, which no queued work uses any more. */
    void (*release)(void *data, void *ptr, size_t size);
    void *data;
} mc_pool_source;

/* How a private pool gets its memory. Zero is the default for every field. `memory` and `source`
 * exclude each other, and the options from `shareable` to `bind_to_node`. */
typedef struct {
    mc_memory_kind kind;
    /* Grow by whole driver allocations, never by mapping pages, as CUDA-aware MPI may need.
     * MC_POOL_GROWTH=chunks in the environment sets this for every pool. */
    bool plain_chunks;
    bool shareable;    /* for mc_ipc_export; device memory only; needs MC_CAN_SHARE */
    bool huge_pages;   /* needs MC_CAN_PLACE */
    bool bind_to_node; /* to `numa_node`; needs MC_CAN_PLACE */
    uint32_t numa_node;
    /* The pool's only memory: of its kind, part of no other pool, and the caller's again after
     * mc_pool_destroy. The pool uses the 256-byte aligned part, and keeps no metadata there. */
    void *memory;
    size_t memory_size;
    mc_pool_source source;
} mc_pool_options;

/* A private pool with these options, which are read during the call only. */
MC_API mc_status mc_pool_create_with(mc_device *device, const mc_pool_options *options,
                                     mc_pool **pool);

/* Waits for the work that may use the pool's freed blocks, and returns all its memory. Refuses a
 * default pool, and one with blocks that are live or belong to a graph. */
MC_API mc_status mc_pool_destroy(mc_pool *pool);

/* A pool's settings and figures. */
typedef enum {
    /* The most that the pool may reserve; UINT64_MAX, the default, is none. Setting it trims the
     * pool as far as the live blocks allow, and the pool does not grow while it is above. */
    MC_POOL_LIMIT_BYTES,
    MC_POOL_LIVE_BLOCKS,
    MC_POOL_LIVE_BYTES,          /* the live blocks' usable sizes */
    MC_POOL_RESERVED_BYTES,      /* held from the driver */
    MC_POOL_PEAK_RESERVED_BYTES, /* setting a peak to 0 starts it afresh */
    MC_POOL_DRIVER_CALLS,        /* calls that obtain or return memory */
    /* Exact while one thread uses one queue; otherwise off by at most what the caches hold. */
    MC_POOL_PEAK_LIVE_BYTES,
    /* While more than this is reserved, idle memory goes back to the driver in each mc_queue_wait
     * on the device. UINT64_MAX, the default, keeps everything. */
    MC_POOL_RELEASE_THRESHOLD_BYTES
} mc_pool_key;

/* Sets the limit, the threshold or a peak. Other keys are refused. */
MC_API mc_status mc_pool_set(mc_pool *pool, mc_pool_key key, uint64_t value);

/* Reads a setting or a figure. It does not wait for queued work. */
MC_API mc_status mc_pool_get(mc_pool *pool, mc_pool_key key, uint64_t *value);

/* Grows the pool now, if it must, so that one block of `size` bytes, or smaller ones in its place,
 * need no driver call. */
MC_API mc_status mc_pool_reserve(mc_pool *pool, size_t size);

/* Returns idle memory to the driver until at most `keep_bytes` are reserved or none is idle. Waits
 * for the work that may use it. */
MC_API mc_status mc_pool_trim(mc_pool *pool, size_t keep_bytes);

/* Called when a request for `size` bytes is about to fail, on the thread that made it and with no
 * lock held. It may free blocks or raise the limit, and returns true to have the request tried
 * again. Allocations that it makes itself fail without calling it. */
typedef bool mc_out_of_memory_callback(void *data, mc_pool *pool, size_t size);

/* Replaces the pool's callback; NULL removes it. */
MC_API mc_status mc_pool_on_out_of_memory(mc_pool *pool, mc_out_of_memory_callback *callback,
                                          void *data);

/* Sharing with another process on the same machine. Needs MC_CAN_SHARE. */

/* Names a block for another process. Plain bytes, to send by any means. */
typedef struct {
    uint8_t bytes[128];
} mc_ipc_handle;

/* Names the live block that starts at `ptr`, in a shareable pool. Keep the block live while others
 * have it open, and order their work with yours. They can reach the pool's other blocks too. */
MC_API mc_status mc_ipc_export(mc_device *device, const void *ptr, mc_ipc_handle *handle);

/* Maps another process's block on the same adapter. `size` may be NULL, or gets the usable size.
 * Refuses a damaged handle. A handle may be opened several times. */
MC_API mc_status mc_ipc_open(mc_device *device, const mc_ipc_handle *handle, void **ptr,
                             size_t *size);

/* Ends one mc_ipc_open. */
MC_API mc_status mc_ipc_close(mc_device *device, void *ptr);

#endif
