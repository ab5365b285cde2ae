/* Hints about shared memory. */
#include "transfer/transfer.h"

static mc_status prefetch(mc_queue *queue, const void *ptr, size_t size, mc_direction direction)
{
    if ((unsigned)direction > MC_TO_HOST)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such direction");
    if (size == 0) return MC_OK;
    KIT_TRY(kit_check_bytes("ptr", ptr, size));
    mc_status status = kit_backend.stream_prefetch(queue->stream, ptr, size, direction);
    return status == MC_ERROR_UNSUPPORTED ? MC_OK : status; /* then nothing migrates */
}

mc_status kit_prefetch(mc_queue *queue, const void *ptr, size_t size, mc_direction direction)
{
    return kit_finish(prefetch(queue, ptr, size, direction),
                      "mc_prefetch(%p, size=%zu, direction=%d)", ptr, size, direction);
}

static mc_status advise(mc_device *device, const void *ptr, size_t size, mc_advice advice)
{
    if ((unsigned)advice > MC_ADVISE_ACCESSED_BY_DEVICE)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such advice");
    KIT_TRY(kit_backend.context_supports(device->context, MC_CAN_ADVISE));
    if (size == 0) return MC_OK;
    KIT_TRY(kit_check_bytes("ptr", ptr, size));
    return kit_backend.raw_advise(device->context, ptr, size, advice);
}

mc_status kit_advise(mc_device *device, const void *ptr, size_t size, mc_advice advice)
{
    return kit_finish(advise(device, ptr, size, advice), "mc_advise(%p, size=%zu, advice=%d)", ptr,
                      size, advice);
}
