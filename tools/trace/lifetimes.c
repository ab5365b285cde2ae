/* MiniMalloc's lifetimes: id,lower,upper,size. */
#include <stdlib.h>
#include <string.h>

#include "reader.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

static bool keep_id(reader *in)
{
    size_t size = strlen(in->cells[COLUMN_ID]) + 1;
    char *ids = reader_grow(in, in->out->ids, 1, in->id_bytes + size, &in->id_capacity);
    if (!ids) return false;
    memcpy(ids + in->id_bytes, in->cells[COLUMN_ID], size);
    in->out->ids = ids;
    in->id_bytes += size;
    return true;
}

/* A spreadsheet's row of sums would pass for a block as large as all the others. */
static bool is_total(const reader *in, uint64_t size)
{
    const char *id = in->cells[COLUMN_ID];
    return size && size == in->size_sum && (strcasestr(id, "total") || !strcasecmp(id, "sum"));
}

bool lifetimes_add_row(reader *in)
{
    uint64_t lower, upper, size;
    if (!cell_decimal(in, COLUMN_SIZE, &size)) return false;
    if (is_total(in, size)) return true;
    if (!cell_decimal(in, COLUMN_LOWER, &lower) || !cell_decimal(in, COLUMN_UPPER, &upper))
        return false;
    if (upper < lower) return cell_refuse(in, COLUMN_UPPER, "is less than lower");
    in->size_sum += size;
    if (!size || lower == upper) {
        in->out->empty_count++;
        return true;
    }
    uint32_t block = in->out->block_count;
    in->out->stream_count = 1;
    return reader_add_block(in, size, in->id_bytes) && keep_id(in) &&
           reader_add_event(in, (trace_event){lower, block, in->line, 0, TRACE_ALLOCATE}) &&
           reader_add_event(in, (trace_event){upper, block, in->line, 0, TRACE_FREE});
}

static void sort_by_digit(const trace_event *from, trace_event *to, size_t count, int shift)
{
    uint32_t starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].instant >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].instant >> shift) % DIGIT_VALUES]++] = from[i];
}

/* A radix sort, which is stable: with the frees in front, they come first at each instant. */
bool lifetimes_finish(reader *in)
{
    trace *out = in->out;
    if (!out->event_count) return true;
    trace_event *spare = out->events, *events = calloc(out->event_count, sizeof *events);
    if (!events) return reader_fail_memory(in);
    uint64_t bits = 0;
    for (size_t i = 0; i < out->block_count; i++) {
        events[i] = spare[2 * i + 1];
        events[out->block_count + i] = spare[2 * i];
        bits |= events[i].instant;
    }
    for (int shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
        trace_event *sorted = spare;
        sort_by_digit(events, sorted, out->event_count, shift);
        spare = events;
        events = sorted;
    }
    free(spare);
    out->events = events;
    return true;
}
