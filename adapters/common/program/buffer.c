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
