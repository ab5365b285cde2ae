/* Partitions, and long selections out of place. A first pass turns the flags into marks and counts
 * them. Each piece then knows its places, so the second pass reads and writes side by side, and no
 * thread waits for another. */
#include "partition.h"

#include <stdalign.h>
#include <string.h>

#include "compact.h"
#include "tiles.h"

#define MAX_PIECES 512
#define MAX_PARTS 3
#define LINE 64
#define WIDEST_STREAMED 16 /* bytes of an item */
#define AHEAD 4096         /* bytes */

typedef struct {
    const kit_select_job *job;
    const void *in;
    const uint8_t *flags;
    unsigned marked; /* parts; a partition's last is what they leave */
    uint64_t *marks; /* `words` for each marked part */
    size_t words, piece_items;
    bool streaming;
    /* Of each piece's items in each part, but first their number. One more row has the ends. */
    size_t (*places)[MAX_PARTS];
} partition;

/* Where a piece's items of one part go. Streams write whole lines, so the rest of one is held. */
typedef struct {
    char *to;
    size_t held;
    char line[LINE];
} outlet;

static size_t length_of_piece(const partition *self, size_t piece)
{
    return kit_smaller(self->piece_items, self->job->n - piece * self->piece_items);
}

static uint64_t *marks_at(const partition *self, unsigned part, size_t first)
{
    return self->marks + part * self->words + first / CPU_GROUP;
}

static void mark_piece(void *data, size_t piece)
{
    const partition *self = data;
    cpu_compactor *loops = CPU_CHOSEN(cpu_compaction);
    size_t first = piece * self->piece_items, n = length_of_piece(self, piece), rest = n;
    for (unsigned part = 0; part < self->marked; part++) {
        uint64_t *marks = marks_at(self, part, first);
        loops->mark_flags(self->flags + part * self->job->n + first, n, marks, AHEAD);
        rest -= self->places[piece][part] = loops->count_marks(marks, n);
    }
    self->places[piece][self->marked] = rest;
}

static void counts_to_places(const partition *self, size_t pieces)
{
    size_t place = 0;
    for (unsigned part = 0; part < self->job->parts; part++) {
        size_t start = place;
        for (size_t piece = 0; piece < pieces; piece++) {
            size_t count = self->places[piece][part];
            self->places[piece][part] = place;
            place += count;
        }
        self->places[pieces][part] = place;
        if (part < self->marked) self->job->counts[part] = place - start;
    }
}

static const uint64_t *mark_the_rest(const partition *self, size_t first, size_t n, uint64_t *rest)
{
    const uint64_t *one = marks_at(self, 0, first),
                   *other = marks_at(self, self->marked - 1, first);
    for (size_t word = 0; word * CPU_GROUP < n; word++)
        rest[word] = ~(one[word] | other[word]);
    if (n % CPU_GROUP) rest[n / CPU_GROUP] &= (UINT64_C(1) << n % CPU_GROUP) - 1;
    return rest;
}

static void pour(const partition *self, size_t first, size_t n, const uint64_t *marks, outlet *way)
{
    cpu_compactor *loops = CPU_CHOSEN(cpu_compaction);
    size_t size = self->job->item_size;
    const char *items = (const char *)self->in + first * size;
    if (!self->streaming) {
        way->to += loops->compress(size, items, marks, n, way->to, AHEAD) * size;
        return;
    }
    alignas(LINE) char stage[CPU_BLOCK * WIDEST_STREAMED + 2 * LINE];
    memcpy(stage, way->line, LINE);
    size_t bytes =
        way->held + loops->compress(size, items, marks, n, stage + way->held, AHEAD) * size;
    way->held = kit_smaller((uintptr_t)(way->to + bytes) % LINE, bytes);
    bytes -= way->held;
    loops->stream_out(way->to, stage, bytes);
    way->to += bytes;
    memcpy(way->line, stage + bytes, LINE);
}

/* Sorted and clustered flags leave many pieces whole, in one part or dropped. */
static bool move_whole_piece(const partition *self, size_t piece)
{
    const kit_select_job *job = self->job;
    const size_t *places = self->places[piece], *ends = self->places[piece + 1];
    size_t n = length_of_piece(self, piece), size = job->item_size;
    for (unsigned part = 0; part < job->parts; part++) {
        if (ends[part] == places[part]) continue;
        if (ends[part] - places[part] < n) return false;
        char *to = (char *)job->out + places[part] * size;
        const char *from = (const char *)self->in + piece * self->piece_items * size;
        memcpy(to, from, n * size);
    }
    return true;
}

static void move_piece(void *data, size_t piece)
{
    const partition *self = data;
    const kit_select_job *job = self->job;
    if (move_whole_piece(self, piece)) return;
    outlet ways[MAX_PARTS] = {0};
    for (unsigned part = 0; part < job->parts; part++)
        ways[part].to = (char *)job->out + self->places[piece][part] * job->item_size;
    size_t first = piece * self->piece_items, end = first + length_of_piece(self, piece);
    for (size_t n; (n = kit_smaller(end - first, CPU_BLOCK)); first += n) {
        uint64_t rest[CPU_BLOCK / CPU_GROUP];
        for (unsigned part = 0; part < self->marked; part++)
            pour(self, first, n, marks_at(self, part, first), &ways[part]);
        if (job->parts > 1)
            pour(self, first, n, mark_the_rest(self, first, n, rest), &ways[self->marked]);
    }
    if (!self->streaming) return;
    for (unsigned part = 0; part < job->parts; part++)
        memcpy(ways[part].to, ways[part].line, ways[part].held);
    CPU_CHOSEN(cpu_compaction)->finish_streaming();
}

static void partition_items(void *data)
{
    const partition *self = data;
    size_t pieces = kit_divide_up(self->job->n, self->piece_items);
    cpu_each_piece(pieces, mark_piece, data);
    counts_to_places(self, pieces);
    cpu_each_piece(pieces, move_piece, data);
}

mc_status cpu_partition(kit_work *work, const kit_select_job *job, const uint8_t *flags)
{
    size_t places[MAX_PIECES + 1][MAX_PARTS], n = job->n, size = job->item_size;
    partition self = {job,
                      job->in,
                      flags,
                      .marked = job->parts == 3 ? 2 : 1,
                      .words = kit_divide_up(n, CPU_GROUP),
                      .piece_items = n,
                      .streaming = n * size >= CPU_STREAMING_BYTES && size <= WIDEST_STREAMED,
                      .places = places};
    if (n * size >= CPU_PARALLEL_BYTES) {
        size_t unit = kit_divide_up(CPU_TILE_BYTES, size * CPU_BLOCK) * CPU_BLOCK;
        self.piece_items = kit_divide_up(n, unit * MAX_PIECES) * unit;
    }
    KIT_TRY(kit_work_scratch(work, self.marked * self.words, sizeof *self.marks, &self.marks));
    KIT_TRY(kit_detach_input(work, &self.in, job->out, n, size));
    return cpu_in_turn(work->queue, partition_items, &self);
}
