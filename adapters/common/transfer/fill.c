/* Fills. Drivers repeat aligned patterns of 1, 2 and 4 bytes, and some of 8 and 16. Any other
 * pattern is written once, and then spread by copies that double what is there. */
#include <stdlib.h>
#include <string.h>

#include "transfer/transfer.h"

enum {
    WORD = 4,              /* the longest pattern that every driver repeats */
    SHORT_PATTERN = 64,    /* is written word by word, since a copy from the host may block */
    SEED_BYTES = 4096,     /* are prepared on the host, which saves the first doublings */
    CACHED_BYTES = 1 << 21 /* stay in a processor's cache while they are copied again and again */
};

/* The length of a short prefix that the pattern merely repeats, or else its own. */
static size_t period_of(const uint8_t *pattern, size_t size)
{
    for (size_t period = 1; period <= kit_smaller(size / 2, SHORT_PATTERN); period++)
        if (size % period == 0 && memcmp(pattern, pattern + period, size - period) == 0)
            return period;
    return size;
}

/* Writes the bytes in the widest aligned pieces, from a pattern that the host may reuse at once. */
static mc_status write_words(mc_stream *stream, char *to, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = WORD;
        while (piece > 1 && ((uintptr_t)(to + done) % piece || piece > size - done))
            piece /= 2;
        KIT_TRY(kit_backend.stream_fill(stream, to + done, bytes + done, piece, piece));
    }
    return MC_OK;
}

/* When `to` is not aligned, the aligned middle gets the pattern rotated. */
static mc_status fill_by_driver(mc_stream *stream, char *to, const uint8_t *pattern, size_t period,
                                size_t size)
{
    size_t tail = (uintptr_t)to & (period - 1);
    if (tail == 0) return kit_backend.stream_fill(stream, to, pattern, period, size);
    size_t head = period - tail;
    uint8_t twice[2 * WORD];
    memcpy(twice, pattern, period);
    memcpy(twice + period, pattern, period);
    KIT_TRY(write_words(stream, to, twice, head));
    if (size > period)
        KIT_TRY(kit_backend.stream_fill(stream, to + head, twice + head, period, size - period));
    return write_words(stream, to + size - tail, twice + head, tail);
}

/* Writes the pattern one or more times, over *seeded bytes. It goes through a buffer of our own,
 * because the caller's may be part of `to`. */
static mc_status write_seed(mc_queue *queue, char *to, const uint8_t *pattern, size_t period,
                            size_t size, size_t *seeded)
{
    /* A graph would read host memory when it is launched, long after this call. */
    bool by_words = (period <= SHORT_PATTERN && !queue->device->description.synchronous) ||
                    kit_queue_capture_id(queue);
    *seeded = by_words || period > SEED_BYTES ? period
                                              : kit_smaller(size, SEED_BYTES - SEED_BYTES % period);
    uint8_t small[SEED_BYTES];
    uint8_t *seed = period > SEED_BYTES ? malloc(period) : small;
    if (!seed) return kit_fail_host_memory();
    memcpy(seed, pattern, period);
    for (size_t done = period; done < *seeded; done *= 2)
        memcpy(seed + done, seed, kit_smaller(done, *seeded - done));
    mc_status status = by_words ? write_words(queue->stream, to, seed, period)
                                : kit_backend.stream_copy(queue->stream, to, seed, *seeded);
    if (seed != small) free(seed);
    return status;
}

/* Whether the next copy should take all that is written, and not the same source as the last. */
static bool keeps_doubling(const mc_queue *queue, size_t written)
{
    return written <= CACHED_BYTES || !queue->device->description.host_memory;
}

static mc_status fill_by_copies(mc_queue *queue, char *to, const uint8_t *pattern, size_t period,
                                size_t size)
{
    size_t done;
    KIT_TRY(write_seed(queue, to, pattern, period, size, &done));
    for (size_t step = done; done < size; done += step) {
        if (keeps_doubling(queue, done)) step = done;
        KIT_TRY(
            kit_backend.stream_copy(queue->stream, to + done, to, kit_smaller(step, size - done)));
    }
    return MC_OK;
}

static mc_status fill_row(mc_queue *queue, char *to, const uint8_t *pattern, size_t pattern_size,
                          size_t size)
{
    size_t period = period_of(pattern, pattern_size);
    if (period == 1 || period == 2 || period == WORD)
        return fill_by_driver(queue->stream, to, pattern, period, size);
    if (queue->device->description.fills_wide && (period == 8 || period == 16) &&
        (uintptr_t)to % period == 0)
        return kit_backend.stream_fill(queue->stream, to, pattern, period, size);
    return fill_by_copies(queue, to, pattern, period, size);
}

static mc_status fill_rows(mc_queue *queue, char *to, size_t pitch, const void *pattern,
                           size_t pattern_size, size_t width, size_t height)
{
    if (width == 0 || height == 0) return MC_OK;
    KIT_TRY(kit_check_rows("to", to, pitch, width, height));
    KIT_REQUIRE(pattern);
    if (pattern_size == 0 || width % pattern_size != 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "%zu bytes are not a multiple of pattern_size",
                        width);
    if (pitch == width) return fill_row(queue, to, pattern, pattern_size, width * height);

    KIT_TRY(fill_row(queue, to, pattern, pattern_size, width));
    for (size_t done = 1, step = 1; done < height; done += step) {
        if (keeps_doubling(queue, done * width)) step = done;
        KIT_TRY(kit_copy_rows(queue->stream, to + done * pitch, pitch, to, pitch, width,
                              kit_smaller(step, height - done)));
    }
    return MC_OK;
}

mc_status kit_fill(mc_queue *queue, void *to, const void *pattern, size_t pattern_size, size_t size)
{
    return kit_finish(fill_rows(queue, to, size, pattern, pattern_size, size, 1),
                      "mc_fill(to=%p, pattern_size=%zu, size=%zu)", to, pattern_size, size);
}

mc_status kit_fill_2d(mc_queue *queue, void *to, size_t pitch, const void *pattern,
                      size_t pattern_size, size_t width, size_t height)
{
    return kit_finish(fill_rows(queue, to, pitch, pattern, pattern_size, width, height),
                      "mc_fill_2d(to=%p, pitch=%zu, pattern_size=%zu, width=%zu, height=%zu)", to,
                      pitch, pattern_size, width, height);
}
