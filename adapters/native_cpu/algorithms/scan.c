/* Scans. A tile is reduced, adds its total to the chain's, and is then scanned from the cache, so
 * memory is read once. */
#include <stdalign.h>

#include "algorithms/jobs.h"
#include "operator.h"
#include "tiles.h"

typedef struct {
    const kit_scan_job *job;
    cpu_operator op;
    cpu_scan_mode mode;
    alignas(64) uint64_t carry; /* under the chain's lock: the total of the tiles so far */
} scanning;

static void scan_tile(void *data, const cpu_tile *tile)
{
    scanning *self = data;
    uint64_t total = cpu_operator_reduce(&self->op, self->job->in, tile->first, tile->end);
    cpu_chain_enter(tile);
    uint64_t carry = self->carry;
    self->carry = self->op.fold->combine(carry, total);
    cpu_chain_leave(tile);
    cpu_operator_scan(&self->op, self->job->in, tile->first, tile->end, self->job->out, carry,
                      self->mode);
}

static void scan(void *data)
{
    scanning *self = data;
    const kit_scan_job *job = self->job;
    if (job->n * self->op.fold->size < CPU_PARALLEL_BYTES)
        cpu_operator_scan(&self->op, job->in, 0, job->n, job->out, self->carry, self->mode);
    else
        cpu_chain_run(job->n, CPU_TILE_BYTES / self->op.fold->size, scan_tile, self);
}

mc_status adapter_scan(mc_queue *queue, const kit_scan_job *job)
{
    if (job->options.keys || !cpu_is_built_in(&job->op)) return kit_portable_scan(queue, job);
    scanning self = {.job = job, .carry = cpu_operator_start(&job->op, job->options.initial)};
    cpu_operator_init(&self.op, &job->op);
    /* An initial NaN is skipped like any other. */
    if (job->op.kind != MC_OP_SUM)
        self.carry = self.op.fold->combine(self.op.fold->identity, self.carry);
    self.mode.exclusive = job->options.exclusive;
    self.mode.streaming = job->n * self.op.out_size >= CPU_STREAMING_BYTES && job->in != job->out;
    self.mode.ahead = cpu_chain_ahead(job->n * self.op.in_size, CPU_TILE_BYTES);
    return cpu_in_turn(queue, scan, &self);
}
