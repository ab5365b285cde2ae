#include "hold.h"

#include <stdlib.h>

#include "order.h"

typedef struct pool_hold pool_hold;

typedef struct pool_claim {
    pool_hold *hold;
    const void *owner; /* a queue or a graph */
    bool of_queue;
    uint64_t epoch; /* of the queue, when the block was freed */
    LIST_ENTRY(pool_claim) in_hold;
    TAILQ_ENTRY(pool_claim) in_owner;
} pool_claim;

struct pool_hold {
    hash_entry entry; /* in the depot's table while the block is live */
    pool_block block;
    uint64_t *counted_in; /* which of the pool's figures has the dead block; NULL while it lives */
    uint64_t born_in;     /* the capture that allocated it, or 0 */
    uint64_t freed_on;    /* a spare's queue, by serial */
    LIST_HEAD(, pool_claim) claims;
    LIST_ENTRY(pool_hold) in_spares;
    pool_claim first_claim; /* most holds need no other */
    pool_claim last_claim;  /* for the freeing queue, so that a free needs no memory */
};

typedef struct pool_graph {
    uint64_t capture;
    atomic_bool released; /* the driver's callback sets this, and then never touches the graph */
    TAILQ_HEAD(, pool_claim) claims;
    LIST_HEAD(, pool_hold) spares; /* dead blocks that nothing but this graph has used */
    LIST_ENTRY(pool_graph) link;
} pool_graph;

/* Holds and claims */

static pool_hold *find_hold(pool_depot *depot, const pool_block *block)
{
    return hash_find(&depot->holds, block_start(block));
}

static pool_hold *create_hold(const pool_block *block)
{
    pool_hold *hold = malloc(sizeof *hold);
    if (hold) *hold = (pool_hold){.entry.key = block_start(block), .block = *block};
    return hold;
}

static void release_if_unclaimed(pool_hold *hold)
{
    if (!hold->counted_in || !LIST_EMPTY(&hold->claims)) return;
    *hold->counted_in -= block_size(&hold->block);
    order_release(&hold->block, NULL);
    free(hold);
}

static bool has_claim(const pool_hold *hold, const void *owner)
{
    const pool_claim *claim = LIST_FIRST(&hold->claims);
    while (claim && claim->owner != owner)
        claim = LIST_NEXT(claim, in_hold);
    return claim != NULL;
}

static pool_claim *new_claim(pool_hold *hold)
{
    return hold->first_claim.hold ? malloc(sizeof(pool_claim)) : &hold->first_claim;
}

static pool_claim *add_claim(pool_hold *hold, pool_claim *claim, const void *owner, bool of_queue)
{
    if (!claim) return NULL;
    *claim = (pool_claim){.hold = hold, .owner = owner, .of_queue = of_queue};
    LIST_INSERT_HEAD(&hold->claims, claim, in_hold);
    return claim;
}

/* Its owner has let go of it. */
static void end_claim(pool_claim *claim)
{
    pool_hold *hold = claim->hold;
    LIST_REMOVE(claim, in_hold);
    if (claim != &hold->first_claim && claim != &hold->last_claim) free(claim);
    release_if_unclaimed(hold);
}

/* Queues */

static mc_status claim_for_queue(pool_hold *hold, mc_queue *queue, bool is_last)
{
    if (has_claim(hold, queue)) return MC_OK;
    pool_claim *claim = add_claim(hold, is_last ? &hold->last_claim : new_claim(hold), queue, true);
    if (!claim) return kit_fail_host_memory();
    TAILQ_INSERT_TAIL(&queue->timeline.uses, claim, in_owner);
    return MC_OK;
}

static void start_waiting(pool_claim *claim)
{
    kit_timeline *timeline = &((mc_queue *)claim->owner)->timeline;
    claim->epoch = timeline_stamp(timeline);
    TAILQ_REMOVE(&timeline->uses, claim, in_owner);
    TAILQ_INSERT_TAIL(&timeline->claims, claim, in_owner);
}

void hold_settle_queue(mc_queue *queue, uint64_t finished)
{
    pool_claim *claim = TAILQ_FIRST(&queue->timeline.claims);
    for (pool_claim *next; claim && claim->epoch <= finished; claim = next) {
        next = TAILQ_NEXT(claim, in_owner);
        TAILQ_REMOVE(&queue->timeline.claims, claim, in_owner);
        end_claim(claim);
    }
}

void hold_forget_uses(mc_queue *queue)
{
    TAILQ_CONCAT(&queue->timeline.claims, &queue->timeline.uses, in_owner);
    hold_settle_queue(queue, UINT64_MAX);
}

/* Graphs */

static pool_graph *find_graph(pool_depot *depot, uint64_t capture)
{
    pool_graph *graph = LIST_FIRST(&depot->graphs);
    while (graph && graph->capture != capture)
        graph = LIST_NEXT(graph, link);
    return graph;
}

/* Takes no lock, whose holder may be waiting for the driver's thread that calls this. */
static void note_release(void *graph)
{
    atomic_store(&((pool_graph *)graph)->released, true);
}

static mc_status graph_for(mc_queue *queue, uint64_t capture, pool_graph **result)
{
    if ((*result = find_graph(queue->depot, capture))) return MC_OK;
    pool_graph *graph = calloc(1, sizeof *graph);
    if (!graph) return kit_fail_host_memory();
    mc_status status = kit_backend.stream_capture_hold(queue->stream, note_release, graph);
    if (status != MC_OK) {
        free(graph);
        return status;
    }
    graph->capture = capture;
    TAILQ_INIT(&graph->claims);
    LIST_INSERT_HEAD(&queue->depot->graphs, graph, link);
    *result = graph;
    return MC_OK;
}

static mc_status claim_for_graph(pool_hold *hold, mc_queue *queue, uint64_t capture)
{
    pool_graph *graph;
    KIT_TRY(graph_for(queue, capture, &graph));
    if (has_claim(hold, graph)) return MC_OK;
    pool_claim *claim = add_claim(hold, new_claim(hold), graph, false);
    if (!claim) return kit_fail_host_memory();
    TAILQ_INSERT_TAIL(&graph->claims, claim, in_owner);
    return MC_OK;
}

void hold_settle_graphs(pool_depot *depot)
{
    for (pool_graph *graph = LIST_FIRST(&depot->graphs), *next; graph; graph = next) {
        next = LIST_NEXT(graph, link);
        if (!atomic_load(&graph->released)) continue;
        for (pool_claim *claim = TAILQ_FIRST(&graph->claims), *later; claim; claim = later) {
            later = TAILQ_NEXT(claim, in_owner);
            end_claim(claim);
        }
        LIST_REMOVE(graph, link);
        free(graph);
    }
}

/* Blocks */

static void *lend(pool_depot *depot, pool_hold *hold)
{
    void *start = block_lend(&hold->block);
    block_mark_held(&hold->block);
    hash_add(&depot->holds, &hold->entry);
    return start;
}

mc_status hold_use(const pool_block *block, mc_queue *queue, uint64_t capture)
{
    pool_hold *hold = find_hold(queue->depot, block);
    if (!hold) {
        if (!(hold = create_hold(block))) return kit_fail_host_memory();
        mc_status status = block_mark_held(block);
        if (status != MC_OK) {
            free(hold);
            return status;
        }
        hash_add(&queue->depot->holds, &hold->entry);
    }
    return capture ? claim_for_graph(hold, queue, capture) : claim_for_queue(hold, queue, false);
}

mc_status hold_lend_to_graph(const pool_block *block, mc_queue *queue, uint64_t capture, void **ptr)
{
    pool_hold *hold = create_hold(block);
    mc_status status = hold ? claim_for_graph(hold, queue, capture) : kit_fail_host_memory();
    if (status != MC_OK) {
        free(hold);
        order_release(block, NULL);
        return status;
    }
    hold->born_in = capture;
    *ptr = lend(queue->depot, hold);
    return MC_OK;
}

bool hold_lend_again(mc_pool *pool, mc_queue *queue, uint64_t capture, size_t size,
                     size_t alignment, void **ptr)
{
    pool_graph *graph = find_graph(pool->depot, capture);
    pool_hold *best = NULL;
    size_t best_size = 2 * size + 1; /* a larger one is better left for a larger request */
    for (pool_hold *hold = graph ? LIST_FIRST(&graph->spares) : NULL; hold;
         hold = LIST_NEXT(hold, in_spares)) {
        size_t offered = block_size(&hold->block);
        if (offered >= size && offered < best_size && hold->freed_on == queue->serial &&
            block_pool(&hold->block) == pool && hold->entry.key % alignment == 0) {
            best = hold;
            best_size = offered;
        }
    }
    if (!best) return false;
    LIST_REMOVE(best, in_spares);
    *best->counted_in -= best_size;
    best->counted_in = NULL;
    *ptr = lend(pool->depot, best);
    return true;
}

/* The graph runs a queue's part in order, so that part can reuse its own device blocks. */
static bool keep_as_spare(pool_hold *hold, mc_queue *queue, uint64_t capture)
{
    if (hold->born_in != capture || LIST_NEXT(LIST_FIRST(&hold->claims), in_hold) ||
        !block_pool(&hold->block)->ordered)
        return false;
    hold->freed_on = queue->serial;
    LIST_INSERT_HEAD(&find_graph(queue->depot, capture)->spares, hold, in_spares);
    return true;
}

/* Where a graph's claim cannot be recorded, the only safe course is never to reuse the block. */
static void abandon(const pool_block *block, pool_hold *hold)
{
    kit_log(MC_LOG_ERROR, "the block at %p stays its graph's for good: %s",
            (void *)block_start(block), kit_cause());
    if (hold)
        add_claim(hold, &hold->last_claim, NULL, false);
    else
        block_pool(block)->graph_bytes += block_size(block);
}

void hold_release(const pool_block *block, mc_queue *queue, uint64_t capture)
{
    mc_pool *pool = block_pool(block);
    pool_hold *hold = find_hold(pool->depot, block);
    if (hold)
        hash_remove(&pool->depot->holds, &hold->entry);
    else
        hold = create_hold(block);

    mc_status claimed = hold && capture ? claim_for_graph(hold, queue, capture) : MC_OK;
    if (claimed == MC_ERROR_INVALID_ARGUMENT) capture = 0; /* it is spoilt, and yields no graph */
    if (!hold || (capture && claimed != MC_OK))
        abandon(block, hold);
    else if (queue && !(capture && keep_as_spare(hold, queue, capture)))
        claim_for_queue(hold, queue, true);
    if (!hold) return;

    hold->counted_in = &pool->waiting_bytes;
    for (pool_claim *claim = LIST_FIRST(&hold->claims); claim; claim = LIST_NEXT(claim, in_hold))
        if (claim->of_queue)
            start_waiting(claim);
        else
            hold->counted_in = &pool->graph_bytes;
    *hold->counted_in += block_size(block);
    release_if_unclaimed(hold);
}
