/* Bytes that grow at the end: a text, or an array. A buffer starts zeroed. When the host runs out
 * of memory it stops growing and sets `failed`, so that its user checks once, after the last write.
 */
#ifndef KIT_PROGRAM_BUFFER_H
#define KIT_PROGRAM_BUFFER_H

#include "kit.h"
#include "numbers.h"

typedef struct {
    char *bytes; /* from malloc, with a zero after them; NULL until the first write */
    size_t size;
    size_t capacity;
    bool failed;
} kit_buffer;

void kit_append(kit_buffer *buffer, const void *bytes, size_t size);
void kit_print(kit_buffer *buffer, const char *format, ...) KIT_PRINTF(2);
void kit_print_values(kit_buffer *buffer, const char *format, va_list values);

/* A checksum against damage, not against forgery. Stored files depend on its values. */
uint64_t kit_hash(const char *bytes, size_t size);

#endif
