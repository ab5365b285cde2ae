/* Segmented reductions. The items and the segments' ends form one sequence, which is cut into equal
 * pieces, so neither a long segment nor many empty ones fall to one thread. Segments that cross
 * from piece to piece are joined at the end. */
#include <string.h>

#include "algorithms/jobs.h"
#include "algorithms/shape.h"
#include "compact.h"
#include "operator.h"
#include "tiles.h"

#define MAX_PIECES 512
#define LEAST_PIECE ((size_t)1 << 16) /* items and ends */
#define LONG_SEGMENT 48               /* items; worth a reduction of its own */
#define LOOKAHEAD 8                   /* segments whose mean length stands for the next one's */
#define EMPTY_SLOT (CPU_BLOCK - 1)    /* the lane of a scanned block that holds the identity */

typedef struct {
    size_t segment, item;
} position;

typedef struct {
    size_t first, ends;  /* the first segment that ends in the piece, and how many do */
    uint64_t head, tail; /* totals of the items before the first end, and after the last */
} piece_totals;

typedef struct {
    const kit_segmented_reduce_job *job;
    cpu_operator op;
    uint64_t identity; /* of the results' type, which may be narrower than a lane */
    size_t piece_length;
    piece_totals *pieces;
    const cpu_block *identities; /* lanes for a block of empty segments */
} segmentation;

/* Whatever the offsets hold, a greater distance never gives an earlier segment, since the searches
 * agree until it turns right. So each result has exactly one writer. */
static position position_at(const kit_segmented_reduce_job *job, size_t distance)
{
    size_t low = 0, high = job->segments;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (kit_smaller(job->offsets[middle + 1], job->n) + middle < distance)
            low = middle + 1;
        else
            high = middle;
    }
    return (position){low, kit_smaller(distance - low, job->n)};
}

/* Offsets are not trusted: each is held between the items already taken and the piece's last. */
static size_t held(uint64_t offset, size_t taken, size_t limit)
{
    offset = kit_smaller(offset, limit);
    return offset < taken ? taken : offset;
}

static uint64_t take_items(const segmentation *self, position *at, size_t end)
{
    size_t first = at->item;
    at->item = end;
    return first == end ? self->identity
                        : cpu_operator_reduce(&self->op, self->job->in, first, end);
}

static inline void pick_lanes(size_t size, const cpu_block *from, const uint16_t *picks, size_t n,
                              cpu_block *to)
{
    for (size_t i = 0; i < n; i++)
        memcpy(to->bytes + i * size, from->bytes + picks[i] * size, size);
}

_Static_assert(LOOKAHEAD *LONG_SEGMENT <= EMPTY_SLOT, "a short segment fits a block");

/* Scans as many whole segments as a block holds, at least one, and picks each one's last lane. */
static void reduce_short_segments(const segmentation *self, position *at, position stop)
{
    const uint64_t *ends = self->job->offsets + at->segment + 1;
    const cpu_fold *fold = self->op.fold;
    uint8_t starts[CPU_BLOCK] = {0}; /* bytes, since bits of one word would wait for each other */
    uint16_t picks[CPU_BLOCK];
    size_t most = kit_smaller(stop.segment - at->segment, CPU_BLOCK), count = 0, items = 0;
    for (size_t taken = at->item; count < most; count++) {
        taken = held(ends[count], taken, stop.item);
        size_t end = taken - at->item;
        if (end > EMPTY_SLOT) break;
        starts[items] = 1;
        /* Without a branch, which would be mispredicted: an empty segment sets every bit. */
        picks[count] = (uint16_t)((end - 1) | -(size_t)(end == items)) & EMPTY_SLOT;
        items = end;
    }
    uint64_t heads[CPU_BLOCK / CPU_GROUP];
    CPU_CHOSEN(cpu_compaction)->mark_flags(starts, items, heads, 0);
    cpu_block scanned, totals;
    const void *lanes = cpu_operator_lanes(&self->op, self->job->in, at->item, items, &scanned);
    fold->scan_runs(lanes, heads, items, &scanned, fold->identity, 0);
    memcpy(scanned.bytes + EMPTY_SLOT * fold->size, &self->identity, fold->size);
    if (fold->size == 4)
        pick_lanes(4, &scanned, picks, count, &totals);
    else
        pick_lanes(8, &scanned, picks, count, &totals);
    cpu_operator_store(&self->op, &totals, count, self->job->out, at->segment);
    at->segment += count;
    at->item += items;
}

static void fill_empty_block(const segmentation *self, position *at, position stop)
{
    size_t block = kit_smaller(stop.segment - at->segment, CPU_BLOCK);
    cpu_operator_store(&self->op, self->identities, block, self->job->out, at->segment);
    at->segment += block;
}

/* Offsets never fall, so one of them shows that a whole block of segments is empty. */
static void reduce_next_segments(const segmentation *self, position *at, position stop)
{
    const kit_segmented_reduce_job *job = self->job;
    size_t block = kit_smaller(stop.segment - at->segment, CPU_BLOCK);
    size_t end = held(job->offsets[at->segment + 1], at->item, stop.item);
    size_t seen = kit_smaller(block, LOOKAHEAD);
    size_t soon = held(job->offsets[at->segment + seen], end, stop.item);
    if (soon - at->item >= seen * LONG_SEGMENT) {
        char *result = (char *)job->out + at->segment++ * self->op.out_size;
        cpu_operator_store_one(&self->op, take_items(self, at, end), result);
    } else if (job->offsets[at->segment + block] <= at->item) {
        fill_empty_block(self, at, stop);
    } else {
        reduce_short_segments(self, at, stop);
    }
}

static void reduce_piece(void *data, size_t piece)
{
    const segmentation *self = data;
    const kit_segmented_reduce_job *job = self->job;
    position at = position_at(job, piece * self->piece_length);
    position stop = position_at(job, (piece + 1) * self->piece_length);
    piece_totals *totals = &self->pieces[piece];
    *totals = (piece_totals){at.segment, stop.segment - at.segment, self->identity, self->identity};
    at.item = held(job->offsets[0], kit_smaller(at.item, stop.item), stop.item);
    if (totals->ends) {
        size_t end = held(job->offsets[++at.segment], at.item, stop.item);
        totals->head = take_items(self, &at, end);
    }
    while (at.segment < stop.segment) {
        /* Where only empty segments are left, this spares each block its own cache misses. */
        if (job->offsets[stop.segment] <= at.item)
            fill_empty_block(self, &at, stop);
        else
            reduce_next_segments(self, &at, stop);
    }
    if (at.segment < job->segments) totals->tail = take_items(self, &at, stop.item);
}

static void join_pieces(const segmentation *self, size_t count)
{
    const cpu_operator *op = &self->op;
    uint64_t carry = self->identity;
    for (const piece_totals *piece = self->pieces; piece < self->pieces + count; piece++) {
        if (piece->ends) {
            char *result = (char *)self->job->out + piece->first * op->out_size;
            cpu_operator_store_one(op, op->fold->combine(carry, piece->head), result);
            carry = self->identity;
        }
        carry = op->fold->combine(carry, piece->tail);
    }
}

static void reduce_segments(void *data)
{
    segmentation *self = data;
    size_t length = self->job->n + self->job->segments, pieces = 1;
    if (length * self->op.in_size < CPU_PARALLEL_BYTES) {
        self->piece_length = length;
        reduce_piece(self, 0);
    } else {
        self->piece_length = kit_divide_up(length, LEAST_PIECE * MAX_PIECES) * LEAST_PIECE;
        pieces = kit_divide_up(length, self->piece_length);
        cpu_each_piece(pieces, reduce_piece, self);
    }
    join_pieces(self, pieces);
}

mc_status adapter_segmented_reduce(mc_queue *queue, const kit_segmented_reduce_job *job)
{
    if (!cpu_is_built_in(&job->op)) return kit_portable_segmented_reduce(queue, job);
    piece_totals pieces[MAX_PIECES];
    cpu_block identities;
    segmentation self = {.job = job,
                         .identity = cpu_operator_start(&job->op, NULL),
                         .pieces = pieces,
                         .identities = &identities};
    cpu_operator_init(&self.op, &job->op);
    uint64_t word = self.op.fold->size == 4 ? self.identity << 32 | self.identity : self.identity;
    for (size_t i = 0, n = kit_smaller(job->segments, CPU_BLOCK); i < n; i++)
        memcpy(identities.bytes + i * sizeof word, &word, sizeof word);
    return cpu_in_turn(queue, reduce_segments, &self);
}
