/* Copies, fills and migration. */
#include "opencl.h"

/* With fewer or longer rows, a command for each costs next to nothing. */
enum { RECTANGLE_ROWS = 32, RECTANGLE_WIDTH = 256 << 10 };

static opencl_rows locate(mc_context *context, const void *first, size_t pitch, size_t width,
                          size_t height)
{
    opencl_rows rows = {.first = (char *)first, .pitch = pitch};
    rows.is_known =
        opencl_find_allocation(context, first, (height - 1) * pitch + width, &rows.allocation);
    return rows;
}

static mc_status queue_rows(mc_stream *stream, const opencl_rows *to, const opencl_rows *from,
                            size_t width, size_t height)
{
    /* The caller's own SVM must not be taken for ordinary memory. */
    bool kinds_are_known =
        stream->context->exposed ? to->is_known && from->is_known : to->is_known || from->is_known;
    if (kinds_are_known && height >= RECTANGLE_ROWS && width <= RECTANGLE_WIDTH &&
        opencl_copy_rectangle(stream, to, from, width, height))
        return MC_OK;
    for (size_t row = 0; row < height; row++)
        KIT_TRY(OPENCL_QUEUE(stream, clEnqueueSVMMemcpy, CL_FALSE, to->first + row * to->pitch,
                             from->first + row * from->pitch, width, 0, NULL, NULL));
    return MC_OK;
}

/* OpenCL cannot say whether a pointer is SVM, and clEnqueueSVMMemcpy takes either kind. So a copy
 * runs on after the return only between the adapter's own allocations. Anything else may be
 * ordinary memory, and waiting is right for a caller's own SVM as well. */
mc_status opencl_stream_copy_2d(mc_stream *stream, void *to, size_t to_pitch, const void *from,
                                size_t from_pitch, size_t width, size_t height)
{
    KIT_TRY(opencl_require_working(stream->context));
    opencl_rows target = locate(stream->context, to, to_pitch, width, height);
    opencl_rows source = locate(stream->context, from, from_pitch, width, height);
    mc_status status = queue_rows(stream, &target, &source, width, height);
    KIT_TRY(target.is_known && source.is_known ? opencl_flush(stream)
                                               : KIT_INSIST(opencl_stream_sync(stream)));
    return status;
}

mc_status opencl_stream_copy(mc_stream *stream, void *to, const void *from, size_t size)
{
    return opencl_stream_copy_2d(stream, to, size, from, size, size, 1);
}

/* Drivers crash when asked to fill what is not SVM. */
mc_status opencl_stream_fill(mc_stream *stream, void *to, const void *pattern, size_t pattern_size,
                             size_t size)
{
    KIT_TRY(opencl_require_working(stream->context));
    if (!stream->context->exposed && !opencl_find_allocation(stream->context, to, size, NULL))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the range is not in this device's memory");
    KIT_TRY(
        OPENCL_QUEUE(stream, clEnqueueSVMMemFill, to, pattern, pattern_size, size, 0, NULL, NULL));
    return opencl_flush(stream);
}

mc_status opencl_stream_prefetch(mc_stream *stream, const void *ptr, size_t size,
                                 mc_direction direction)
{
    mc_context *context = stream->context;
    opencl_allocation allocation;
    KIT_TRY(opencl_require_working(context));
    if (!context->hardware->migrates || !opencl_find_allocation(context, ptr, size, &allocation) ||
        allocation.kind != MC_MEMORY_SHARED)
        return MC_OK;
    cl_mem_migration_flags flags = direction == MC_TO_HOST ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    KIT_TRY(OPENCL_QUEUE(stream, clEnqueueSVMMigrateMem, 1, &ptr, &size, flags, 0, NULL, NULL));
    return opencl_flush(stream);
}
