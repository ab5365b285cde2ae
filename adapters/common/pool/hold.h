/* Blocks that more than the freeing queue has a claim on: other queues, named by mc_use_on, and
 * captured graphs. Such a block becomes clean when it is dead and its last claim has ended. All of
 * this is under the lock, and `capture` is the queue's capture id, or 0. */
#ifndef KIT_POOL_HOLD_H
#define KIT_POOL_HOLD_H

#include "block.h"

/* Gives the queue, or its graph, a claim on a live block. */
mc_status hold_use(const pool_block *block, mc_queue *queue, uint64_t capture);

/* Makes a dead, clean block live and the graph's. */
mc_status hold_lend_to_graph(const pool_block *block, mc_queue *queue, uint64_t capture,
                             void **ptr);

/* Makes a block live again that this capture allocated and then freed on this queue. */
bool hold_lend_again(mc_pool *pool, mc_queue *queue, uint64_t capture, size_t size,
                     size_t alignment, void **ptr);

/* For a dead block that has a hold, or is freed during a capture. `queue` may be NULL. */
void hold_release(const pool_block *block, mc_queue *queue, uint64_t capture);

void hold_settle_queue(mc_queue *queue, uint64_t finished);
void hold_settle_graphs(pool_depot *depot);

/* Ends the queue's claims on live blocks. */
void hold_forget_uses(mc_queue *queue);

#endif
