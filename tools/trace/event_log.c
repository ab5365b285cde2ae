/* RMM's event log: Thread,Time,Action,Pointer,Size,Stream. */
#include <string.h>

#include "reader.h"

#define HALF_A_DAY ((uint64_t)12 * 3600 * 1000000)

static bool read_action(reader *in, trace_action *action)
{
    static const char *const names[] = {
        [TRACE_ALLOCATE] = "allocate", [TRACE_FREE] = "free", [TRACE_FAILURE] = "allocate failure"};
    for (*action = TRACE_ALLOCATE; *action <= TRACE_FAILURE; ++*action)
        if (strcasecmp(in->cells[COLUMN_ACTION], names[*action]) == 0) return true;
    return cell_refuse(in, COLUMN_ACTION, "is none of allocate, free and allocate failure");
}

/* In a log, the stream that the file ends in is whole only if it has been seen. A lone 0 is the
 * default stream, unless that was written 0x0 or the others begin so. */
static bool stream_is_cut(const reader *in, uint64_t handle, bool has_prefix)
{
    if (!handle) return in->streams_have_prefix && !has_prefix && !in->was_saved_by_hand;
    bool known = false, starts_known = false;
    for (size_t i = 0; i < in->streams.capacity; i++) {
        const map_entry *each = &in->streams.entries[i];
        known |= each->used && each->key == handle;
        for (uint64_t digits = each->key; digits;)
            starts_known |= (digits >>= 4) == handle;
    }
    return !known && (starts_known || !in->was_saved_by_hand);
}

static bool read_stream(reader *in, uint64_t *handle)
{
    *handle = 0;
    if (!in->header.has[COLUMN_STREAM]) return true;
    if (!cell_hexadecimal(in, COLUMN_STREAM, handle)) return false;
    bool has_prefix = strncasecmp(in->cells[COLUMN_STREAM], "0x", 2) == 0;
    if (in->open_ended == COLUMN_STREAM && stream_is_cut(in, *handle, has_prefix))
        return cell_refuse(in, COLUMN_STREAM, "is incomplete");
    if (*handle || has_prefix) in->streams_have_prefix = has_prefix;
    return true;
}

/* Threads may overtake each other on their way to the log, and midnight passes. But a thread whose
 * time goes back points to rows that somebody has sorted. */
static void check_order(reader *in, uint64_t instant)
{
    if (in->out_of_order || instant == TRACE_NO_INSTANT) return;
    if (strcmp(in->last_thread, in->cells[COLUMN_THREAD]) != 0) {
        memcpy(in->last_thread, in->cells[COLUMN_THREAD], CELL_BYTES);
    } else if (instant < in->last_instant && in->last_instant - instant < HALF_A_DAY &&
               in->open_ended != COLUMN_TIME) {
        in->out_of_order = true;
        reader_note(in, "the time goes back. Rows count in the order of the file, so the figures "
                        "are wrong if it was sorted by another column");
    }
    in->last_instant = instant;
}

static bool add_event(reader *in, trace_event event, uint64_t stream_handle)
{
    uint32_t *stream = map_place(&in->streams, stream_handle);
    if (!stream) return reader_fail_memory(in);
    if (*stream == MAP_ABSENT) *stream = in->out->stream_count++;
    event.stream = *stream;
    trace_block *block = &in->out->blocks[event.block];
    if (event.action == TRACE_ALLOCATE) block->born = in->out->event_count;
    if (event.action == TRACE_FREE) block->died = in->out->event_count;
    return reader_add_event(in, event);
}

static bool refuse_repeat(reader *in, const char *state, uint32_t since)
{
    char cause[80];
    snprintf(cause, sizeof cause, "is %s already, since line %u", state,
             in->out->events[since].line);
    return cell_refuse(in, COLUMN_POINTER, cause);
}

/* Finds or makes the block that an allocation or a free is about. Leaves MAP_ABSENT for one of no
 * bytes. A free's own size counts only if the log has no other. */
static bool find_block(reader *in, trace_event *event, uint64_t pointer, uint64_t size)
{
    trace *out = in->out;
    bool frees = event->action == TRACE_FREE;
    if (!size && !frees) {
        out->empty_count++;
        return true;
    }
    if (!pointer) return frees || cell_refuse(in, COLUMN_POINTER, "is null in an allocation");
    uint32_t *latest = map_place(&in->blocks_by_pointer, pointer);
    if (!latest) return reader_fail_memory(in);
    const trace_block *block = *latest == MAP_ABSENT ? NULL : &out->blocks[*latest];
    if (block && block->died == TRACE_NEVER) {
        event->block = *latest;
        return frees || refuse_repeat(in, "live", block->born);
    }
    if (!size) return true;
    if (block && frees) return refuse_repeat(in, "free", block->died);
    out->inherited_count += frees;
    event->block = *latest = out->block_count;
    return reader_add_block(in, size, pointer);
}

bool event_log_add_row(reader *in)
{
    trace_event event = {.instant = cell_time_of_day(in), .block = MAP_ABSENT, .line = in->line};
    uint64_t pointer, size, stream;
    if (!read_action(in, &event.action) || !cell_decimal(in, COLUMN_SIZE, &size) ||
        !read_stream(in, &stream))
        return false;
    if (event.action == TRACE_FAILURE) {
        event.block = in->out->block_count;
        if (!reader_add_block(in, size, 0)) return false;
    } else if (!cell_hexadecimal(in, COLUMN_POINTER, &pointer) ||
               !find_block(in, &event, pointer, size)) {
        return false;
    }
    check_order(in, event.instant);
    return event.block == MAP_ABSENT || add_event(in, event, stream);
}

/* Puts the inherited blocks' allocations in front, each on the stream that frees it. */
bool event_log_finish(reader *in)
{
    trace *out = in->out;
    uint32_t count = out->inherited_count;
    if (!count) return true;
    trace_event *events = reader_grow(in, out->events, sizeof *events,
                                      (size_t)out->event_count + count, &in->event_capacity);
    if (!events) return false;
    memmove(events + count, events, out->event_count * sizeof *events);
    out->events = events;
    out->event_count += count;
    for (uint32_t i = 0; i < out->block_count; i++) {
        trace_block *block = &out->blocks[i];
        if (block->born != TRACE_NEVER || block->died == TRACE_NEVER) continue;
        block->died += count;
        *events++ =
            (trace_event){TRACE_NO_INSTANT, i, 0, out->events[block->died].stream, TRACE_ALLOCATE};
    }
    return true;
}
