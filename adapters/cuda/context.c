#include "context.h"

#include <stdlib.h>

#include "mapping.h"

static pthread_mutex_t wrapped_lock = PTHREAD_MUTEX_INITIALIZER;
static mc_context *wrapped_contexts;

mc_status context_create(const gpu_facts *gpu, CUcontext handle, mc_context **context)
{
    *context = malloc(sizeof **context);
    if (!*context) return kit_fail_host_memory();
    **context = (mc_context){.gpu = gpu,
                             .mapping_lock = PTHREAD_MUTEX_INITIALIZER,
                             .compiler_lock = PTHREAD_MUTEX_INITIALIZER};
    atomic_init(&(*context)->handle, handle);
    return MC_OK;
}

/* Creating a context allocates, which a capture on another GPU would object to. */
static mc_status retain_primary(const gpu_facts *gpu, CUcontext *handle)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = cu.ThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    mc_status status = CU(DevicePrimaryCtxRetain, handle, gpu->device);
    if (relaxed) cu.ThreadExchangeStreamCaptureMode(&mode);
    return status;
}

/* The reference is kept for good, since pools are. The atomic publishes the driver's context. */
mc_status context_handle(mc_context *context, CUcontext *handle)
{
    KIT_TRY(driver_require_parent());
    *handle = atomic_load_explicit(&context->handle, memory_order_acquire);
    if (*handle) return MC_OK;

    KIT_TRY(retain_primary(context->gpu, handle));
    bool retained_twice = atomic_exchange(&context->handle, *handle) != NULL;
    if (retained_twice) cu.DevicePrimaryCtxRelease(context->gpu->device);
    return MC_OK;
}

context_scope scope_enter_lightly(mc_context *context, call_purpose purpose)
{
    CUcontext handle = NULL;
    context_scope scope = {.status = context_handle(context, &handle)};
    if (scope.status != MC_OK) return scope;

    CUcontext current = NULL;
    CUresult result = cu.CtxGetCurrent(&current);
    if (result == CUDA_SUCCESS && current != handle) {
        result = cu.CtxPushCurrent(handle);
        scope.pushed = result == CUDA_SUCCESS;
    }
    scope.entered = result == CUDA_SUCCESS;
    scope.status = driver_status(result, "making the context current", purpose);
    return scope;
}

context_scope scope_enter(mc_context *context, call_purpose purpose)
{
    context_scope scope = scope_enter_lightly(context, purpose);
    if (!scope.entered) return scope;

    /* This fails only with a context that the slot's own call will find broken too. */
    scope.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    scope.relaxed = cu.ThreadExchangeStreamCaptureMode(&scope.capture_mode) == CUDA_SUCCESS;
    return scope;
}

void scope_leave(context_scope *scope)
{
    CUcontext popped;
    if (scope->relaxed) cu.ThreadExchangeStreamCaptureMode(&scope->capture_mode);
    if (scope->pushed) cu.CtxPopCurrent(&popped);
}

static mc_status offered_if(bool offered, const char *otherwise)
{
    return offered ? MC_OK : kit_fail(MC_ERROR_UNSUPPORTED, "%s", otherwise);
}

mc_status cuda_context_supports(mc_context *context, mc_capability capability)
{
    const gpu_facts *gpu = context->gpu;
    const nvrtc_library *nvrtc;
    switch (capability) {
    case MC_CAN_BUILD:
        return context_compiler(context, &nvrtc);
    case MC_CAN_HOST_MEMORY:
        return offered_if(gpu->maps_host_memory, "the GPU cannot reach pinned host memory");
    case MC_CAN_SHARED_MEMORY:
    case MC_CAN_ADVISE:
        return offered_if(gpu->manages_memory,
                          "the GPU has no managed memory that the host may use while kernels run");
    case MC_CAN_MAP_PAGES:
        return offered_if(gpu->page_bytes != 0, "the GPU has no virtual memory management");
    case MC_CAN_SHARE:
        return offered_if(gpu->shares_memory, "the driver has no IPC for this GPU");
    case MC_CAN_PLACE:
        return offered_if(false, "the CUDA driver chooses page sizes and NUMA nodes itself");
    case MC_CAN_REPORT_FREE_BYTES:
    case MC_CAN_WRAP:
    case MC_CAN_CAPTURE:
        return MC_OK;
    }
    return offered_if(false, "the CUDA adapter does not know this capability");
}

mc_status cuda_context_free_bytes(mc_context *context, uint64_t *bytes)
{
    ENTER(context, TO_WORK);
    size_t free_bytes;
    size_t total_bytes;
    KIT_TRY(CU(MemGetInfo, &free_bytes, &total_bytes));
    *bytes = free_bytes;
    return MC_OK;
}

mc_status cuda_context_is_current(mc_context *context, bool *current)
{
    KIT_TRY(driver_require_parent());
    CUcontext handle;
    CUdevice device = CU_DEVICE_INVALID;
    KIT_TRY(CU(CtxGetCurrent, &handle));
    if (handle) KIT_TRY(CU(CtxGetDevice, &device));
    *current = device == context->gpu->device;
    return MC_OK;
}

mc_status cuda_context_native(mc_context *context, void **native_context, void **native_device)
{
    CUcontext handle;
    KIT_TRY(context_handle(context, &handle));
    if (native_context) *native_context = handle;
    if (native_device) *native_device = device_pointer((CUdeviceptr)context->gpu->device);
    return MC_OK;
}

static mc_status require_on_gpu(CUcontext handle, const gpu_facts *gpu)
{
    CUdevice device;
    KIT_TRY(CU(CtxPushCurrent, handle));
    mc_status status = CU(CtxGetDevice, &device);
    cu.CtxPopCurrent(&handle);
    if (status != MC_OK || device == gpu->device) return status;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the context is on CUDA device %d, not %d", device,
                    gpu->ordinal);
}

/* Gives NULL if there is no primary context yet, and does not create one. */
static mc_status existing_primary(const gpu_facts *gpu, CUcontext *handle)
{
    unsigned flags;
    int active;
    *handle = NULL;
    KIT_TRY(CU(DevicePrimaryCtxGetState, gpu->device, &flags, &active));
    return active ? context_handle(gpu->primary, handle) : MC_OK;
}

/* Under wrapped_lock. */
static mc_status find_or_add(const gpu_facts *gpu, CUcontext handle, mc_context **wrapped)
{
    unsigned long long id;
    KIT_TRY(CU(CtxGetId, handle, &id));
    for (*wrapped = wrapped_contexts; *wrapped; *wrapped = (*wrapped)->next_wrapped)
        if ((*wrapped)->id == id) return MC_OK;

    KIT_TRY(context_create(gpu, handle, wrapped));
    (*wrapped)->id = id;
    (*wrapped)->next_wrapped = wrapped_contexts;
    wrapped_contexts = *wrapped;
    return MC_OK;
}

mc_status cuda_context_wrap(mc_context *context, void *native, mc_context **wrapped)
{
    CUcontext primary;
    KIT_TRY(driver_require_parent());
    KIT_TRY(require_on_gpu(native, context->gpu));
    KIT_TRY(existing_primary(context->gpu, &primary));
    if (native == primary) {
        *wrapped = context->gpu->primary;
        return MC_OK;
    }
    pthread_mutex_lock(&wrapped_lock);
    mc_status status = find_or_add(context->gpu, native, wrapped);
    pthread_mutex_unlock(&wrapped_lock);
    return status;
}

mc_status cuda_context_enable_peer(mc_context *context, mc_context *peer)
{
    if (context == peer) return MC_OK;
    ENTER(context, TO_WORK);

    int reachable;
    KIT_TRY(CU(DeviceCanAccessPeer, &reachable, context->gpu->device, peer->gpu->device));
    if (!reachable)
        return kit_fail(MC_ERROR_UNSUPPORTED, "CUDA device %d has no peer access to device %d",
                        context->gpu->ordinal, peer->gpu->ordinal);

    /* This call covers plain allocations only. */
    CUcontext peer_handle;
    KIT_TRY(context_handle(peer, &peer_handle));
    CUresult result = cu.CtxEnablePeerAccess(peer_handle, 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
        KIT_TRY(driver_status(result, "cuCtxEnablePeerAccess", TO_WORK));
    return mapping_add_peer(peer, context->gpu);
}
