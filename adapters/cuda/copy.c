/* Copies, fills and prefetches. One driver call may span the pieces of a reservation. */
#include <string.h>

#include "allocation.h"
#include "stream.h"

typedef struct {
    memory_type to;
    memory_type from;
} copy_ends;

/* The driver may or may not have finished with pageable memory when an asynchronous copy returns:
 * that depends on the size, the direction and the machine. So such a copy is waited for. */
static bool must_wait(copy_ends ends)
{
    return ends.to == MEMORY_PAGEABLE || ends.from == MEMORY_PAGEABLE;
}

static mc_status begin_copy(stream_view view, const void *to, const void *from, copy_ends *ends)
{
    KIT_TRY(memory_type_of(to, &ends->to));
    KIT_TRY(memory_type_of(from, &ends->from));
    if (!view.captured || !must_wait(*ends)) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "a copy that is captured into a graph runs later, "
                                               "so its host memory must be pinned");
}

static mc_status end_copy(stream_view view, copy_ends ends)
{
    return must_wait(ends) ? KIT_INSIST(CU(StreamSynchronize, view.handle)) : MC_OK;
}

/* Without peer access, only cuMemcpyPeerAsync reaches another GPU's mapped memory, and it takes
 * device memory at both ends. */
mc_status cuda_stream_copy_peer(mc_stream *stream, void *to, mc_context *peer, const void *from,
                                size_t size)
{
    ENTER_WORK(stream, view);
    copy_ends ends;
    KIT_TRY(begin_copy(view, to, from, &ends));
    if (peer != stream->context && ends.from == MEMORY_DEVICE) {
        if (ends.to != MEMORY_DEVICE)
            return kit_fail(MC_ERROR_UNSUPPORTED,
                            "only its own GPU brings that memory to the host");
        CUcontext to_context;
        CUcontext from_context;
        KIT_TRY(context_handle(stream->context, &to_context));
        KIT_TRY(context_handle(peer, &from_context));
        return CU(MemcpyPeerAsync, device_address(to), to_context, device_address(from),
                  from_context, size, view.handle);
    }
    KIT_TRY(CU(MemcpyAsync, device_address(to), device_address(from), size, view.handle));
    return end_copy(view, ends);
}

mc_status cuda_stream_copy(mc_stream *stream, void *to, const void *from, size_t size)
{
    return cuda_stream_copy_peer(stream, to, stream->context, from, size);
}

static CUmemorytype addressing_of(memory_type type)
{
    return type == MEMORY_PAGEABLE ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
}

static mc_status copy_rows(stream_view view, const CUDA_MEMCPY2D *copy)
{
    for (size_t row = 0; row < copy->Height; row++)
        KIT_TRY(CU(MemcpyAsync, copy->dstDevice + row * copy->dstPitch,
                   copy->srcDevice + row * copy->srcPitch, copy->WidthInBytes, view.handle));
    return MC_OK;
}

/* The driver refuses pitches above a limit, and may refuse others that it did not choose itself. */
static mc_status copy_rectangle(const gpu_facts *gpu, stream_view view, const CUDA_MEMCPY2D *copy)
{
    if (copy->Height == 1 || copy->dstPitch > gpu->max_pitch || copy->srcPitch > gpu->max_pitch)
        return copy_rows(view, copy);
    CUresult result = cu.Memcpy2DAsync(copy, view.handle);
    if (result == CUDA_ERROR_INVALID_VALUE) return copy_rows(view, copy);
    return driver_status(result, "cuMemcpy2DAsync", TO_WORK);
}

mc_status cuda_stream_copy_2d(mc_stream *stream, void *to, size_t to_pitch, const void *from,
                              size_t from_pitch, size_t width, size_t height)
{
    ENTER_WORK(stream, view);
    copy_ends ends;
    KIT_TRY(begin_copy(view, to, from, &ends));
    CUDA_MEMCPY2D copy = {.srcMemoryType = addressing_of(ends.from),
                          .srcHost = from,
                          .srcDevice = device_address(from),
                          .srcPitch = from_pitch,
                          .dstMemoryType = addressing_of(ends.to),
                          .dstHost = to,
                          .dstDevice = device_address(to),
                          .dstPitch = to_pitch,
                          .WidthInBytes = width,
                          .Height = height};
    mc_status status = copy_rectangle(stream->context->gpu, view, &copy);
    /* Rows that were queued before a failure use the caller's memory too. */
    KIT_TRY(end_copy(view, ends));
    return status;
}

mc_status cuda_stream_fill(mc_stream *stream, void *to, const void *pattern, size_t pattern_size,
                           size_t size)
{
    ENTER_WORK(stream, view);
    union {
        uint8_t of_1;
        uint16_t of_2;
        uint32_t of_4;
    } value = {.of_4 = 0};
    memcpy(&value, pattern, pattern_size);

    CUdeviceptr address = device_address(to);
    if (pattern_size == 4) return CU(MemsetD32Async, address, value.of_4, size / 4, view.handle);
    if (pattern_size == 2) return CU(MemsetD16Async, address, value.of_2, size / 2, view.handle);
    return CU(MemsetD8Async, address, value.of_1, size, view.handle);
}

/* A graph cannot hold a prefetch, and does as well without the hint. */
mc_status cuda_stream_prefetch(mc_stream *stream, const void *ptr, size_t size,
                               mc_direction direction)
{
    ENTER_WORK(stream, view);
    const gpu_facts *gpu = stream->context->gpu;
    memory_type type;
    KIT_TRY(memory_type_of(ptr, &type));
    if (type != MEMORY_MANAGED || !gpu->manages_memory || view.captured) return MC_OK;
    return CU(MemPrefetchAsync, device_address(ptr), size,
              direction == MC_TO_HOST ? CU_DEVICE_CPU : gpu->device, view.handle);
}
