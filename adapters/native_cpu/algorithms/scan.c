/* Scans. A tile is reduced, adds its total to the chain's, and is then scanned from the cache, so
 * memory is read once. With keys, only its last run is reduced. */
#include <stdalign.h>

#include "algorithms/jobs.h"
#include "compact.h"
#include "operator.h"
#include "tiles.h"

#define KEYS_AHEAD 4096 /* bytes */

typedef struct {
    const kit_scan_job *job;
    cpu_operator op;
    cpu_scan_mode mode;
    uint64_t seed;
    alignas(64) uint64_t carry; /* under the chain's lock: the total so far, of the last run */
} scanning;

/* Marks the keys that start a run, among at most CPU_BLOCK. */
static void mark_heads(const scanning *self, size_t first, size_t n, uint64_t *heads)
{
    const mc_scan_options *options = &self->job->options;
    mc_type type = options->equality.element.type;
    size_t size = kit_type_size(type), skipped = first == 0; /* the very first has no neighbour */
    heads[(n - 1) / CPU_GROUP] = 0;
    CPU_CHOSEN(cpu_compaction)
        ->mark_tails(type, (const char *)options->keys + (first + skipped - 1) * size, n - skipped,
                     heads, KEYS_AHEAD);
    for (size_t word = 0, carried = 1; skipped && word * CPU_GROUP < n; word++) {
        uint64_t tails = heads[word];
        heads[word] = tails << 1 | carried;
        carried = tails >> (CPU_GROUP - 1);
    }
}

/* Gives the position of the tile's last head, or its end if it has none. */
static size_t last_head(const scanning *self, const cpu_tile *tile)
{
    for (size_t end = tile->end, n; (n = kit_smaller(end - tile->first, CPU_BLOCK)); end -= n) {
        uint64_t heads[CPU_BLOCK / CPU_GROUP];
        mark_heads(self, end - n, n, heads);
        for (size_t word = (n - 1) / CPU_GROUP + 1; word--;)
            if (heads[word])
                return end - n + (word + 1) * CPU_GROUP - 1 - (size_t)__builtin_clzll(heads[word]);
    }
    return tile->end;
}

static void scan_runs(const scanning *self, size_t first, size_t end, uint64_t carry)
{
    const kit_scan_job *job = self->job;
    const cpu_operator *op = &self->op;
    for (size_t n; (n = kit_smaller(end - first, CPU_BLOCK)); first += n) {
        uint64_t heads[CPU_BLOCK / CPU_GROUP], before = carry;
        cpu_block scanned;
        mark_heads(self, first, n, heads);
        const void *lanes = cpu_operator_lanes(op, job->in, first, n, &scanned);
        carry = op->fold->scan_runs(lanes, heads, n, &scanned, before, op->widen ? 0 : KEYS_AHEAD);
        if (job->options.exclusive || job->options.initial)
            op->fold->seed_runs(&scanned, heads, n, before, self->seed, job->options.exclusive);
        cpu_operator_store(op, &scanned, n, job->out, first);
    }
}

static void scan_items(const scanning *self, size_t first, size_t end, uint64_t carry)
{
    const kit_scan_job *job = self->job;
    if (job->options.keys)
        scan_runs(self, first, end, carry);
    else
        cpu_operator_scan(&self->op, job->in, first, end, job->out, carry, self->mode);
}

static void scan_tile(void *data, const cpu_tile *tile)
{
    scanning *self = data;
    size_t head = self->job->options.keys ? last_head(self, tile) : tile->end;
    bool restarts = head < tile->end;
    uint64_t total =
        cpu_operator_reduce(&self->op, self->job->in, restarts ? head : tile->first, tile->end);
    cpu_chain_enter(tile);
    uint64_t carry = self->carry;
    self->carry = restarts ? total : self->op.fold->combine(carry, total);
    cpu_chain_leave(tile);
    scan_items(self, tile->first, tile->end, carry);
}

static void scan(void *data)
{
    scanning *self = data;
    const kit_scan_job *job = self->job;
    if (job->n * self->op.fold->size < CPU_PARALLEL_BYTES)
        scan_items(self, 0, job->n, self->carry);
    else
        cpu_chain_run(job->n, CPU_TILE_BYTES / self->op.fold->size, scan_tile, self);
}

mc_status adapter_scan(mc_queue *queue, const kit_scan_job *job)
{
    if ((job->options.keys && job->options.equality.body) || !cpu_is_built_in(&job->op))
        return kit_portable_scan(queue, job);
    scanning self = {.job = job, .carry = cpu_operator_start(&job->op, job->options.initial)};
    cpu_operator_init(&self.op, &job->op);
    /* An initial NaN is skipped like any other. */
    if (job->op.kind != MC_OP_SUM)
        self.carry = self.op.fold->combine(self.op.fold->identity, self.carry);
    self.seed = self.carry;
    self.mode.exclusive = job->options.exclusive;
    self.mode.streaming = job->n * self.op.out_size >= CPU_STREAMING_BYTES && job->in != job->out;
    self.mode.ahead = cpu_chain_ahead(job->n * self.op.in_size, CPU_TILE_BYTES);
    return cpu_in_turn(queue, scan, &self);
}
