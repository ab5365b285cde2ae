#include "transfer/transfer.h"

static bool overlap(uintptr_t left, uintptr_t right, size_t size)
{
    return (left < right ? right - left : left - right) < size;
}

static mc_status refuse_overlap(void)
{
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the source and the destination overlap");
}

mc_status kit_check_copy(const void *to, const void *from, size_t size)
{
    KIT_TRY(kit_check_bytes("to", to, size));
    KIT_TRY(kit_check_bytes("from", from, size));
    return overlap((uintptr_t)to, (uintptr_t)from, size) ? refuse_overlap() : MC_OK;
}

static mc_status copy(mc_queue *queue, void *to, const void *from, size_t size)
{
    if (size == 0) return MC_OK;
    KIT_TRY(kit_check_copy(to, from, size));
    return kit_backend.stream_copy(queue->stream, to, from, size);
}

mc_status kit_copy(mc_queue *queue, void *to, const void *from, size_t size)
{
    return kit_finish(copy(queue, to, from, size), "mc_copy(to=%p, from=%p, size=%zu)", to, from,
                      size);
}

mc_status kit_check_rows(const char *name, const void *start, size_t pitch, size_t width,
                         size_t height)
{
    if (height > 1 && pitch < width)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the pitch of %s is less than the width", name);
    size_t extent;
    if (__builtin_mul_overflow(pitch, height - 1, &extent) ||
        __builtin_add_overflow(extent, width, &extent))
        extent = SIZE_MAX;
    return kit_check_bytes(name, start, extent);
}

/* Two parts of one image may interleave without sharing a byte, so rows are compared one by one,
 * by rising address. */
static bool rows_overlap(uintptr_t to, size_t to_pitch, uintptr_t from, size_t from_pitch,
                         size_t width, size_t height)
{
    uintptr_t last_to = to + to_pitch * (height - 1);
    uintptr_t last_from = from + from_pitch * (height - 1);
    while (to < last_from + width && from < last_to + width) {
        if (overlap(to, from, width)) return true;
        if (to < from)
            to += to_pitch;
        else
            from += from_pitch;
    }
    return false;
}

mc_status kit_copy_rows(mc_stream *stream, char *to, size_t to_pitch, const char *from,
                        size_t from_pitch, size_t width, size_t height)
{
    if (height == 1 || (to_pitch == width && from_pitch == width))
        return kit_backend.stream_copy(stream, to, from, width * height);
    mc_status status =
        kit_backend.stream_copy_2d(stream, to, to_pitch, from, from_pitch, width, height);
    if (status != MC_ERROR_UNSUPPORTED) return status;
    for (size_t row = 0; row < height; row++)
        KIT_TRY(
            kit_backend.stream_copy(stream, to + row * to_pitch, from + row * from_pitch, width));
    return MC_OK;
}

static mc_status copy_2d(mc_queue *queue, void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, size_t width, size_t height)
{
    if (width == 0 || height == 0) return MC_OK;
    if (height == 1) return copy(queue, to, from, width);
    KIT_TRY(kit_check_rows("to", to, to_pitch, width, height));
    KIT_TRY(kit_check_rows("from", from, from_pitch, width, height));
    if (rows_overlap((uintptr_t)to, to_pitch, (uintptr_t)from, from_pitch, width, height))
        return refuse_overlap();
    return kit_copy_rows(queue->stream, to, to_pitch, from, from_pitch, width, height);
}

mc_status kit_copy_2d(mc_queue *queue, void *to, size_t to_pitch, const void *from,
                      size_t from_pitch, size_t width, size_t height)
{
    return kit_finish(
        copy_2d(queue, to, to_pitch, from, from_pitch, width, height),
        "mc_copy_2d(to=%p, to_pitch=%zu, from=%p, from_pitch=%zu, width=%zu, height=%zu)", to,
        to_pitch, from, from_pitch, width, height);
}
