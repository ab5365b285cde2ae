/* Streams are in-order command queues. A driver may hold work back until a flush, so every slot
 * that queues some flushes it: the host, a query or another queue may be waiting for it. */
#include "opencl.h"

#include <stdlib.h>

/* Takes over one reference to the queue, also when it fails. */
static mc_status adopt(mc_context *context, cl_command_queue queue, mc_stream **result)
{
    mc_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        clReleaseCommandQueue(queue);
        return kit_fail_host_memory();
    }
    stream->context = context;
    stream->queue = queue;
    opencl_watch_stream(stream);
    *result = stream;
    return MC_OK;
}

mc_status opencl_stream_create(mc_context *context, mc_stream **stream)
{
    static const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_context native;
    cl_int code;
    KIT_TRY(opencl_open(context, &native));
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(native, context->hardware->id, timed, &code);
    KIT_TRY(opencl_check(code, "clCreateCommandQueueWithProperties"));
    return adopt(context, queue, stream);
}

static mc_status check_foreign_queue(mc_context *context, cl_command_queue queue)
{
    cl_context owner;
    cl_device_id device;
    cl_command_queue_properties properties;
    if (!queue) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the cl_command_queue is NULL");
    KIT_TRY(OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner,
                        NULL));
    KIT_TRY(OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                        &device, NULL));
    KIT_TRY(OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties,
                        &properties, NULL));
    if (owner != context->native)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the queue belongs to another context; wrap that with mc_device_wrap");
    if (device != context->hardware->id)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the queue belongs to another device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the queue runs out of order");
    return MC_OK;
}

mc_status opencl_stream_wrap(mc_context *context, void *native, mc_stream **stream)
{
    KIT_TRY(opencl_require_working(context));
    KIT_TRY(check_foreign_queue(context, native));
    KIT_TRY(OPENCL_CALL(clRetainCommandQueue, native));
    return adopt(context, native, stream);
}

mc_status opencl_stream_native(mc_stream *stream, void **native)
{
    KIT_TRY(opencl_require_driver(stream->context));
    stream->context->exposed = true;
    *native = stream->queue;
    return MC_OK;
}

/* The commands cannot be taken back, so they must not be reported as failed. A wait flushes too. */
mc_status opencl_flush(mc_stream *stream)
{
    return clFlush(stream->queue) == CL_SUCCESS ? MC_OK : opencl_stream_sync(stream);
}

/* It waits after a fault too, since the kit goes on to free what the queued work uses. */
mc_status opencl_stream_sync(mc_stream *stream)
{
    KIT_TRY(opencl_require_driver(stream->context));
    opencl_poll_launches(stream);
    return opencl_check_wait(stream->context, clFinish(stream->queue), "clFinish");
}

mc_status opencl_stream_destroy(mc_stream *stream)
{
    KIT_TRY(opencl_require_driver(stream->context));
    opencl_forget_stream(stream);
    clReleaseCommandQueue(stream->queue);
    free(stream);
    return MC_OK;
}
