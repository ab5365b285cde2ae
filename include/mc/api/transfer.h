/* Copies, fills and hints, all in queue order. */
#ifndef MC_API_TRANSFER_H
#define MC_API_TRANSFER_H

#include "types.h"

/* Copies between any two of device, pinned, shared and ordinary host memory. It has finished with
 * ordinary host memory when it returns. Ranges that overlap are refused. */
MC_API mc_status mc_copy(mc_queue *queue, void *to, const void *from, size_t size);

/* Copies `height` rows of `width` bytes. A pitch is the distance from one row to the next. The
 * two sets of rows may interleave, but not share a byte. */
MC_API mc_status mc_copy_2d(mc_queue *queue, void *to, size_t to_pitch, const void *from,
                            size_t from_pitch, size_t width, size_t height);

/* Copies from one device's memory to another's, of any adapter. The copy follows the earlier work
 * of both queues, and the later work of both follows it. Between two devices, the host waits for
 * it, unless both are CUDA's and `to` is device memory. */
MC_API mc_status mc_copy_between(mc_queue *to_queue, void *to, mc_queue *from_queue,
                                 const void *from, size_t size);

/* Repeats a pattern, given in ordinary host memory, over `size` bytes that the device can reach.
 * `size` is a multiple of `pattern_size`; any pattern size and any alignment of `to` work. */
MC_API mc_status mc_fill(mc_queue *queue, void *to, const void *pattern, size_t pattern_size,
                         size_t size);

/* Fills `height` rows of `width` bytes; the pattern starts afresh in each. */
MC_API mc_status mc_fill_2d(mc_queue *queue, void *to, size_t pitch, const void *pattern,
                            size_t pattern_size, size_t width, size_t height);

/* Where mc_prefetch moves memory. */
typedef enum { MC_TO_DEVICE, MC_TO_HOST } mc_direction;

/* Moves shared memory ahead of its use. Contents never change, and memory that does not migrate
 * is left alone. */
MC_API mc_status mc_prefetch(mc_queue *queue, const void *ptr, size_t size, mc_direction direction);

/* What mc_advise can say. The values mean what those of cuMemAdvise do. */
typedef enum {
    MC_ADVISE_DEFAULT, /* takes back earlier advice */
    MC_ADVISE_READ_MOSTLY,
    MC_ADVISE_PREFER_DEVICE,
    MC_ADVISE_PREFER_HOST,
    MC_ADVISE_ACCESSED_BY_DEVICE
} mc_advice;

/* Says how shared memory will be used. Needs MC_CAN_ADVISE. */
MC_API mc_status mc_advise(mc_device *device, const void *ptr, size_t size, mc_advice advice);

#endif
