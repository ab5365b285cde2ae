/* Reductions and the search for an extreme: each piece of the input is reduced, then the pieces. */
#include "algorithms/jobs.h"
#include "algorithms/shape.h"
#include "operator.h"
#include "tiles.h"

#define MAX_PIECES 1024

typedef struct {
    cpu_operator op;
    const void *in;
    size_t n;
    void *out;       /* or NULL */
    uint64_t *index; /* or NULL */
    size_t piece_items;
    uint64_t *totals; /* of the pieces */
} reduction;

static size_t end_of_piece(const reduction *job, size_t piece)
{
    return kit_smaller((piece + 1) * job->piece_items, job->n);
}

static void reduce_piece(void *data, size_t piece)
{
    const reduction *job = data;
    job->totals[piece] =
        cpu_operator_reduce(&job->op, job->in, piece * job->piece_items, end_of_piece(job, piece));
}

/* A piece of NaNs has the identity as its total without holding it, so the search may go on. */
static size_t position_of(const reduction *job, uint64_t extreme)
{
    for (size_t piece = 0; piece * job->piece_items < job->n; piece++) {
        if (job->totals[piece] != extreme) continue;
        size_t end = end_of_piece(job, piece);
        size_t found = cpu_operator_find(&job->op, job->in, piece * job->piece_items, end, extreme);
        if (found < end) return found;
    }
    return job->n;
}

static void reduce(void *data)
{
    reduction *job = data;
    size_t pieces = 1;
    if (job->n * job->op.in_size < 2 * CPU_PARALLEL_BYTES) {
        job->piece_items = job->n;
        reduce_piece(job, 0);
    } else {
        size_t tile_items = CPU_TILE_BYTES / job->op.in_size;
        job->piece_items = kit_divide_up(job->n, tile_items * MAX_PIECES) * tile_items;
        pieces = kit_divide_up(job->n, job->piece_items);
        cpu_each_piece(pieces, reduce_piece, job);
    }
    uint64_t total = job->totals[0];
    for (size_t piece = 1; piece < pieces; piece++)
        total = job->op.fold->combine(total, job->totals[piece]);
    if (job->index) *job->index = position_of(job, total);
    if (job->out) cpu_operator_store_one(&job->op, total, job->out);
}

static mc_status run(mc_queue *queue, const mc_op *op, reduction *job)
{
    uint64_t totals[MAX_PIECES];
    job->totals = totals;
    cpu_operator_init(&job->op, op);
    return cpu_in_turn(queue, reduce, job);
}

mc_status adapter_reduce(mc_queue *queue, const kit_reduce_job *job)
{
    if (job->map || !cpu_is_built_in(&job->op)) return kit_portable_reduce(queue, job);
    return run(queue, &job->op, &(reduction){.in = job->in, .n = job->n, .out = job->out});
}

mc_status adapter_extreme(mc_queue *queue, const kit_extreme_job *job)
{
    return run(queue, &job->op,
               &(reduction){.in = job->in, .n = job->n, .out = job->value, .index = job->index});
}
