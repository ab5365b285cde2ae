#include "program/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(kit_buffer *buffer, size_t size)
{
    if (buffer->failed) return false;
    if (size < buffer->capacity - buffer->size) return true;
    size_t capacity = 2 * buffer->capacity + size + 1;
    char *bytes = realloc(buffer->bytes, capacity);
    buffer->failed = !bytes;
    if (!bytes) return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void kit_append(kit_buffer *buffer, const void *bytes, size_t size)
{
    if (!make_room(buffer, size)) return;
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void kit_print_values(kit_buffer *buffer, const char *format, va_list values)
{
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0) buffer->failed = true;
    if (!make_room(buffer, (size_t)length)) return;
    buffer->size +=
        (size_t)vsnprintf(buffer->bytes + buffer->size, (size_t)length + 1, format, values);
}

void kit_print(kit_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    kit_print_values(buffer, format, values);
    va_end(values);
}

/* Each step is one-to-one, so damage within one word always shows. */
uint64_t kit_hash(const char *bytes, size_t size)
{
    uint64_t state = size;
    for (size_t done = 0; done < size; done += sizeof state) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, size - done < sizeof word ? size - done : sizeof word);
        state = (state ^ word) * 0x9e3779b97f4a7c15U;
        state ^= state >> 29;
    }
    return state;
}
