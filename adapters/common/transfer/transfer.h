/* What the copies, fills and hints share. */
#ifndef KIT_TRANSFER_H
#define KIT_TRANSFER_H

#include "numbers.h"
#include "queue.h"

/* Refuses NULL and bytes that wrap around the address space, under the argument's name. */
static inline mc_status kit_check_bytes(const char *name, const void *start, size_t size)
{
    if (!start) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%s is NULL", name);
    if (size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)start)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%s runs past the end of the address space",
                        name);
    return MC_OK;
}

/* The same for at least one row. Also refuses rows that run into each other. */
mc_status kit_check_rows(const char *name, const void *start, size_t pitch, size_t width,
                         size_t height);

/* Checks both ends of a copy of at least one byte, and that they do not overlap. */
mc_status kit_check_copy(const void *to, const void *from, size_t size);

/* Copies checked rows, in one driver call if the adapter can. */
mc_status kit_copy_rows(mc_stream *stream, char *to, size_t to_pitch, const char *from,
                        size_t from_pitch, size_t width, size_t height);

#endif
