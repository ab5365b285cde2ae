/* Many short rows in one command. OpenCL has such commands for buffers only, but a buffer that is
 * made over an SVM allocation has that allocation as its storage. */
#include "opencl.h"

enum { STAGE_BYTES = 4 << 20 };

/* One end of a copy: rows in a buffer, or else in ordinary memory. */
typedef struct {
    cl_mem buffer;
    size_t origin[3];
    size_t pitch;
} rows_end;

static rows_end end_in(cl_mem buffer, const opencl_rows *rows)
{
    size_t offset = buffer ? (size_t)(rows->first - rows->allocation.driver_pointer) : 0;
    return (rows_end){buffer, {offset % rows->pitch, offset / rows->pitch, 0}, rows->pitch};
}

static cl_mem buffer_over(mc_context *context, const opencl_allocation *allocation)
{
    size_t lead = allocation->start - (uintptr_t)allocation->driver_pointer;
    return clCreateBuffer(context->native, CL_MEM_USE_HOST_PTR, lead + allocation->size,
                          allocation->driver_pointer, NULL);
}

static bool copy_directly(mc_stream *stream, rows_end to, rows_end from, const size_t region[3])
{
    return clEnqueueCopyBufferRect(stream->queue, from.buffer, to.buffer, from.origin, to.origin,
                                   region, from.pitch, 0, to.pitch, 0, 0, NULL, NULL) == CL_SUCCESS;
}

/* Within one buffer, drivers take neither two pitches nor all rows that interleave. */
static bool copy_through_stage(mc_stream *stream, rows_end to, rows_end from, size_t width,
                               size_t height)
{
    size_t batch = STAGE_BYTES / width < height ? STAGE_BYTES / width : height;
    rows_end stage = {clCreateBuffer(stream->context->native, 0, batch * width, NULL, NULL),
                      .pitch = width};
    if (!stage.buffer) return false;
    bool queued = true;
    for (size_t done = 0; queued && done < height; done += batch) {
        const size_t region[3] = {width, height - done < batch ? height - done : batch, 1};
        queued =
            copy_directly(stream, stage, from, region) && copy_directly(stream, to, stage, region);
        from.origin[1] += batch;
        to.origin[1] += batch;
    }
    clReleaseMemObject(stage.buffer);
    return queued;
}

/* `buffer` is over the source's allocation. */
static bool copy_from(mc_stream *stream, const opencl_rows *to, const opencl_rows *from,
                      cl_mem buffer, const size_t region[3])
{
    rows_end source = end_in(buffer, from);
    if (!to->is_known)
        return clEnqueueReadBufferRect(stream->queue, buffer, CL_FALSE, source.origin,
                                       end_in(NULL, to).origin, region, from->pitch, 0, to->pitch,
                                       0, to->first, 0, NULL, NULL) == CL_SUCCESS;
    if (to->allocation.start == from->allocation.start)
        return (to->pitch == from->pitch &&
                copy_directly(stream, end_in(buffer, to), source, region)) ||
               copy_through_stage(stream, end_in(buffer, to), source, region[0], region[1]);

    cl_mem target = buffer_over(stream->context, &to->allocation);
    if (!target) return false;
    bool queued = copy_directly(stream, end_in(target, to), source, region);
    clReleaseMemObject(target);
    return queued;
}

/* The driver keeps a released buffer until its commands have finished. */
bool opencl_copy_rectangle(mc_stream *stream, const opencl_rows *to, const opencl_rows *from,
                           size_t width, size_t height)
{
    const size_t region[3] = {width, height, 1};
    cl_mem buffer = buffer_over(stream->context, &(from->is_known ? from : to)->allocation);
    if (!buffer) return false;
    bool queued =
        from->is_known
            ? copy_from(stream, to, from, buffer, region)
            : clEnqueueWriteBufferRect(stream->queue, buffer, CL_FALSE, end_in(buffer, to).origin,
                                       end_in(NULL, from).origin, region, to->pitch, 0, from->pitch,
                                       0, from->first, 0, NULL, NULL) == CL_SUCCESS;
    clReleaseMemObject(buffer);
    return queued;
}
