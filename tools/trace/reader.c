#include "reader.h"

#include <stdarg.h>
#include <stdlib.h>

__attribute__((format(printf, 3, 0))) static void write_message(char *message, uint32_t line,
                                                                const char *format, va_list values)
{
    int length = line ? sprintf(message, "line %u: ", line) : 0;
    vsnprintf(message + length, (size_t)(TRACE_MESSAGE_BYTES - length), format, values);
}

bool reader_fail(reader *in, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_message(in->out->error, in->line, format, values);
    va_end(values);
    return false;
}

void reader_note(reader *in, const char *format, ...)
{
    if (in->out->note_count == TRACE_MAX_NOTES) return;
    va_list values;
    va_start(values, format);
    write_message(in->out->notes[in->out->note_count++], in->line, format, values);
    va_end(values);
}

bool reader_fail_memory(reader *in)
{
    in->out->out_of_memory = true;
    return reader_fail(in, "the host is out of memory");
}

void *reader_grow(reader *in, void *items, size_t item_size, size_t count, size_t *capacity)
{
    if (count <= *capacity) return items;
    size_t room = count + count / 2 + 64;
    void *larger = reallocarray(items, room, item_size);
    if (larger)
        *capacity = room;
    else
        reader_fail_memory(in);
    return larger;
}

bool reader_add_block(reader *in, uint64_t size, uint64_t name)
{
    trace *out = in->out;
    trace_block *blocks =
        reader_grow(in, out->blocks, sizeof *blocks, out->block_count + 1, &in->block_capacity);
    if (!blocks) return false;
    out->blocks = blocks;
    blocks[out->block_count++] = (trace_block){size, name, TRACE_NEVER, TRACE_NEVER};
    return true;
}

bool reader_add_event(reader *in, trace_event event)
{
    trace *out = in->out;
    trace_event *events =
        reader_grow(in, out->events, sizeof event, out->event_count + 1, &in->event_capacity);
    if (!events) return false;
    out->events = events;
    events[out->event_count++] = event;
    return true;
}
