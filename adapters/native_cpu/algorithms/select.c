/* Selection, unique, reduce by key and run lengths. Each keeps some items of one or two
 * columns. Reduce by key keeps each run's first key, and its last value after a scan of the runs.
 *
 * A tile gathers what it keeps in its thread's buffers, learns its place from the chain, and copies
 * them there. By then all earlier tiles have been read, so it may overwrite them. */
#include <stdalign.h>
#include <string.h>

#include "algorithms/select.h"
#include "compact.h"
#include "operator.h"
#include "partition.h"
#include "tiles.h"
#include "workers.h"

enum { KEYS, VALUES, COLUMNS };

typedef struct {
    const char *in; /* NULL for the lengths of the runs */
    char *out;
    size_t size; /* of an item in a buffer; 0 if the column is not kept */
} column;

/* What some items come to. */
typedef struct {
    size_t kept[COLUMNS]; /* when reducing, these differ by the runs that are open at the ends */
    uint64_t carry;       /* when reducing: the last run's total so far */
    bool ends_run;        /* the next key starts another */
} outcome;

typedef struct {
    size_t first, n;
    uint64_t kept[CPU_BLOCK / CPU_GROUP], tails[CPU_BLOCK / CPU_GROUP];
} block;

typedef struct {
    size_t n;
    const uint8_t *flags; /* NULL to keep the first of each run of keys */
    mc_type key_type;
    column columns[COLUMNS];
    cpu_operator op; /* without a fold, values are not reduced */
    uint64_t *count;

    size_t tile_items;          /* 0 for a job too small to share */
    size_t ahead;               /* in items */
    char *buffers;              /* for each thread, a tile of each column */
    alignas(64) outcome so_far; /* under the chain's lock */
} selection;

static size_t row_size(const selection *job)
{
    return job->columns[KEYS].size + job->columns[VALUES].size;
}

/* Whether the key at a position differs from the one before. The input's two ends start runs. */
static bool starts_run(const selection *job, size_t position)
{
    if (position == 0 || position == job->n) return true;
    const char *before = job->columns[KEYS].in + (position - 1) * kit_type_size(job->key_type);
    uint64_t marks;
    CPU_CHOSEN(cpu_compaction)->mark_tails(job->key_type, before, 1, &marks, 0);
    return marks;
}

/* Marks the last and the first key of each run. `*head` says whether the next key is a first. */
static void mark_runs(const selection *job, block *items, bool *head)
{
    size_t size = kit_type_size(job->key_type), last = items->n - 1;
    bool ends_input = items->first + items->n == job->n;
    items->tails[last / CPU_GROUP] = 0;
    CPU_CHOSEN(cpu_compaction)
        ->mark_tails(job->key_type, job->columns[KEYS].in + items->first * size,
                     items->n - ends_input, items->tails, job->ahead * size);
    uint64_t carried = *head, last_bit = UINT64_C(1) << last % CPU_GROUP;
    for (size_t word = 0; word <= last / CPU_GROUP; word++) {
        items->kept[word] = items->tails[word] << 1 | carried;
        carried = items->tails[word] >> (CPU_GROUP - 1);
    }
    items->kept[last / CPU_GROUP] &= last_bit | (last_bit - 1);
    if (ends_input) items->tails[last / CPU_GROUP] |= last_bit;
    *head = items->tails[last / CPU_GROUP] & last_bit;
}

static void keep(const selection *job, int which, const block *items, char *to, outcome *result)
{
    const column *from = &job->columns[which];
    if (!from->size) return;
    result->kept[which] +=
        CPU_CHOSEN(cpu_compaction)
            ->compress(from->size, from->in + items->first * from->size, items->kept, items->n,
                       to + result->kept[which] * from->size, job->ahead * from->size);
}

/* A buffer gets lanes, since its first one still lacks the earlier tiles' part of its run. */
static void keep_totals(const selection *job, const block *items, char *to, outcome *result)
{
    const cpu_operator *op = &job->op;
    size_t size = op->fold->size;
    cpu_block scanned;
    const void *lanes =
        cpu_operator_lanes(op, job->columns[VALUES].in, items->first, items->n, &scanned);
    result->carry = op->fold->scan_runs(lanes, items->kept, items->n, &scanned, result->carry,
                                        op->widen ? 0 : job->ahead * size);
    bool narrows = op->narrow && !job->buffers;
    char *totals = narrows ? scanned.bytes : to + result->kept[VALUES] * size;
    size_t count =
        CPU_CHOSEN(cpu_compaction)->compress(size, &scanned, items->tails, items->n, totals, 0);
    if (narrows) cpu_operator_store(op, totals, count, to, result->kept[VALUES]);
    result->kept[VALUES] += count;
}

static void keep_lengths(const block *items, uint64_t *to, outcome *result)
{
    result->kept[VALUES] +=
        CPU_CHOSEN(cpu_compaction)
            ->measure_runs(items->tails, items->n, &result->carry, to + result->kept[VALUES]);
}

static bool totals_in_one_loop(const selection *job)
{
    const cpu_fold *fold = job->op.fold;
    return fold && fold->total_runs && job->columns[VALUES].in && !job->op.widen &&
           !kit_type_is_float(job->key_type) && kit_type_size(job->key_type) == fold->size;
}

/* Equal integers are the same, so a run's last key serves as its first. */
static outcome gather_totals(const selection *job, size_t first, size_t end, char *keys,
                             char *totals)
{
    const cpu_fold *fold = job->op.fold;
    size_t size = fold->size, n = end - first - (end == job->n);
    cpu_runs runs = {job->columns[KEYS].in + first * size, job->columns[VALUES].in + first * size,
                     job->columns[KEYS].size ? keys : NULL, totals, job->ahead * size};
    uint64_t open, last = 0;
    size_t count = fold->total_runs(&runs, n, &open);
    if (end == job->n) {
        memcpy(&last, runs.values + n * size, size);
        last = fold->combine(open, last);
        if (runs.out_keys) memcpy(keys + count * size, runs.keys + n * size, size);
        memcpy(totals + count++ * size, &last, size);
    }
    return (outcome){{count, count}, open, false};
}

static outcome gather(const selection *job, size_t first, size_t end, char *keys, char *values)
{
    if (totals_in_one_loop(job)) return gather_totals(job, first, end, keys, values);
    outcome result = {.carry = job->op.fold ? job->op.fold->identity : 0};
    bool head = !job->flags && starts_run(job, first);
    block items;
    for (items.first = first; (items.n = kit_smaller(end - items.first, CPU_BLOCK));
         items.first += items.n) {
        if (job->flags)
            CPU_CHOSEN(cpu_compaction)
                ->mark_flags(job->flags + items.first, items.n, items.kept, job->ahead);
        else
            mark_runs(job, &items, &head);
        keep(job, KEYS, &items, keys, &result);
        if (!job->op.fold)
            keep(job, VALUES, &items, values, &result);
        else if (job->columns[VALUES].in)
            keep_totals(job, &items, values, &result);
        else
            keep_lengths(&items, (uint64_t *)values, &result);
    }
    result.ends_run = head;
    return result;
}

static void deliver(const selection *job, int which, const char *buffer, size_t place, size_t count)
{
    const column *to = &job->columns[which];
    if (!to->size) return;
    if (which == VALUES && job->op.narrow)
        cpu_operator_store(&job->op, buffer, count, to->out, place);
    else if (job->n * row_size(job) >= CPU_STREAMING_BYTES)
        CPU_CHOSEN(cpu_compaction)
            ->stream_out(to->out + place * to->size, buffer, count * to->size);
    else
        memcpy(to->out + place * to->size, buffer, count * to->size);
}

/* Adds the earlier tiles' carry to the tile's first run, and gives the carry after the tile. */
static uint64_t join_runs(const selection *job, const outcome *own, char *totals, uint64_t carry)
{
    const cpu_fold *fold = job->op.fold;
    if (own->kept[VALUES] == 0) {
        carry = fold->combine(carry, own->carry);
    } else {
        uint64_t total = 0;
        memcpy(&total, totals, fold->size);
        total = fold->combine(carry, total);
        memcpy(totals, &total, fold->size);
        carry = own->carry;
    }
    return own->ends_run ? fold->identity : carry;
}

static void select_in_tile(void *data, const cpu_tile *tile)
{
    selection *job = data;
    char *values = job->buffers + tile->thread * job->tile_items * row_size(job);
    char *keys = values + job->tile_items * job->columns[VALUES].size;
    outcome own = gather(job, tile->first, tile->end, keys, values);

    cpu_chain_enter(tile);
    outcome before = job->so_far;
    job->so_far.kept[KEYS] += own.kept[KEYS];
    job->so_far.kept[VALUES] += own.kept[VALUES];
    if (job->op.fold) job->so_far.carry = join_runs(job, &own, values, before.carry);
    cpu_chain_leave(tile);

    deliver(job, KEYS, keys, before.kept[KEYS], own.kept[KEYS]);
    deliver(job, VALUES, values, before.kept[VALUES], own.kept[VALUES]);
    CPU_CHOSEN(cpu_compaction)->finish_streaming();
}

static void select_items(void *data)
{
    selection *job = data;
    if (job->buffers)
        cpu_chain_run(job->n, job->tile_items, select_in_tile, job);
    else
        job->so_far = gather(job, 0, job->n, job->columns[KEYS].out, job->columns[VALUES].out);
    *job->count = job->so_far.kept[job->op.fold ? VALUES : KEYS];
}

static mc_status run(kit_work *work, selection *job)
{
    size_t row = row_size(job);
    if (job->n * row >= CPU_PARALLEL_BYTES && row * CPU_BLOCK <= 8 * CPU_TILE_BYTES) {
        /* Long inputs have tiles to spare, and longer ones meet at the chain less often. */
        size_t bytes = job->n * row < CPU_STREAMING_BYTES ? CPU_TILE_BYTES : 2 * CPU_TILE_BYTES;
        job->tile_items = kit_divide_up(bytes, row * CPU_BLOCK) * CPU_BLOCK;
        job->ahead = cpu_chain_ahead(job->n * row, job->tile_items);
        KIT_TRY(kit_work_scratch(work, cpu_workers_count(), job->tile_items * row, &job->buffers));
    }
    return cpu_in_turn(work->queue, select_items, job);
}

/* What is given as source is compiled to give flags, and the items move by those. */
static mc_status select_or_partition(kit_work *work, const kit_select_job *job)
{
    uint8_t *answers = NULL;
    if (job->by == KIT_BY_PREDICATE || (job->by == KIT_BY_RUN && job->equality.body)) {
        KIT_TRY(kit_select_flags(work, job, &answers));
        if (!answers) return kit_portable_select(work->queue, job);
    }
    const uint8_t *flags = job->by == KIT_BY_FLAGS ? job->flags : answers;
    bool is_shared = job->n * job->item_size >= CPU_PARALLEL_BYTES;
    if (job->parts > 1 || (flags && is_shared && !job->value_size && job->in != job->out))
        return cpu_partition(work, job, flags);
    return run(work, &(selection){
                         .n = job->n,
                         .flags = flags,
                         .key_type = job->equality.element.type,
                         .columns = {{job->in, job->out, job->item_size},
                                     {job->values, job->out_values, job->value_size}},
                         .count = job->counts,
                     });
}

mc_status adapter_select(mc_queue *queue, const kit_select_job *job)
{
    kit_work work = {.queue = queue};
    return kit_work_end(&work, select_or_partition(&work, job));
}

mc_status adapter_reduce_by_key(mc_queue *queue, const kit_reduce_by_key_job *job)
{
    if (job->equality.body || !cpu_is_built_in(&job->op))
        return kit_portable_reduce_by_key(queue, job);
    selection self = {.n = job->n, .key_type = job->equality.element.type, .count = job->count};
    cpu_operator_init(&self.op, &job->op);
    self.so_far.carry = self.op.fold->identity;
    self.columns[KEYS] =
        (column){job->keys, job->out_keys, job->out_keys ? kit_type_size(self.key_type) : 0};
    self.columns[VALUES] = (column){job->values, job->out_values, self.op.fold->size};
    kit_work work = {.queue = queue};
    return kit_work_end(&work, run(&work, &self));
}
