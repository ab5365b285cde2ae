/* Copies, fills and migration. */
#include "opencl.h"

/* OpenCL cannot say whether a pointer is SVM, and clEnqueueSVMMemcpy takes either kind. So a copy
 * runs on after the return only between the adapter's own allocations. Anything else may be
 * ordinary memory, and waiting is right for a caller's own SVM as well. */
mc_status opencl_stream_copy_2d(mc_stream *stream, void *to, size_t to_pitch, const void *from,
                                size_t from_pitch, size_t width, size_t height)
{
    mc_context *context = stream->context;
    KIT_TRY(opencl_require_working(context));
    bool may_run_on =
        opencl_find_allocation(context, to, (height - 1) * to_pitch + width, NULL) &&
        opencl_find_allocation(context, from, (height - 1) * from_pitch + width, NULL);
    cl_int code = CL_SUCCESS;
    for (size_t row = 0; row < height && code == CL_SUCCESS; row++)
        code = clEnqueueSVMMemcpy(stream->queue, CL_FALSE, (char *)to + row * to_pitch,
                                  (const char *)from + row * from_pitch, width, 0, NULL, NULL);
    KIT_TRY(may_run_on ? OPENCL_CALL(clFlush, stream->queue) : opencl_stream_sync(stream));
    return opencl_check(code, "clEnqueueSVMMemcpy");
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
    KIT_TRY(OPENCL_CALL(clEnqueueSVMMemFill, stream->queue, to, pattern, pattern_size, size, 0,
                        NULL, NULL));
    return OPENCL_CALL(clFlush, stream->queue);
}

mc_status opencl_stream_prefetch(mc_stream *stream, const void *ptr, size_t size,
                                 mc_direction direction)
{
    mc_context *context = stream->context;
    mc_memory_kind kind;
    KIT_TRY(opencl_require_working(context));
    if (!context->hardware->migrates || !opencl_find_allocation(context, ptr, size, &kind) ||
        kind != MC_MEMORY_SHARED)
        return MC_OK;
    cl_mem_migration_flags flags = direction == MC_TO_HOST ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    KIT_TRY(
        OPENCL_CALL(clEnqueueSVMMigrateMem, stream->queue, 1, &ptr, &size, flags, 0, NULL, NULL));
    return OPENCL_CALL(clFlush, stream->queue);
}
