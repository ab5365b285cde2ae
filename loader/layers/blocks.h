/* The memory that the program holds while a layer is on. An adapter's own scratch never shows here.
 *
 * An adapter may give an address to one thread before the free of it has returned to another. So a
 * block is `claimed` before its free, and ends either when that succeeds or when a new block covers
 * it, whichever comes first. That keeps records and trace in order with no lock around the free. */
#ifndef LOADER_LAYERS_BLOCKS_H
#define LOADER_LAYERS_BLOCKS_H

#include <pthread.h>
#include <sys/queue.h>

#include "call.h"

/* The kinds are apart because a pool's blocks may lie inside the others. */
typedef enum { POOL_BLOCK, RAW_BLOCK, RESERVATION, IMPORT, HEAP_BLOCK, BLOCK_KINDS } block_kind;

typedef struct block {
    tree_node node; /* its key is the block's address */
    size_t size;    /* as requested */
    block_kind kind;
    mc_memory_kind memory;
    handle_record *device;
    const char *made_by;
    origin origin;
    uint16_t guard; /* bytes after `size` that hold the guard's pattern */
    bool traced;    /* the trace has it as live */
    union {
        mc_pool *pool;          /* as the program holds it */
        struct page_map *pages; /* of a reservation, or NULL; freed with the block */
    };
} block;

/* On the stack of a thread whose call may end a block. */
typedef struct claim {
    block *block; /* NULL if there is none */
    bool ended;
    const char *call;
    const mc_queue *queue;
    pthread_t thread;
    LIST_ENTRY(claim) link;
} claim;

static inline char *block_start(const block *self)
{
    return (char *)self->node.key;
}

/* A record for what `maker` is about to get, or NULL when that call has been refused. */
block *block_prepare(call *maker, block_kind kind);

/* Takes over a prepared record whose size is set. */
void block_add(block *self, void *start, const mc_queue *queue);

/* Claims the live block of this kind at `start`, if it is of the call's device and of the pool that
 * the call is made on, if any. block_settle must follow. Rejects the call if the block is claimed
 * already: were it to win the race, the first claim would read a guard that is gone. */
void block_claim(claim *self, call *by, block_kind kind, const void *start, const mc_queue *queue);
void block_settle(claim *self, bool freed);

/* These set the cause to the block that the address is in: a live or lately freed one, or only the
 * latter. False if they know none. */
bool block_explain(const void *address);
bool block_explain_freed(const void *address);

/* The devices on which a block has been freed, linked by `next_freeing`. The list only grows, at
 * its front. */
const handle_record *blocks_first_freeing_device(void);

/* Sets the cause to `lead` and a description of the block. Not under the lock: pass a copy. */
void block_describe(const char *lead, const block *self);

/* The rest need the lock. */

/* The block of this kind that starts last at or before `address`, or NULL. */
block *block_before(block_kind kind, const void *address);

/* The block of this kind that holds `address`, in its guard too; or NULL. */
block *block_around(block_kind kind, const void *address);

void blocks_walk(void (*visit)(void *record));

/* Drops the claims of the threads that a forked child lacks, whose stacks it will use again. */
void blocks_forget_other_threads(void);

#endif
